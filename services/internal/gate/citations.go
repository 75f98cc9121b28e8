package gate

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

type citationsGate struct {
	path, sources string
	minCoverage   float64
	onlyCheckable bool
}

func newCitations(o *options) Gate {
	o.require("path", "brief.md")
	g := citationsGate{
		path: o.path("path"), sources: o.sources(), minCoverage: o.number("min_coverage", 1, 0, 1),
		onlyCheckable: o.choice("claims", "all", "checkable") == "checkable",
	}
	if !g.onlyCheckable {
		o.require("sources", "sources")
	}
	return g
}

func (g citationsGate) Criterion() string {
	claims, share := "statement", "every"
	if g.onlyCheckable {
		claims = "figure, statistic, attribution and superlative"
	}
	if g.minCoverage < 1 {
		share = fmt.Sprintf("at least %.4g%% of the time, a", 100*g.minCoverage)
	}
	if g.sources == "" {
		return fmt.Sprintf("%s has no sources to cite, so %s %s is left out", g.path, share, claims)
	}
	return fmt.Sprintf(`%s %s in %s has a footnote, [^1]: FILE "exact words", whose words and figures are in that file of %s`, share, claims, g.path, g.sources)
}

func (g citationsGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("citations")
	text, ok, err := j.document(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	library, ok, err := j.library(ctx, work, g.sources)
	if !ok {
		return j.verdict(), err
	}
	document := prose.Parse(g.path, text)
	notes, err := citation.Trace(ctx, text, document, library)
	if err != nil {
		return nil, err
	}
	report := citation.Check(document, notes, g.onlyCheckable)
	coverage := 1.0
	if report.Claims > 0 {
		coverage = float64(report.Traced) / float64(report.Claims)
	} else if !g.onlyCheckable {
		coverage = 0
		j.failAt(g.path, 0, "%s states nothing that could be traced; write its findings as sentences, outside headings and code blocks", g.path)
	}
	j.score = &coverage
	j.count("claims", report.Claims)
	j.count("traced", report.Traced)
	j.names("sources", report.Sources)
	j.problems(g.path, report.Faults)
	if coverage < g.minCoverage {
		j.problems(g.path, report.Uncited)
	}
	return j.verdict(), nil
}
