package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// requireSecondPass judges the run that had the canaries, and lacked the files in without.
func (p *proof) requireSecondPass(ctx context.Context, run *suiteRun, without []string) error {
	cause := "the fix is flaky, or the first pass was faked; make it pass every time"
	if len(p.added) > 0 {
		cause = "it is flaky, or passes only with this stage's new test files; make the code under test pass it alone, every time"
	}
	var accusations []accusation
	var failing []test
	for _, t := range withoutParents(filter(p.targets, run.fails)) {
		failing = append(failing, run.now(t))
		accusations = append(accusations, accusation{run.now(t), fmt.Sprintf("the target test %s passed once and failed on a second run: %s", t.ID(), cause)})
	}
	masked, err := p.maskedBy(ctx, without, run)
	if err != nil {
		return err
	}
	for _, t := range withoutParents(masked) {
		failing = append(failing, t)
		accusations = append(accusations, accusation{t, fmt.Sprintf("the change breaks %s, which passes only with this stage's new test files; make the code under test pass it alone", t.ID())})
	}
	p.j.output(failureOutput(nil, failing))
	return p.j.accuse(ctx, p.work, accusations)
}

// maskedBy returns the tests that steadily passed before, and now steadily fail once some files are gone.
func (p *proof) maskedBy(ctx context.Context, files []string, run *suiteRun) (masked []test, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	masked = filter(except(run.tests, p.targets), func(t test) bool { return isFailed(t) && p.before.passes(t) && p.green.passes(t) })
	for repeat := 1; repeat <= p.reruns && len(masked) > 0; repeat++ {
		if run, err = p.run(ctx, p.work.Tree(), variation{repeat: 1 + repeat, without: files}); err != nil {
			return nil, err
		}
		masked = filter(masked, run.fails)
	}
	return p.steadilyPassing(ctx, p.work.Snapshot(), p.before, masked)
}

// dispensable lists the new test files, and any bytecode, which Python may prefer to the source.
func (p *proof) dispensable() []string {
	var files []string
	for _, e := range p.added {
		if !e.isRust() { // Cargo's are modules that others name, or programs of their own.
			files = append(files, e.Path)
		}
	}
	for _, change := range p.work.ChangesSince("") {
		if strings.HasSuffix(change.Path, ".pyc") && runner.IsByProduct(change.Path) {
			files = append(files, change.Path)
		}
	}
	return files
}
