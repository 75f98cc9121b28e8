package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// check is one of a stage's gates. Its verdict is nil if it has given none.
type check struct {
	gate    string
	verdict *eventsv1.Verdict
}

// checks returns a stage's gates in order, and then the verdicts of the engine's own, such as a guard's.
func checks(stage loop.Stage) []check {
	var all []check
	verdicts := slices.Clone(stage.Verdicts)
	// One verdict stands for the gates of all a fan-out's items.
	summedUp := stage.FansOut() && len(verdicts) > 0
	for _, spec := range stage.Spec.GetGates() {
		kind := spec.GetKind()
		if i := slices.IndexFunc(verdicts, func(verdict *eventsv1.Verdict) bool { return verdict.GetGate() == kind }); i >= 0 {
			all = append(all, check{kind, verdicts[i]})
			verdicts = slices.Delete(verdicts, i, i+1)
		} else if !summedUp || kind == loop.ApprovalGate {
			all = append(all, check{gate: kind})
		}
	}
	for _, verdict := range verdicts {
		all = append(all, check{verdict.GetGate(), verdict})
	}
	return all
}

// result says how a check went, in our own words alone.
func (r *Report) result(stage loop.Stage, c check) string {
	switch {
	case c.verdict == nil && c.gate == loop.ApprovalGate && stage.Status == loop.Awaiting && !r.state.Ended():
		return r.words.waiting
	case c.verdict == nil:
		return r.words.notRun
	}
	text := r.words.refused
	if c.verdict.GetPassed() {
		text = r.words.accepted
	}
	if details := c.verdict.GetDetails().GetFields(); c.gate == loop.FanVerdict && details["total"] != nil {
		return text + fmt.Sprintf(r.words.items, details["completed"].GetNumberValue(), details["total"].GetNumberValue())
	}
	if c.verdict.Score != nil {
		text += fmt.Sprintf(r.words.score, c.verdict.GetScore())
	}
	return text
}

// findings returns a line for each.
func findings(verdict *eventsv1.Verdict) string {
	var lines []string
	for _, finding := range verdict.GetFindings() {
		lines = append(lines, situation.Finding(finding))
	}
	return strings.Join(lines, "\n")
}

// repaired returns the tests that red_green gates saw go from failing to passing.
func (r *Report) repaired() (tests []string) {
	for _, stage := range r.state.Stages {
		for _, verdict := range stage.Verdicts {
			if verdict.GetGate() == "red_green" && verdict.GetPassed() {
				for _, test := range verdict.GetDetails().GetFields()["targets"].GetListValue().GetValues() {
					tests = append(tests, test.GetStringValue())
				}
			}
		}
	}
	slices.Sort(tests)
	return slices.Compact(tests)
}
