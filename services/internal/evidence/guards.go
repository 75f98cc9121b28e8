package evidence

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

// patternsOf gives nil for a pattern that cannot serve, of which Learn has warned.
func patternsOf(guards []*eventsv1.Guard) []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(guards))
	for i, guard := range guards {
		patterns[i], _ = casefile.CompileGuard(guard.GetPattern())
	}
	return patterns
}

func matches(pattern *regexp.Regexp, line string) bool {
	return pattern != nil && pattern.MatchString(line)
}

// guardVerdicts gives a failing verdict if the work adds a line that a case
// forbids, and a passing one with findings if only proposed guards match.
// Findings quote no line: it may hold a secret that is known only by its place.
func guardVerdicts(ctx context.Context, judged work) ([]*eventsv1.Verdict, error) {
	guards := judged.state.Guards
	if len(guards) == 0 {
		return nil, nil
	}
	refusal, warning := &eventsv1.Verdict{Gate: loop.GuardVerdict}, &eventsv1.Verdict{Gate: loop.GuardVerdict, Passed: true}
	cited := map[*eventsv1.Verdict][]any{}
	patterns := patternsOf(guards)
	wanted := func(line string) bool {
		return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return matches(pattern, line) })
	}
	err := patch.EachAdded(ctx, judged.blobs, judged.stage.Work.GetFiles(), wanted, func(line patch.Line) bool {
		for i, guard := range guards {
			verdict, file := refusal, guard.GetCase().GetFile()
			if guard.GetProposed() {
				verdict = warning
			}
			if len(verdict.GetFindings()) == maxFindings || !matches(patterns[i], line.Raw) {
				continue
			}
			verdict.Findings = append(verdict.Findings, &eventsv1.Finding{Path: line.Path, Line: int32(line.Number), Message: guardMessage(guard)})
			if !slices.Contains(cited[verdict], any(file)) {
				cited[verdict] = append(cited[verdict], file)
			}
		}
		return len(refusal.GetFindings()) < maxFindings
	})
	var verdicts []*eventsv1.Verdict
	for _, verdict := range []*eventsv1.Verdict{refusal, warning} {
		if len(verdict.GetFindings()) > 0 && err == nil {
			verdict.Details, err = structpb.NewStruct(map[string]any{"cases": cited[verdict]})
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts, err
}

func guardMessage(guard *eventsv1.Guard) string {
	source := guard.GetCase()
	if guard.GetProposed() {
		return fmt.Sprintf("an added line matches `%.200s`, the proposed guard of %s; `agentloop memory promote` would enforce it", guard.GetPattern(), source.GetFile())
	}
	return fmt.Sprintf("an added line matches `%.200s`, the guard of %s (%.120s); do it another way", guard.GetPattern(), source.GetFile(), source.GetTitle())
}
