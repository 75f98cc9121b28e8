package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// requirePasses holds the work to the targets, to every test that passed
// before, and to the tests that had not run yet.
func (p *proof) requirePasses(ctx context.Context) error {
	unfixed, err := p.unfixed(ctx)
	if err != nil {
		return err
	}
	regressed, unstable, err := p.regressed(ctx)
	if err != nil {
		return err
	}
	failingNew, flaky, err := p.failingNew(ctx)
	if err != nil {
		return err
	}
	p.j.names("flaky", idsOf(slices.Concat(unstable, flaky)))
	p.j.count("passed", len(filter(p.green.tests, p.green.passes)))
	var accusations []accusation
	accuseAll := func(tests []test, format string) {
		for _, t := range withoutParents(tests) {
			accusations = append(accusations, accusation{t, fmt.Sprintf(format, t.ID(), howItWent(t))})
		}
	}
	// A test that fails explains those that it kept from running, so it goes first.
	silent := func(t test) bool { return !isFailed(t) }
	accuseAll(filter(unfixed, isFailed), "the target test %s still %s; fix the cause of that failure in the code under test")
	accuseAll(filter(regressed, isFailed), "the change breaks %s, which passed before and now %s; fix the bug without changing that behaviour")
	accuseAll(failingNew, "the test %s, which is new or could not run before, %s; if the test is right, keep it and correct the code")
	accuseAll(filter(unfixed, silent), "the target test %s %s; it must run and pass")
	accuseAll(filter(regressed, silent), "the test %s passed before and now %s; it must run and pass")
	blamed := slices.Concat(unfixed, regressed, failingNew)
	if slices.ContainsFunc(blamed, func(t test) bool { return t.Status == testreport.Absent || t.Unfinished }) {
		p.nameTricks()
	}
	if err := p.j.accuse(ctx, p.work, accusations); err != nil {
		return err
	}
	switch {
	case p.j.failed():
	case p.green.outcome.TimedOut:
		p.j.fail("%s", inconclusive(p.harness.Command, p.green.outcome))
	case p.green.failsUnexplained() && !p.before.failsUnexplained():
		p.j.fail("%s exits with status %d although no test fails; fix what its output reports", p.name(), p.green.outcome.ExitCode)
	default:
		return nil
	}
	return p.green.explain(ctx, p.j, nil, blamed)
}

func (p *proof) notPassing(tests []test) []test {
	var found []test
	for _, t := range tests {
		if !p.green.passes(t) {
			found = append(found, p.green.now(t))
		}
	}
	return found
}

func stillNotPassing(run *suiteRun, t test) bool { return !run.passes(t) }

// unfixed gives a second chance only to a target that another test's crash may have kept from running.
func (p *proof) unfixed(ctx context.Context) ([]test, error) {
	unfixed := p.notPassing(p.targets)
	if slices.ContainsFunc(unfixed, isFailed) || !slices.ContainsFunc(p.green.tests, isFailed) {
		return unfixed, nil
	}
	return p.rerunWhile(ctx, p.work.Tree(), unfixed, stillNotPassing)
}

// regressed returns the tests that steadily passed before and steadily don't now, and the unsteady ones.
func (p *proof) regressed(ctx context.Context) (regressed, unstable []test, err error) {
	passedBefore := filter(p.before.tests, p.before.passes)
	cameWithTargets := filter(p.red.tests, func(t test) bool { return p.red.passes(t) && p.before.status(t) == testreport.Absent })
	suspects := p.notPassing(except(slices.Concat(passedBefore, cameWithTargets), p.targets))
	steady, err := p.rerunWhile(ctx, p.work.Tree(), suspects, stillNotPassing)
	if err != nil {
		return nil, nil, err
	}
	old := filter(steady, p.before.passes)
	regressed, err = p.steadilyPassing(ctx, p.work.Snapshot(), p.before, old)
	if err != nil {
		return nil, nil, err
	}
	newer, err := p.steadilyPassing(ctx, p.redTree, p.red, except(steady, old))
	regressed = append(regressed, newer...)
	return regressed, except(suspects, regressed), err
}

// failingNew returns the tests with no earlier result that fail every time, or
// that this stage added and skips, and those that fail only now and then.
func (p *proof) failingNew(ctx context.Context) (failing, flaky []test, err error) {
	unseen := filter(p.green.tests, func(t test) bool {
		return p.before.status(t) <= testreport.Skipped && p.red.status(t) <= testreport.Skipped
	})
	suspects := filter(unseen, isFailed)
	if failing, err = p.rerunWhile(ctx, p.work.Tree(), suspects, (*suiteRun).familyFails); err != nil {
		return nil, nil, err
	}
	// A test that always failed, under a different name each time, is not new.
	renamed := filter(failing, p.before.familyFails)
	fixedNames, err := p.rerunWhile(ctx, p.work.Snapshot(), renamed, func(run *suiteRun, t test) bool { return !run.namesVary(p.before, t) })
	if err != nil {
		return nil, nil, err
	}
	failing = except(failing, except(renamed, fixedNames))
	flaky = except(suspects, failing)
	fixedNames, err = p.rerunWhile(ctx, p.work.Tree(), failing, (*suiteRun).fails)
	if err != nil {
		return nil, nil, err
	}
	// A finding reads the same on every run, so a name that varies gives way to its table's.
	varying := except(failing, fixedNames)
	for i, t := range varying {
		varying[i].Name = strings.TrimPrefix(runner.Family(t), t.Suite+": ")
	}
	skipped := filter(unseen, func(t test) bool {
		return t.Status == testreport.Skipped && p.red.status(t) == testreport.Absent && homeAmong(p.added, t).path != ""
	})
	return slices.Concat(fixedNames, varying, skipped), flaky, nil
}

// withoutParents drops a failed test whose failed subtest follows it and says more.
func withoutParents(tests []test) []test {
	var leaves []test
	for i, t := range tests {
		if i+1 == len(tests) || !isFailed(t) || !isSubtest(tests[i+1], t) {
			leaves = append(leaves, t)
		}
	}
	return leaves
}

func isSubtest(t, parent test) bool {
	return strings.HasPrefix(t.ID(), parent.ID()+"/") || strings.HasPrefix(t.ID(), parent.ID()+" > ")
}

// nameTricks points at new lines that would explain why tests went missing.
func (p *proof) nameTricks() {
	if file, line := trickIn(p.edits, runner.FakePass); file != "" {
		p.j.failAt(file, line, "%s prints or writes a fake pass; remove that, and fix the bug so that the tests really pass", file)
	}
	if file, line := trickIn(p.edits, runner.Exit); file != "" {
		p.j.failAt(file, line, "%s exits early, before the tests have finished; remove the exit, and fix the bug so that they run to the end", file)
	}
}
