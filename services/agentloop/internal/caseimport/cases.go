package caseimport

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// caseStarts returns the first line of each case, if the file holds cases.
func caseStarts(file File, text string) []int {
	starts := casefile.Starts(text)
	if _, err := casefile.Parse([]byte(text)); starts == nil && err == nil && casefile.TypeAt(file.path) != 0 {
		return []int{1}
	}
	return starts
}

// cases brings in cases as they were typed, adding only a Source.
func (im *importer) cases(ctx context.Context, file File, text string, starts []int) error {
	lines := strings.SplitAfter(text, "\n")
	ends := slices.Concat(starts[1:], []int{len(lines) + 1})
	for i, start := range starts {
		outcome, own := Outcome{Source: file.name, Line: start}, strings.Join(lines[start-1:ends[i]-1], "")
		c, err := casefile.Parse([]byte(own))
		if err != nil || casefile.Unfilled(c.Title) {
			outcome.EndLine = ends[i] - 1
			im.note(outcome, Passed, "a template")
			continue
		}
		faults := casefile.Faults([]byte(own), 0)
		if at := slices.IndexFunc(faults, func(fault casefile.Fault) bool { return fault.Fatal }); at >= 0 {
			outcome.Line += faults[at].Line - 1
			im.note(outcome, Skipped, faults[at].Cause+"; "+faults[at].Remedy)
			continue
		}
		header := casefile.Header{Domain: im.Domain, Source: c.SourceFor(casefile.Imported + file.name)}
		caseType := cmp.Or(im.Type, casefile.TypeAt(file.path), c.Type, typeByLessons(c))
		if c.Type != 0 {
			header.Type = caseType
		}
		if own, err = casefile.Amend(own, header); err != nil {
			im.note(outcome, Skipped, err.Error())
			continue
		}
		c.Type, c.Source = caseType, header.Source
		if err := im.add(ctx, outcome, c, own); err != nil {
			return err
		}
	}
	return nil
}

func typeByLessons(c casefile.Case) eventsv1.CaseType {
	if len(c.Dont)+len(c.Guards) > 0 {
		return eventsv1.CaseType_CASE_TYPE_NEGATIVE
	}
	return eventsv1.CaseType_CASE_TYPE_POSITIVE
}
