package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

type testReportGate struct {
	command Command
	glob    string
}

func newTestReport(o *options) Gate {
	g := testReportGate{command: Command{Shell: o.shell("run"), Timeout: o.duration("timeout")}, glob: o.glob("path")}
	if !o.has("run") && !o.has("path") {
		o.refuse("", `the test_report gate needs "run", "path" or both, as in {run: go test -json ./...}`)
	}
	if g.command.KeepStdout = g.glob == ""; !g.command.KeepStdout {
		g.command.Collect = []string{g.glob}
	}
	return g
}

func (g testReportGate) Criterion() string {
	return "by " + quoted(cmp.Or(g.command.Shell, g.glob)) + ", a test ran and none failed"
}

func (g testReportGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	outcome, err := g.obtain(ctx, work.Tree())
	if err != nil {
		return nil, err
	}
	files := outcome.Files
	if g.glob == "" {
		files = map[string]File{standardOutput: outcome.Stdout}
	}
	report, bad, err := readReports(ctx, files)
	if err != nil {
		return nil, err
	}
	j := newJudgement("test_report")
	j.count("passed", report.Count(testreport.Passed))
	j.count("failed", report.Count(testreport.Failed))
	j.count("skipped", report.Count(testreport.Skipped))
	switch reason := inconclusive(cmp.Or(g.command.Shell, g.glob), outcome); {
	case reason != "":
		j.fail("%s", reason)
	case len(files) == 0:
		j.failAt(unquoteGlob(g.glob), 0, "no report matches %s; have the tests write one there", unquoteGlob(g.glob))
	default:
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

// obtain runs the command, if there is one, and gathers the reports.
func (g testReportGate) obtain(ctx context.Context, tree Tree) (Outcome, error) {
	path := unquoteGlob(g.glob)
	if g.command.Shell != "" {
		return tree.Run(ctx, g.command)
	}
	// A name like "report[1].xml" is tried as itself before it is tried as a glob.
	file, err := tree.File(ctx, path)
	switch {
	case err == nil:
		return Outcome{Files: map[string]File{path: file}}, nil
	case !errors.Is(err, fs.ErrNotExist):
		return Outcome{}, err
	case render.QuoteGlob(path) == g.glob:
		return Outcome{}, nil
	default:
		return tree.Run(ctx, g.command)
	}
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

var globEscape = regexp.MustCompile(`\\(.)`)

func unquoteGlob(glob string) string {
	return globEscape.ReplaceAllString(glob, "$1")
}
