package gate

import (
	"context"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// targetsKey is where a verdict's details list the tests that show the bug.
const targetsKey = "targets"

// newlyFailing returns the tests that fail on the tree every time and do not
// fail on the snapshot, and those that turned out to be flaky.
func (s suite) newlyFailing(ctx context.Context, snapshot, tree Tree, before, after *suiteRun) (targets, flaky []test, err error) {
	candidates := filter(after.tests, func(t test) bool { return isFailed(t) && !before.fails(t) })
	steady, err := s.rerunWhile(ctx, tree, candidates, (*suiteRun).fails)
	if err != nil {
		return nil, nil, err
	}
	// One pass on the snapshot may have been luck.
	old := filter(steady, before.passes)
	sound, err := s.rerunWhile(ctx, snapshot, old, func(run *suiteRun, t test) bool { return !run.fails(t) })
	targets = except(steady, except(old, sound))
	return targets, except(candidates, targets), err
}

// recordedTargets returns the targets that a red verdict lists, if it lists
// them all and the run shows each of them failing.
func recordedTargets(verdicts []*eventsv1.Verdict, run *suiteRun) []test {
	for _, verdict := range verdicts {
		details := verdict.GetDetails().GetFields()
		if verdict.GetGate() != "red" || details[targetsKey+totalSuffix] != nil {
			continue
		}
		names := details[targetsKey].GetListValue().AsSlice()
		targets := filter(run.tests, func(t test) bool { return isFailed(t) && slices.Contains(names, any(shorten(t.ID(), maxName))) })
		if len(targets) == len(names) {
			return targets
		}
	}
	return nil
}

// steadilyPassing returns those of the tests that pass in every rerun of a tree, under names that do not vary.
func (s suite) steadilyPassing(ctx context.Context, tree Tree, first *suiteRun, tests []test) ([]test, error) {
	varies := map[string]bool{}
	return s.rerunWhile(ctx, tree, tests, func(run *suiteRun, t test) bool {
		if run.unusable != "" {
			return true // It says nothing about this test.
		}
		if t.Status != testreport.Absent {
			return run.passes(t) || run.status(t) == testreport.Absent && !run.familyFails(t)
		}
		family := runner.Family(t)
		if _, known := varies[family]; !known {
			varies[family] = first.namesVary(run, t)
		}
		return run.passes(t) && !varies[family]
	})
}

func except(tests, others []test) []test {
	ids := make(map[string]bool, len(others))
	for _, t := range others {
		ids[t.ID()] = true
	}
	return filter(tests, func(t test) bool { return !ids[t.ID()] })
}
