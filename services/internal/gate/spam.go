package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

type spamGate struct {
	outreach.Spam
	glob string
}

var spamCriteria = map[string]string{
	"identity": "names its sender", "address": "gives a postal address", "opt_out": "says how to opt out", "ad_notice": "is marked as commercial",
	"subject": "has a subject with a key word of its body, and no Re: or false urgency", "wording": "has no spammy wording or shouting",
}

func newSpam(o *options) Gate {
	o.require("path", "message.eml")
	g := spamGate{glob: o.glob(), Spam: outreach.Spam{
		Rules:  o.choice("rules", outreach.Auto, outreach.US, outreach.Japan, outreach.Both),
		Checks: o.list("checks", nil), PostalAddress: o.one("postal_address", render.Values.Text), Allowed: o.texts("allow"),
	}}
	for _, check := range g.Checks {
		if !slices.Contains(outreach.SpamChecks, check) {
			o.refuse("checks", "there is no check %q; %s", check, suggest(check, "the checks are", outreach.SpamChecks))
		}
	}
	if len(g.Checks) == 0 {
		g.Checks = outreach.SpamChecks[:len(outreach.SpamChecks)-1]
	}
	return g
}

func (g spamGate) Criterion() string {
	var parts []string
	for _, check := range g.Checks {
		parts = append(parts, spamCriteria[check])
	}
	return "each message in " + unquoteGlob(g.glob) + " " + strings.Join(parts, ", ")
}

func (g spamGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("spam")
	j.names("checks", g.Checks)
	_, err := j.eachMessage(ctx, work.Tree(), g.glob, g.Check)
	return j.verdict(), err
}
