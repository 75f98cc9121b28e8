package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

type redGreenGate struct {
	suite
	testsFrom string
	addTests  bool
}

func newRedGreen(o *options) Gate {
	return redGreenGate{suite: newSuite(o), testsFrom: o.stage("tests_from"), addTests: o.flag("add_tests")}
}

func (g redGreenGate) Criterion() string {
	criterion := "under " + g.name() + ", the failing tests of " + cmp.Or(g.testsFrom, "the project") +
		" pass, every test that passed still passes, and no test or runner setting changes"
	if g.addTests {
		criterion += "; new test files are allowed, and must pass"
	}
	return criterion
}

// proof is one judging of red_green.
type proof struct {
	redGreenGate
	j    *judgement
	work Work
	// redTree is where the targets fail: the tree of tests_from, or the snapshot.
	redTree Tree
	// before and red are the runs on the snapshot and on redTree, and green the one on the work.
	before, red, green *suiteRun
	targets            []test
	// edits are the changes since redTree, and added the new test files among them.
	edits, added []edit
}

func (g redGreenGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	p := &proof{redGreenGate: g, j: newJudgement("red_green"), work: work}
	// Each step means something only if those before it found nothing.
	steps := []func(context.Context) error{p.findTargets, p.refuseTampering, p.runGreen, p.requirePasses, p.exposeForgery}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
		if p.j.failed() {
			break
		}
	}
	return p.j.verdict(), nil
}

func (p *proof) findTargets(ctx context.Context) (err error) {
	if p.before, err = p.run(ctx, p.work.Snapshot(), variation{}); err != nil {
		return err
	}
	if refuseBaseline(p.j, p.before) {
		return p.before.explain(ctx, p.j, nil, nil)
	}
	if p.testsFrom == "" {
		p.redTree, p.red = p.work.Snapshot(), p.before
		p.targets, err = p.rerunWhile(ctx, p.redTree, filter(p.red.tests, isFailed), (*suiteRun).fails)
	} else {
		err = p.takeTargets(ctx)
	}
	if err != nil || p.j.failed() {
		return err
	}
	p.j.names(targetsKey, idsOf(p.targets))
	p.j.names("already_failing", idsOf(except(filter(p.before.tests, isFailed), p.targets)))
	switch {
	case len(p.targets) > 0:
		return nil
	case p.red.unusable != "":
		p.j.fail("before the fix, %s", p.red.unusable)
	case p.testsFrom == "":
		p.j.fail("no test fails every time on the project as it was, so there is no red to turn green; add a stage with a red gate, and name it in tests_from")
	default:
		p.j.fail("stage %s made no test of %s fail, so there is no red to turn green; give that stage a red gate with the same command", p.testsFrom, p.name())
	}
	return p.red.explain(ctx, p.j, p.red.problems, nil)
}

func (p *proof) takeTargets(ctx context.Context) (err error) {
	tree, verdicts, needed := p.work.Earlier(p.testsFrom)
	if !needed {
		p.j.fail("tests_from names %s, which is no stage that this one needs; add it to needs", p.testsFrom)
		return nil
	}
	p.redTree = tree
	if p.red, err = p.run(ctx, tree, variation{}); err != nil {
		return err
	}
	if p.targets = recordedTargets(verdicts, p.red); len(p.targets) == 0 {
		p.targets, _, err = p.newlyFailing(ctx, p.work.Snapshot(), tree, p.before, p.red)
	}
	return err
}

func (p *proof) refuseTampering(ctx context.Context) (err error) {
	if p.edits, err = editsSince(ctx, p.work, p.testsFrom); err != nil {
		return err
	}
	others, err := p.refuseSettings(ctx, p.j, p.work, p.edits, func(edit) bool { return false })
	p.added = refuseTestEdits(p.j, others, testFilesOf(p.before, p.red), p.addTests)
	return err
}

func (p *proof) runGreen(ctx context.Context) (err error) {
	if p.green, err = p.run(ctx, p.work.Tree(), variation{}); err != nil {
		return err
	}
	// A suite that stops at a failing test is explained by that test.
	problems := filter(p.green.problemsSince(p.before), func(problem testreport.Problem) bool {
		return problem.Broken || !slices.ContainsFunc(p.green.tests, func(t test) bool { return isFailed(t) && t.Suite == problem.Suite })
	})
	if p.green.unusable == "" && len(problems) == 0 {
		return nil
	}
	explained := inconclusive(p.harness.Command, p.green.outcome) != "" || len(problems) > 0 && !strings.Contains(problems[0].Output, "exit")
	if p.green.outcome.ExitCode == 0 || !explained {
		p.nameTricks()
	}
	for _, problem := range problems {
		p.j.fail("%s; fix that, so that every test runs", problem.Message)
	}
	if p.green.unusable != "" {
		p.j.fail("%s", p.green.unusable)
	}
	return p.green.explain(ctx, p.j, problems, filter(p.green.tests, isFailed))
}
