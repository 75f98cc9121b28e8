package gate

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// approvalGate only describes itself. The state machine holds the work for a person.
type approvalGate struct{ by string }

func newApproval(o *options) Gate {
	return approvalGate{by: o.name("by", "")}
}

func (g approvalGate) Criterion() string {
	if g.by == "" {
		return "a person approves"
	}
	return "a person in " + g.by + " approves"
}

func (approvalGate) Judge(context.Context, Work) (*eventsv1.Verdict, error) {
	j := newJudgement("approval")
	j.fail("no person has approved; run `agentloop approve` or `agentloop reject` on a loop that waits")
	return j.verdict(), nil
}

// GroupOf returns the group that an approval gate names, or "".
func GroupOf(spec *eventsv1.Gate) string {
	built, _ := build(spec, nil, false) // Bind has refused a broken gate
	approval, _ := built.(approvalGate)
	return approval.by
}
