package gate

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

// SourcesOption names the folder that a gate traces quotes to.
const SourcesOption = "sources"

// sources may be empty, as an optional input is.
func (o *options) sources() string {
	if text, isText := scalarText(o.given[SourcesOption]); isText && text == "" {
		o.known = append(o.known, SourcesOption)
		return ""
	}
	folder := o.one(SourcesOption, orSpace)
	return o.inWorkspace(SourcesOption, strings.TrimSpace(folder))
}

// question may be empty, as a goal may.
func (o *options) question() string {
	return strings.TrimSpace(o.one("question", orSpace))
}

// orSpace keeps a template that comes out empty from being refused.
func orSpace(values render.Values, template string) (string, error) {
	text, err := values.Text(template)
	return cmp.Or(text, " "), err
}

// library opens the sources as they were submitted, so that no stage can add to
// them or edit them. If there are none at that path, that is a finding and ok is false.
func (j *judgement) library(ctx context.Context, work Work, folder string) (library *source.Library, ok bool, err error) {
	files := map[string]source.File{}
	if folder != "" {
		glob := render.QuoteGlob(folder)
		outcome, err := work.Snapshot().Run(ctx, Command{Collect: []string{glob, glob + "/**"}, Purpose: "reading the sources"})
		if err != nil {
			return nil, false, err
		}
		for name, file := range outcome.Files {
			if name == folder {
				files[path.Base(name)] = file
			} else {
				files[strings.TrimPrefix(name, folder+"/")] = file
			}
		}
		if outcome.Failure != "" {
			j.fail("the sources cannot be read: %s", outcome.Failure)
			return nil, false, nil
		}
		if len(files) == 0 {
			j.fail("there are no sources in %s; a person must put them there beforehand, since what a stage writes does not count", folder)
			return nil, false, nil
		}
	}
	library, err = source.Open(ctx, folder, files)
	return library, err == nil, err
}

type tracedFile struct {
	text     string
	document prose.Document
	notes    *citation.Notes
}

// traced reads a file of the stage and looks up its footnotes. It returns nil if that is a finding or an error.
func (j *judgement) traced(ctx context.Context, work Work, path string, library *source.Library) (*tracedFile, error) {
	text, ok, err := j.document(ctx, work.Tree(), path)
	if !ok {
		return nil, err
	}
	file := &tracedFile{text: text, document: prose.Parse(path, text)}
	if file.notes, err = citation.Trace(ctx, text, file.document, library); err != nil {
		return nil, err
	}
	return file, nil
}

func (j *judgement) problems(path string, problems []citation.Problem) {
	for _, problem := range problems {
		j.failAt(path, problem.Line, "%s", problem.Message)
	}
}
