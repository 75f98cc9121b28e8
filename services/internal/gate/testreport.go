package gate

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

type testReportGate struct{ reportSource }

func newTestReport(o *options) Gate {
	return testReportGate{newReportSource(o, "go test -json ./...")}
}

func (g testReportGate) Criterion() string {
	return "by " + quoted(g.name()) + ", a test ran and none failed"
}

func (g testReportGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("test_report")
	outcome, files, err := g.gather(ctx, j, work.Tree())
	if err != nil {
		return nil, err
	}
	report, bad, err := readReports(ctx, files)
	if err != nil {
		return nil, err
	}
	j.count("passed", report.Count(testreport.Passed))
	j.count("failed", report.Count(testreport.Failed))
	j.count("skipped", report.Count(testreport.Skipped))
	if !j.failed() {
		judgeReport(j, report, bad)
	}
	if !j.failed() && outcome.ExitCode != 0 {
		j.fail("%s exited with status %d although its report shows no failure; fix what its output reports", quoted(g.command.Shell), outcome.ExitCode)
	}
	if j.failed() {
		log, err := logExcerpt(ctx, outcome.Log)
		if err != nil {
			return nil, err
		}
		j.output(cmp.Or(failureOutput(report.Problems, filter(report.Tests, isFailed)), log))
	}
	return j.verdict(), nil
}

func judgeReport(j *judgement, report testreport.Report, bad []unreadable) {
	for _, file := range bad {
		if file.name == standardOutput {
			j.fail("%s is no test report: %s; add a flag such as -json or --tap, or give the report's path", file.name, file.reason)
		} else {
			j.failAt(file.name, 0, "%s is no test report: %s; have the runner write it whole, in one of those formats", file.name, file.reason)
		}
	}
	for _, problem := range report.Problems {
		j.fail("%s; fix that, so that every test runs", problem.Message)
	}
	for _, test := range filter(report.Tests, isFailed) {
		if !filepath.IsLocal(test.File) {
			test.File, test.Line = "", 0
		}
		j.failAt(test.File, test.Line, "the test %s %s; make it pass", test.ID(), howItWent(test))
	}
	if !j.failed() && report.Count(testreport.Passed) == 0 {
		j.fail("no test ran (%d skipped); add a test, or stop skipping or filtering them", report.Count(testreport.Skipped))
	}
}

func howItWent(test testreport.Test) string {
	switch {
	case test.Status == testreport.Absent:
		return "does not run"
	case test.Status == testreport.Skipped:
		return "is skipped"
	case test.Unfinished:
		return "never finishes (it hangs, crashes or exits early)"
	default:
		return "fails"
	}
}
