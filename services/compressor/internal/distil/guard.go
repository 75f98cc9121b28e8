package distil

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	// Attempts that add more lines than this are not contrasted.
	mostLines = 20000
	// A guard is long enough to mean something, and short enough to read.
	leastGuardBytes, mostGuardBytes = 4, 200
)

var (
	quotation = regexp.MustCompile("\"([^\"]+)\"|`([^`]+)`")
	wordEdge  = regexp.MustCompile(`^\w`)
)

// guarded puts a failure that guards caught down to their cases, since a new
// one would only repeat them. It also returns the failure without that verdict.
func (d distiller) guarded(failure *loop.Failure) (caught []Lesson, rest *loop.Failure) {
	rest = new(*failure)
	rest.Verdicts = nil
	for _, verdict := range failure.Verdicts {
		if verdict.GetGate() != loop.GuardVerdict || verdict.GetPassed() {
			rest.Verdicts = append(rest.Verdicts, verdict)
			continue
		}
		for _, file := range verdict.GetDetails().GetFields()["cases"].GetListValue().GetValues() {
			if i := slices.IndexFunc(d.state.Guards, func(guard *eventsv1.Guard) bool { return guard.GetCase().GetFile() == file.GetStringValue() }); i >= 0 {
				caught = append(caught, Lesson{Holder: d.state.Guards[i].GetCase(), Failure: failure.Seq})
			}
		}
	}
	return caught, rest
}

// attempts holds the lines that a refused attempt added, and those that the one that passed did.
type attempts struct{ refused, passed []patch.Line }

func (d distiller) attempts(ctx context.Context, failure *loop.Failure, stage *loop.Stage) (attempts, error) {
	var both attempts
	for lines, work := range map[*[]patch.Line]*eventsv1.Work{&both.refused: failure.Work, &both.passed: stage.Work} {
		size := int64(0)
		for _, file := range work.GetFiles() {
			size += file.GetBefore().GetBlob().GetSize() + file.GetAfter().GetBlob().GetSize()
		}
		if size > 64*readBytes {
			return attempts{}, nil
		}
		err := patch.EachAdded(ctx, d.blobs, work.GetFiles(), func(raw string) bool { return strings.TrimSpace(raw) != "" }, func(line patch.Line) bool {
			*lines = append(*lines, line)
			return len(*lines) <= mostLines
		})
		if err != nil || len(*lines) > mostLines {
			return attempts{}, err
		}
	}
	return both, nil
}

// propose returns a guard if the evidence points at one thing: words that a
// finding quotes, the line that it names, or the only line that the mend dropped.
func (d distiller) propose(both attempts, failure *loop.Failure) string {
	kept := map[string]bool{}
	for _, line := range both.passed {
		kept[line.Text] = true
	}
	dropped := slices.DeleteFunc(slices.Clone(both.refused), func(line patch.Line) bool { return kept[line.Text] })
	var quoted, lines []string
	for _, verdict := range situation.Refusals(failure) {
		for _, finding := range verdict.GetFindings() {
			for _, found := range quotation.FindAllStringSubmatch(finding.GetMessage(), -1) {
				quoted = append(quoted, found[1]+found[2])
			}
			for _, line := range dropped {
				if line.Path == finding.GetPath() && line.Number == int(finding.GetLine()) {
					lines = append(lines, line.Text)
				}
			}
		}
	}
	essential := d.essence(failure.Work.GetFiles())
	dropped = slices.DeleteFunc(dropped, func(line patch.Line) bool {
		return !slices.ContainsFunc(essential, func(file *eventsv1.FileChange) bool { return file.GetPath() == line.Path })
	})
	// Nobody would write the same sentence again.
	if len(dropped) == 1 && !isDocument(dropped[0].Path) {
		lines = append(lines, dropped[0].Text)
	}
	for _, text := range slices.Concat(quoted, lines) {
		if pattern := literal(text); d.mask(text) == text && strings.ContainsFunc(text, unicode.IsLetter) && d.tellsApart(both, pattern) {
			return pattern
		}
	}
	return ""
}

// literal matches text as whole words, however they are spaced.
func literal(text string) string {
	// \s is no match for a wide space, so that stays in its word.
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern := strings.Join(words, `\s+`)
	if len(pattern) < leastGuardBytes {
		return ""
	}
	if wordEdge.MatchString(pattern) {
		pattern = `\b` + pattern
	}
	if wordEdge.MatchString(pattern[len(pattern)-1:]) {
		pattern += `\b`
	}
	return pattern
}

// tellsApart reports whether a guard would have refused the one attempt and not
// the other. What it matches must be fit for a case, since the pattern may spell it out.
func (d distiller) tellsApart(both attempts, pattern string) bool {
	guard, err := casefile.CompileGuard(pattern)
	if err != nil || len(pattern) > mostGuardBytes || strings.ContainsFunc(pattern, unicode.IsControl) || d.mask(pattern) != pattern {
		return false
	}
	caught := slices.DeleteFunc(slices.Clone(both.refused), func(line patch.Line) bool { return !guard.MatchString(line.Raw) })
	return len(caught) > 0 && !slices.ContainsFunc(caught, func(line patch.Line) bool { return d.mask(line.Raw) != line.Raw }) &&
		!slices.ContainsFunc(both.passed, func(line patch.Line) bool { return guard.MatchString(line.Raw) })
}
