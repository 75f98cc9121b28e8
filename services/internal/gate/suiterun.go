package gate

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

type test = testreport.Test

// suiteRun is one run of the tests, free of the paths of the workspace that it ran in.
type suiteRun struct {
	outcome Outcome
	// tests are sorted by ID, one to an ID.
	tests    []test
	byID     map[string]test
	families map[string][]test
	problems []testreport.Problem
	endings  map[string]testreport.Ending
	// adapted says that the harness made the report, and so kept the runner from failing fast.
	adapted bool
	// unusable says why the run proves nothing, or is empty.
	unusable string
	relative *strings.Replacer
}

var notInImportPath = regexp.MustCompile("[][\\s!\"#$%&'()*,:;<=>?\\\\^{|}`]")

func newSuiteRun(report testreport.Report, outcome Outcome, roots string) *suiteRun {
	var pairs []string
	for root := range strings.SplitSeq(roots, "\n") {
		if len(root) > len("/") {
			// Outside a module, Go makes an import path of the folder.
			pairs = append(pairs, "_"+notInImportPath.ReplaceAllString(root, "_"), ".")
			pairs = append(pairs, "file://"+root+"/", "", root+"/", "", root, ".")
		}
	}
	r := &suiteRun{
		outcome: outcome, relative: strings.NewReplacer(pairs...),
		byID: map[string]test{}, families: map[string][]test{}, endings: map[string]testreport.Ending{},
	}
	clean := r.relative.Replace
	for _, t := range report.Tests {
		t.Suite, t.Name, t.File, t.Output = clean(t.Suite), clean(t.Name), clean(t.File), clean(t.Output)
		if t.Broken {
			r.problems = append(r.problems, testreport.Problem{Suite: t.ID(), Message: t.ID() + " does not build or load", Broken: true, Output: t.Output})
		} else if t.Status > r.byID[t.ID()].Status {
			r.byID[t.ID()] = t
		}
	}
	for _, id := range slices.Sorted(maps.Keys(r.byID)) {
		t := r.byID[id]
		family := runner.Family(t)
		r.tests, r.families[family] = append(r.tests, t), append(r.families[family], t)
	}
	for _, p := range report.Problems {
		p.Suite, p.Message, p.Output = clean(p.Suite), clean(p.Message), clean(p.Output)
		r.problems = append(r.problems, p)
	}
	slices.SortStableFunc(r.problems, func(a, b testreport.Problem) int { return cmp.Compare(a.Suite, b.Suite) })
	for suite, ending := range report.Endings {
		r.endings[clean(suite)] = ending
	}
	return r
}

// now returns a test of another run as it went in this one.
func (r *suiteRun) now(t test) test {
	if current, ran := r.byID[t.ID()]; ran {
		return current
	}
	return test{Suite: t.Suite, Name: t.Name, File: t.File, Line: t.Line, Declared: t.Declared}
}

func (r *suiteRun) status(t test) testreport.Status {
	return r.byID[t.ID()].Status
}

func (r *suiteRun) passes(t test) bool { return r.status(t) == testreport.Passed }

func (r *suiteRun) fails(t test) bool { return r.status(t) == testreport.Failed }

// familyFails reports whether the test fails or, if it is not there, another row of its table.
func (r *suiteRun) familyFails(t test) bool {
	if r.status(t) != testreport.Absent {
		return r.fails(t)
	}
	return slices.ContainsFunc(r.families[runner.Family(t)], isFailed)
}

// namesVary reports whether two runs of one tree name the rows of a test's table differently.
func (r *suiteRun) namesVary(other *suiteRun, t test) bool {
	family := runner.Family(t)
	return !slices.EqualFunc(r.families[family], other.families[family], func(a, b test) bool { return a.Name == b.Name })
}

func (r *suiteRun) namesHang() bool {
	return slices.ContainsFunc(r.tests, func(t test) bool { return t.Unfinished })
}

// problemsSince returns the problems that another run did not have.
func (r *suiteRun) problemsSince(before *suiteRun) []testreport.Problem {
	return filter(r.problems, func(p testreport.Problem) bool {
		return !slices.ContainsFunc(before.problems, func(old testreport.Problem) bool { return old.Message == p.Message })
	})
}

// failsUnexplained reports whether the command failed for a reason that its report does not give.
func (r *suiteRun) failsUnexplained() bool {
	return r.outcome.ExitCode != 0 && len(r.problems) == 0 && !slices.ContainsFunc(r.tests, isFailed)
}

// explain puts the output of problems and tests in the details, or else the command's.
func (r *suiteRun) explain(ctx context.Context, j *judgement, problems []testreport.Problem, tests []test) error {
	output := failureOutput(problems, tests)
	if output == "" {
		log, err := logExcerpt(ctx, r.outcome.Log)
		if err != nil {
			return err
		}
		output = r.relative.Replace(log)
	}
	j.output(output)
	return nil
}

// leftOut reports whether a test that did not run was left out on purpose, and
// not kept from running by another's failure. skipAdded is evidence that it was.
func (r *suiteRun) leftOut(t test, skipAdded bool) bool {
	ending := r.endings[t.Suite]
	switch {
	case ending == testreport.Stopped, r.outcome.TimedOut:
		return false
	case t.Status == testreport.Skipped:
		return r.adapted || skipAdded
	case r.parentFails(t):
		return false
	default:
		return r.adapted && ending == testreport.Finished || skipAdded
	}
}

func (r *suiteRun) parentFails(t test) bool {
	for end, c := range t.Name {
		if (c == '/' || c == '>') && r.fails(test{Suite: t.Suite, Name: strings.TrimSpace(t.Name[:end])}) {
			return true
		}
	}
	return false
}
