package gate

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/jsondoc"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// The verifier itself evaluates, so a runaway expression must not hold it long.
const assertTimeout = 10 * time.Second

type assertGate struct {
	path       string
	assertions []*jsondoc.Assertion
	values     render.Values
	timeout    time.Duration
}

func newAssert(o *options) Gate {
	o.require("path", "result.json")
	o.require("expr", "size(data.items) > 0")
	g := assertGate{path: o.path("path"), timeout: cmp.Or(o.duration("timeout"), assertTimeout)}
	if o.values != nil {
		g.values = *o.values
	}
	// An expression is never a template, so users' text cannot become code.
	for _, source := range o.list("expr", nil) {
		if assertion, err := jsondoc.NewAssertion(source); err != nil {
			o.refuse("expr", "%s is no CEL condition: %v; it may use data, goal and inputs", quoted(source), err)
		} else {
			g.assertions = append(g.assertions, assertion)
		}
	}
	if len(g.assertions) == 0 {
		o.refuse("expr", "lists no expression; give one, like size(data.items) > 0")
	}
	return g
}

func (g assertGate) Criterion() string {
	var sources []string
	for _, assertion := range g.assertions {
		sources = append(sources, quoted(assertion.Source))
	}
	return g.path + " is JSON for which, as data, this holds: " + strings.Join(sources, " and ")
}

func (g assertGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("assert")
	document, ok, err := j.jsonDocument(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	limited, cancel := context.WithTimeout(ctx, g.timeout)
	defer cancel()
	for _, assertion := range g.assertions {
		if problem := assertion.Check(limited, document, g.values.Goal, g.values.Inputs); problem != nil {
			j.failAt(g.path, problem.Line, "over %s, %s %s; change the data so that it holds", g.path, quoted(assertion.Source), problem.Message)
		}
	}
	return j.verdict(), ctx.Err()
}
