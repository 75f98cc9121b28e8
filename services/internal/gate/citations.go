package gate

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/risk"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

type citationsGate struct {
	path, sources, question string
	minCoverage             float64
	rules                   citation.Rules
	scenariosFrom           string
}

func newCitations(o *options) Gate {
	o.require("path", "brief.md")
	g := citationsGate{
		path: o.path("path"), sources: o.sources(), question: o.question(), minCoverage: o.number("min_coverage", 1, 0, 1),
		rules:         citation.Rules{OnlyCheckable: o.choice("claims", "all", "checkable") == "checkable", Skip: o.texts("skip")},
		scenariosFrom: o.stage("scenarios_from"),
	}
	if !g.rules.OnlyCheckable {
		o.require("sources", "sources")
	}
	return g
}

func (g citationsGate) Criterion() string {
	claims, share := "statement", "every"
	if g.rules.OnlyCheckable {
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
	library, ok, err := j.library(ctx, work, g.sources)
	if ok && g.question != "" {
		library.AddQuestion(g.question)
	}
	if ok && g.scenariosFrom != "" {
		ok, err = g.addScenarios(ctx, j, work, library)
	}
	if !ok {
		return j.verdict(), err
	}
	file, err := j.traced(ctx, work, g.path, library)
	if file == nil {
		return j.verdict(), err
	}
	report := citation.Check(file.document, file.notes, g.rules)
	coverage := 1.0
	if report.Claims > 0 {
		coverage = float64(report.Traced) / float64(report.Claims)
	} else if !g.rules.OnlyCheckable {
		coverage = 0
		j.failAt(g.path, 0, "%s states nothing that could be traced; write its findings as sentences, outside headings and code blocks", g.path)
	}
	if len(report.Sources) == 1 && library.IsQuestion(report.Sources[0]) && coverage >= g.minCoverage {
		j.failAt(g.path, 0, "%s cites nothing but the question; answer it from the sources", g.path)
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

// addScenarios lets the text quote the lines that an earlier stage's risk_matrix recomputed.
func (g citationsGate) addScenarios(ctx context.Context, j *judgement, work Work, library *source.Library) (ok bool, err error) {
	tree, verdicts, _ := work.Earlier(g.scenariosFrom)
	for _, verdict := range verdicts {
		details := verdict.GetDetails().GetFields()
		if path := details[scenariosIn].GetStringValue(); verdict.GetGate() == riskMatrixKind && verdict.GetPassed() && path != "" {
			var ids []string
			for _, id := range details[riskIDs].GetListValue().GetValues() {
				ids = append(ids, id.GetStringValue())
			}
			text, ok, err := j.document(ctx, tree, path)
			library.Suppose(path, risk.Statements(text, ids))
			return ok, err
		}
	}
	j.fail("scenarios_from names %q, but no such earlier stage has scenarios that passed risk_matrix; correct the pipeline", g.scenariosFrom)
	return false, nil
}
