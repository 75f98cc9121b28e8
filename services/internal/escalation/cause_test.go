package escalation_test

import (
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

func TestOnlyWhatIsParticularToALoopIsLeftOutOfItsCause(t *testing.T) {
	for reason, groups := range map[eventsv1.Reason][][]string{
		eventsv1.Reason_REASON_INFRASTRUCTURE: {
			{"the agent of stage a cannot run: it answered 401 (req_011CAb7d)", "the agent of stage b[3] cannot run: it answered 401 (req_9x2Kq0Lm)"},
			{"the agent of stage a cannot run: it answered 403 (req_011CAb7d)"},
			{"Learn could not run, on try 6: read tcp 10.0.0.1:40312->10.0.0.2:443 after 1.5s", "Plan could not run, on try 12: read tcp 10.0.0.1:5190->10.0.0.2:443 after 2m3s"},
			{"Learn could not run, on try 6: localhost:5432 refused"},
			{"Learn could not run, on try 6: localhost:6379 refused"},
		},
		eventsv1.Reason_REASON_RETRIES_EXHAUSTED: {
			{"s1 failed in cycle 4, and no retry is left; refused by file", "s1 failed in cycle 8, and no retry is left; refused by file"},
			{"s1 failed in cycle 4, and no retry is left; refused by file #2"},
			{"s2 failed in cycle 4, and no retry is left; refused by file"},
		},
		eventsv1.Reason_REASON_BUDGET: {
			{"1m2.5s of the budget's 1m0s is spent", "61ms of the budget's 50ms is spent"},
			{"$5.02 of the budget's $5 is spent", "$7 of the budget's $5 is spent"},
			{"120 of the budget's 100 tokens are spent", "101 of the budget's 100 tokens are spent"},
		},
		eventsv1.Reason_REASON_BLOCKED: {
			{`stage a is blocked: no order 17 for "Acme"`, `stage a is blocked: No order 204 for "Larkfield"`},
			{"stage a is blocked: the site wants a login"},
		},
	} {
		found := escalation.Groups{}
		for _, details := range groups {
			before := len(found)
			for _, detail := range details {
				found.Add(&servicev1.Loop{Id: "a", Escalation: &eventsv1.Escalated{Reason: reason, Detail: detail}})
			}
			if len(found) != before+1 {
				t.Errorf("%q made %d new groups, want 1", details, len(found)-before)
			}
		}
	}
}
