// Package caseimport brings files of lessons, and files that are cases already,
// into memory.
package caseimport

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/lessons"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Action is what became of a part of a file.
type Action string

// Passed is for what holds no lesson, and Skipped for what could not be brought in.
const (
	Created Action = "created"
	Known   Action = "known"
	Passed  Action = "passed"
	Skipped Action = "skipped"
)

// Outcome is about one lesson, one run of lines, or with no Line a whole file.
type Outcome struct {
	Source        string
	Line, EndLine int
	Action        Action
	// File is the case. It is empty if a dry run would create one.
	File, Title, Cause string
	Type               eventsv1.CaseType
}

// Config says where cases go, and how they are written.
type Config struct {
	Cases servicev1.CaseServiceClient
	// Held lists the cases that memory has.
	Held            []*servicev1.CaseSummary
	Language, Today string
	MaxCaseBytes    int64
	// Domain and Type, if set, overrule the files.
	Domain string
	Type   eventsv1.CaseType
	DryRun bool
}

type importer struct {
	Config
	outcomes []Outcome
	// titled holds the files of the cases that were there before, and read those of them that were read.
	titled map[string][]string
	read   map[string][]casefile.Case
	// offered holds the keys that a dry run would have added.
	offered map[string]bool
}

// Run imports files. An error is the engine's, and comes with what was done before it.
func Run(ctx context.Context, config Config, files []File) ([]Outcome, error) {
	im := importer{Config: config, titled: map[string][]string{}, read: map[string][]casefile.Case{}, offered: map[string]bool{}}
	for _, held := range config.Held {
		im.titled[held.GetTitle()] = append(im.titled[held.GetTitle()], held.GetFile())
	}
	for _, file := range files {
		first := len(im.outcomes)
		if err := im.file(ctx, file); err != nil {
			return im.outcomes, err
		}
		slices.SortStableFunc(im.outcomes[first:], func(a, b Outcome) int { return cmp.Compare(a.Line, b.Line) })
	}
	return im.outcomes, nil
}

func (im *importer) note(outcome Outcome, action Action, cause string) {
	outcome.Action, outcome.Cause = action, cause
	im.outcomes = append(im.outcomes, outcome)
}

func (im *importer) file(ctx context.Context, file File) error {
	whole := Outcome{Source: file.name}
	if file.passed != "" {
		im.note(whole, Passed, file.passed)
		return nil
	}
	text, err := ReadFile(file.path)
	if err != nil {
		im.note(whole, Skipped, err.Error())
		return nil
	}
	if starts := caseStarts(file, text); starts != nil {
		return im.cases(ctx, file, text, starts)
	}
	found, passed := lessons.Read(text)
	if len(found)+len(passed) == 0 {
		im.note(whole, Passed, "an empty file")
	}
	for _, run := range passed {
		im.note(Outcome{Source: file.name, Line: run.Line, EndLine: run.EndLine}, Passed, run.Cause)
	}
	for _, lesson := range found {
		c := lesson.Case(file.name, im.Today)
		earlier, err := im.earlier(ctx, c)
		if err != nil {
			return err
		}
		c = lesson.After(c, earlier)
		c.Type, c.Domain = cmp.Or(im.Type, c.Type), cmp.Or(im.Domain, c.Domain)
		if err := im.add(ctx, Outcome{Source: file.name, Line: lesson.Line()}, c, string(casefile.Format(c, im.Language))); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) add(ctx context.Context, outcome Outcome, c casefile.Case, text string) error {
	outcome.Title, outcome.Type = c.Title, c.Type
	if int64(len(text)) > im.MaxCaseBytes {
		im.note(outcome, Skipped, fmt.Sprintf("its case would be over the limit of %s; split the lesson, or raise limits.case", humanize.IBytes(uint64(im.MaxCaseBytes))))
		return nil
	}
	response, err := im.Cases.AddCase(ctx, &servicev1.AddCaseRequest{Type: c.Type, Text: text, DryRun: im.DryRun})
	switch outcome.File = response.GetFile(); {
	case status.Code(err) == codes.InvalidArgument:
		im.note(outcome, Skipped, status.Convert(err).Message())
	case err != nil:
		return err
	case response.GetAdded() && !im.offered[c.Type.String()+c.Key()]:
		im.offered[c.Type.String()+c.Key()] = im.DryRun
		im.note(outcome, Created, "")
	default:
		outcome.Type = cmp.Or(casefile.TypeAt(outcome.File), c.Type)
		im.note(outcome, Known, "")
	}
	return nil
}
