package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/sarif"
)

type lintReportGate struct {
	reportSource
	maxLevel string
}

func newLintReport(o *options) Gate {
	return lintReportGate{newReportSource(o, "ruff check --output-format sarif"), o.choice("max_level", "warning", "none", "note", "error")}
}

func (g lintReportGate) Criterion() string {
	return "by " + quoted(g.name()) + ", no lint result is above the level " + g.maxLevel
}

func (g lintReportGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("lint_report")
	outcome, files, err := g.gather(ctx, j, work.Tree())
	if err != nil {
		return nil, err
	}
	var results []sarif.Result
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, err := readUpTo(ctx, files[name], maxReport)
		if err != nil {
			return nil, err
		}
		report, unparsed := sarif.Parse(text)
		if unparsed != nil {
			j.fail("%s is no SARIF report: %v; have the linter write one, whole", name, unparsed)
		}
		for _, problem := range report.Problems {
			j.fail("%s; fix that, so that all the code is checked", problem)
		}
		results = append(results, report.Results...)
	}
	// A linter exits with 1 when it has results, even mild ones.
	if !j.failed() && len(results) == 0 && outcome.ExitCode != 0 {
		j.fail("%s exited with status %d although its report is clean; fix what its output reports", quoted(g.name()), outcome.ExitCode)
	}
	if j.failed() {
		log, err := logExcerpt(ctx, outcome.Log)
		if err != nil {
			return nil, err
		}
		j.output(log)
	}
	g.judgeResults(j, results, outcome.Root)
	return j.verdict(), nil
}

func (g lintReportGate) judgeResults(j *judgement, results []sarif.Result, root string) {
	severity := func(level string) int { return slices.Index(sarif.Levels, level) }
	j.count("results", len(results))
	j.count("suppressed", len(filter(results, func(result sarif.Result) bool { return result.Suppressed })))
	for _, level := range sarif.Levels {
		j.count(level, len(filter(results, func(result sarif.Result) bool { return result.Level == level })))
	}
	slices.SortStableFunc(results, func(a, b sarif.Result) int { return severity(b.Level) - severity(a.Level) })
	for _, result := range results {
		if !result.Suppressed && severity(result.Level) > severity(g.maxLevel) {
			path := strings.TrimPrefix(result.Path, strings.TrimSuffix(cmp.Or(root, "."), "/")+"/")
			j.failAt(path, result.Line, "%s: %s; change the code so that the rule holds", strings.TrimSpace(result.Level+" "+result.Rule), result.Message)
		}
	}
}
