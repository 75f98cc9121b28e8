package gate

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/citation"
)

type sourceRatingsGate struct{ path, sources string }

func newSourceRatings(o *options) Gate {
	o.require("path", "sources.md")
	o.require("sources", "sources")
	return sourceRatingsGate{path: o.path("path"), sources: o.sources()}
}

func (g sourceRatingsGate) Criterion() string {
	return fmt.Sprintf("a table in %s gives every source in %s, and no other, a reliability and a reason", g.path, g.sources)
}

func (g sourceRatingsGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("source_ratings")
	library, ok, err := j.library(ctx, work, g.sources)
	if !ok {
		return j.verdict(), err
	}
	text, ok, err := j.document(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	rated, problems := citation.CheckRatings(text, library)
	j.count("sources", len(library.Names()))
	j.count("rated", rated)
	j.problems(g.path, problems)
	return j.verdict(), nil
}
