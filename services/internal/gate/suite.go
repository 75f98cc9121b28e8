package gate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

const (
	defaultReruns      = 2
	maxReruns          = 100
	defaultTestTimeout = 2 * time.Minute
)

// suite is how red and red_green run a project's tests.
type suite struct {
	harness runner.Harness
	// glob matches the command's own reports, if it writes any.
	glob    string
	timeout time.Duration
	reruns  int
}

func newSuite(o *options) suite {
	s := suite{glob: o.glob(), timeout: o.duration("timeout"), reruns: o.count("reruns", defaultReruns)}
	s.harness = runner.Harness{Command: o.shell("run"), Adapt: s.glob == "", TestTimeout: cmp.Or(o.duration("test_timeout"), defaultTestTimeout)}
	if s.reruns > maxReruns {
		o.refuse("reruns", "must be at most %d, since each is a run of the whole suite", maxReruns)
	}
	if !o.has("run") && o.values != nil {
		if s.harness.Command = strings.TrimSpace(o.values.Inputs[TestCommandInput]); s.harness.Command == "" {
			o.refuse("run", "the %s gate has no test command; give it a run, or pass --input %s='COMMAND'", o.kind, TestCommandInput)
		}
	}
	return s
}

func (s suite) name() string {
	return quoted(s.harness.Command)
}

// variation is how one run differs from the plain one.
type variation struct {
	repeat  int
	plant   map[string][]byte
	without []string
}

func (v variation) describe() string {
	switch {
	case len(v.plant) > 0:
		return ", with a planted test that must fail"
	case v.repeat > 0:
		return ", again"
	default:
		return ""
	}
}

func (s suite) run(ctx context.Context, tree Tree, v variation) (*suiteRun, error) {
	command := Command{
		Shell: s.harness.Shell(v.without), Env: s.harness.Env(), Plant: s.harness.Files(), Timeout: s.timeout,
		Collect: []string{runner.Reports}, KeepStdout: s.glob == "", Repeat: v.repeat, Purpose: s.harness.Command + v.describe(),
	}
	maps.Copy(command.Plant, v.plant)
	if s.glob != "" {
		command.Collect = append(command.Collect, s.glob)
	}
	outcome, err := tree.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	roots, err := readUpTo(ctx, outcome.Files[runner.RootFile], maxSource)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(outcome.Files)
	delete(files, runner.RootFile)
	report, bad, err := readReports(ctx, files)
	adapted := s.glob == "" && len(report.Tests)+len(report.Problems) > 0
	if err == nil && s.glob == "" && !adapted {
		report, bad, err = readReports(ctx, map[string]File{standardOutput: outcome.Stdout})
	}
	if err != nil {
		return nil, err
	}
	run := newSuiteRun(report, outcome, roots)
	run.adapted = adapted
	damaged := filter(bad, func(report unreadable) bool { return !report.foreign })
	run.unusable = inconclusive(s.harness.Command, outcome)
	switch empty := len(run.tests)+len(run.problems) == 0; {
	case outcome.TimedOut && run.namesHang():
		run.unusable = ""
	case run.unusable != "":
	case s.glob != "" && len(bad) > 0:
		run.unusable = fmt.Sprintf("%s is no test report: %s; have %s write it whole", bad[0].name, bad[0].reason, s.name())
	case adapted && len(damaged) > 0:
		// The other reports would pass for the whole suite.
		run.unusable = fmt.Sprintf("one of the test runs of %s left a report that cannot be read: %s; see that it runs to its end", s.name(), damaged[0].reason)
	case empty && s.glob != "":
		run.unusable = fmt.Sprintf("%s reported no test in %s; see that the code builds, that a test runs, and that the report goes there", s.name(), s.glob)
	case empty:
		run.unusable = s.name() + " reported no test; see that the code builds and loads, and that a test runs. For a runner other than " +
			"go test, pytest, cargo test, node --test, jest, vitest or mocha, have it print TAP or JUnit XML, or give the gate the report's path"
	}
	return run, nil
}

// rerunWhile reruns the suite on a tree while there are tests left, and returns
// those that the condition held for every time.
func (s suite) rerunWhile(ctx context.Context, tree Tree, tests []test, holds func(*suiteRun, test) bool) ([]test, error) {
	for repeat := 1; repeat <= s.reruns && len(tests) > 0; repeat++ {
		run, err := s.run(ctx, tree, variation{repeat: repeat})
		if err != nil {
			return nil, err
		}
		tests = filter(tests, func(t test) bool { return holds(run, t) })
	}
	return tests, nil
}
