package gate

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

type specificityGate struct {
	outreach.Specificity
	glob string
	// One of these holds what is known of the lead.
	leadText, leadPath string
	offer              string
	minMessages        int
}

var namesAFile = regexp.MustCompile(`^\.agentloop/inputs/.+$|^[^\n]*[^\s.]\.(?i:md|markdown|txt|json|ya?ml|csv|tsv)$`)

func newSpecificity(o *options) Gate {
	o.require("path", "sequence.md")
	o.require("lead", "lead.md")
	g := specificityGate{
		glob: o.glob(), leadText: o.one("lead", render.Values.Text), offer: strings.Join(o.texts("offer"), "\n"), minMessages: o.count("min_messages", 1),
		Specificity: outreach.Specificity{MinFacts: o.count("min_facts", 1), Openers: o.texts("openers"), Allowed: o.texts("allow")},
	}
	if namesAFile.MatchString(g.leadText) {
		g.leadPath, g.leadText = o.inWorkspace("lead", g.leadText), ""
	} else if _, err := outreach.ReadLead("", g.leadText, g.offer); err != nil && g.leadText != "" && g.MinFacts > 0 {
		o.refuse("lead", "%v", err)
	}
	return g
}

func (g specificityGate) Criterion() string {
	criterion := unquoteGlob(g.glob) + " has no unfilled merge field or [placeholder], and no stock opener"
	if g.MinFacts > 0 {
		criterion += fmt.Sprintf("; it, or each message in it, uses at least %d of the lead's facts (a name, title or industry is none), "+
			"with two of the fact's own key words, untranslated, in one paragraph", g.MinFacts)
	}
	if g.minMessages > 1 {
		criterion += fmt.Sprintf("; it holds at least %d different messages", g.minMessages)
	}
	return criterion
}

func (g specificityGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("specificity")
	check, err := g.withLead(ctx, j, work.Snapshot())
	if err != nil || j.failed() {
		return j.verdict(), err
	}
	var facts, bodies []string
	count, err := j.eachMessage(ctx, work.Tree(), g.glob, func(message email.Message) []outreach.Problem {
		used, problems := check.Check(message)
		if body := strings.Join(strings.Fields(message.Body), " "); slices.Contains(bodies, body) {
			problems = append(problems, outreach.Problem{Line: message.Line, Message: "the message repeats an earlier one; give each its own point"})
		} else {
			facts, bodies = append(facts, used...), append(bodies, body)
		}
		return problems
	})
	if count > 0 && count < g.minMessages {
		j.failAt(unquoteGlob(g.glob), 1, `there are %d of the %d messages wanted; start each with a heading like "## Day 3" and a line "Subject: ..."`, count, g.minMessages)
	}
	j.names("facts_used", slices.Compact(slices.Sorted(slices.Values(facts))))
	return j.verdict(), err
}

// withLead reads the lead as it was submitted, so that no agent can invent its facts.
func (g specificityGate) withLead(ctx context.Context, j *judgement, snapshot Tree) (check outreach.Specificity, err error) {
	text, ok := g.leadText, g.MinFacts > 0
	if ok && g.leadPath != "" {
		text, ok, err = j.document(ctx, snapshot, g.leadPath)
	}
	if check = g.Specificity; !ok {
		return check, err
	}
	lead, unusable := outreach.ReadLead(g.leadPath, text, g.offer)
	if unusable != nil {
		j.failAt(g.leadPath, 0, "the lead in %s is of no use: %v", g.leadPath, unusable)
	}
	check.Lead = &lead
	return check, nil
}
