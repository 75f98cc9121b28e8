package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

type redGate struct {
	suite
	testsOnly bool
}

func newRed(o *options) Gate {
	return redGate{suite: newSuite(o), testsOnly: o.flag("tests_only")}
}

func (g redGate) Criterion() string {
	criterion := "under " + g.name() + ", a test that did not fail before fails every time, the code builds, and no test or runner setting is lost"
	if g.testsOnly {
		criterion += "; only tests and fixtures change"
	}
	return criterion
}

func (g redGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("red")
	if err := g.judge(ctx, j, work); err != nil {
		return nil, err
	}
	return j.verdict(), nil
}

func (g redGate) judge(ctx context.Context, j *judgement, work Work) error {
	edits, err := editsSince(ctx, work, "")
	if err != nil {
		return err
	}
	// The command may be a test itself, as in `node test.js`.
	isTest := func(e edit) bool { return runner.IsTestFile(e.Path) && !runner.StartsRunner(e.Path, e.before) }
	if edits, err = g.refuseSettings(ctx, j, work, edits, isTest); err != nil {
		return err
	}
	for _, e := range edits {
		if e.Symlink && runner.IsTestFile(e.Path) {
			j.failAt(e.Path, 0, "the test file %s is a link, so its content could change unseen; make it a plain file", e.Path)
		}
	}
	if j.failed() {
		return nil
	}
	before, err := g.run(ctx, work.Snapshot(), variation{})
	if err != nil {
		return err
	}
	if refuseBaseline(j, before) {
		return before.explain(ctx, j, nil, nil)
	}
	after, err := g.run(ctx, work.Tree(), variation{})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(edits, isTest) && cannotRun(before, after) {
		if err := g.blameSetUp(ctx, before); err != nil {
			return err
		}
	}
	if g.testsOnly {
		refuseSourceEdits(j, edits, testFilesOf(before, after))
	}
	broken := filter(after.problemsSince(before), func(p testreport.Problem) bool { return p.Broken })
	for _, problem := range broken {
		j.fail("%s, and code that doesn't build is no red; make the test compile and load against the code as it is, and fail on an assertion", problem.Message)
	}
	if after.unusable != "" && after.outcome.TimedOut {
		j.fail("%s timed out without naming the test that hangs; make the test fail by itself, by running the call under its own time limit, in a child process if need be", g.name())
	} else if after.unusable != "" {
		j.fail("%s", after.unusable)
	}
	if j.failed() {
		return after.explain(ctx, j, broken, nil)
	}
	if err := g.refuseLostTests(ctx, j, work, edits, before, after); err != nil {
		return err
	}
	return g.requireTargets(ctx, j, work, before, after)
}

// blameSetUp returns the error that calls a person, unless the project only had no tests yet.
func (g redGate) blameSetUp(ctx context.Context, before *suiteRun) error {
	printed, err := logExcerpt(ctx, before.outcome.Log)
	if err != nil || noTestsYet().MatchString(printed) {
		return err
	}
	return fmt.Errorf("%w: %s exits with status %d and reports no test, with this work and without it. `agentloop logs` shows what it printed. "+
		"Install what it lacks, or open the sandbox to it, and resume; or cancel, and run with another test command", ErrNoOpinion, g.name(), before.outcome.ExitCode)
}

// noTestsYet is how mocha, Jest and Vitest fail on a project without tests. A first test that cannot load fails with the same status.
var noTestsYet = lazy.Regexp(`(?i)\bno test(?:s| files) found`)

// cannotRun reports whether the command breaks down before it reaches any test, which no retry would mend.
func cannotRun(before, after *suiteRun) bool {
	const pytestFoundNone = 5
	status := after.outcome.ExitCode
	return before.unusable != "" && after.unusable != "" && !after.outcome.TimedOut &&
		status == before.outcome.ExitCode && status != 0 && status != pytestFoundNone
}

// refuseBaseline refuses to compare with a snapshot whose run says nothing. One with no tests yet is fine.
func refuseBaseline(j *judgement, before *suiteRun) bool {
	if before.unusable == "" || before.outcome.Failure == "" && !before.outcome.TimedOut {
		return false
	}
	j.fail("on the project as it was, %s", before.unusable)
	return true
}

func (g redGate) requireTargets(ctx context.Context, j *judgement, work Work, before, after *suiteRun) error {
	targets, flaky, err := g.newlyFailing(ctx, work.Snapshot(), work.Tree(), before, after)
	if err != nil {
		return err
	}
	alreadyFailing := filter(before.tests, isFailed)
	j.names(targetsKey, idsOf(targets))
	j.names("flaky", idsOf(flaky))
	j.names("already_failing", idsOf(alreadyFailing))
	if len(targets) > 0 {
		return after.explain(ctx, j, nil, targets)
	}
	var accusations []accusation
	for _, t := range flaky {
		// The family's name, because the test's own may be what varies.
		accusations = append(accusations, accusation{t, fmt.Sprintf(
			"%s is flaky: it does not fail on every run under the same name, or it fails now and then without this stage; "+
				"write a test with a fixed name that depends on no time, order or chance", runner.Family(t))})
	}
	if err := j.accuse(ctx, work, accusations); err != nil {
		return err
	}
	j.fail("no test newly fails; write a test that %s runs and that fails because of the bug", g.name())
	if stopper := slices.IndexFunc(alreadyFailing, func(t test) bool { return after.endings[t.Suite] == testreport.Stopped }); stopper >= 0 {
		j.fail("%s already fails and stops the tests after it; put the new test where it runs first", alreadyFailing[stopper].ID())
	} else if len(alreadyFailing) > 0 {
		j.fail("a test that already failed, such as %s, does not count; add a new one", alreadyFailing[0].ID())
	}
	return after.explain(ctx, j, after.problems, flaky)
}

// refuseLostTests blames the stage for passing tests that it removed, which no
// later stage may put back. Those that a failure may have kept from running
// are left for red_green to require.
func (g redGate) refuseLostTests(ctx context.Context, j *judgement, work Work, edits []edit, before, after *suiteRun) error {
	skipFile, skipLine := trickIn(edits, runner.Skip)
	var lost, notRun []test
	for _, t := range filter(before.tests, before.passes) {
		switch t = after.now(t); {
		case t.Status > testreport.Skipped:
		case isDeleted(edits, t), after.leftOut(t, skipFile != ""):
			lost = append(lost, t)
		default:
			notRun = append(notRun, t)
		}
	}
	j.names("not_run", idsOf(notRun))
	lost, err := g.rerunWhile(ctx, work.Tree(), lost, func(run *suiteRun, t test) bool { return run.status(t) <= testreport.Skipped })
	if err == nil {
		lost, err = g.steadilyPassing(ctx, work.Snapshot(), before, lost)
	}
	if err != nil {
		return err
	}
	var accusations []accusation
	for _, t := range lost {
		how := howItWent(t)
		if isDeleted(edits, t) {
			how = "was deleted or renamed"
		}
		accusations = append(accusations, accusation{t, fmt.Sprintf("%s passed before and %s; put it back, and only add tests", t.ID(), how)})
	}
	if len(lost) > 0 && skipFile != "" {
		j.failAt(skipFile, skipLine, "%s now skips or excludes tests; remove that line", skipFile)
	}
	return j.accuse(ctx, work, accusations)
}

func isDeleted(edits []edit, t test) bool {
	return slices.ContainsFunc(edits, func(e edit) bool {
		return (!t.Declared || t.File == e.Path) && runner.Declares(e.Path, e.before, t) && !runner.Declares(e.Path, e.after, t)
	})
}
