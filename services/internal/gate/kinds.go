package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

// TestCommandInput names the input that red and red_green run when they have no `run`.
const TestCommandInput = "test_command"

type kind struct {
	// build reads every option that the kind has, whichever are given.
	build func(*options) Gate
	// comparesSuites says that the gate runs the project's tests on the snapshot too.
	comparesSuites bool
}

var kinds = map[string]kind{
	"command":     {build: newCommand},
	"file":        {build: newFile},
	"test_report": {build: newTestReport},
	"red":         {build: newRed, comparesSuites: true},
	"red_green":   {build: newRedGreen, comparesSuites: true},
}

// Kinds returns the names of all gates, sorted.
func Kinds() []string {
	return slices.Sorted(maps.Keys(kinds))
}

// Validate checks a gate whose templates are not rendered yet. It returns the
// first problem, an *OptionError.
func Validate(spec *eventsv1.Gate) error {
	_, err := build(spec, nil)
	return err
}

// New renders a gate's options and configures it. Its error is an *OptionError.
func New(spec *eventsv1.Gate, values render.Values) (Gate, error) {
	return build(spec, &values)
}

func build(spec *eventsv1.Gate, values *render.Values) (Gate, error) {
	kind, known := kinds[spec.GetKind()]
	if !known {
		return nil, &OptionError{Problem: fmt.Sprintf("unknown gate %q; %s", spec.GetKind(), suggest(spec.GetKind(), "the gates are", Kinds()))}
	}
	options := &options{kind: spec.GetKind(), given: spec.GetOptions().GetFields(), values: values}
	gate := kind.build(options)
	if err := options.firstProblem(); err != nil {
		return nil, err
	}
	return gate, nil
}

func suggest(name, intro string, valid []string) string {
	list := intro + " " + strings.Join(valid, ", ")
	distance := func(to string) int { return levenshtein.Distance(strings.ToLower(name), to, nil) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(nearest)/3) {
		return list
	}
	return fmt.Sprintf("did you mean %q? (%s)", nearest, list)
}

// TestsFrom returns the stage whose tests the gate holds the work to, or "".
func TestsFrom(spec *eventsv1.Gate) string {
	stage, _ := scalarText(spec.GetOptions().GetFields()["tests_from"])
	return stage
}

// NeedsProject reports whether the gate works only with `workspace: project`.
func NeedsProject(spec *eventsv1.Gate) bool {
	return kinds[spec.GetKind()].comparesSuites
}

// NeedsTestCommand reports whether the gate takes its command from TestCommandInput.
func NeedsTestCommand(spec *eventsv1.Gate) bool {
	return NeedsProject(spec) && !isSet(spec.GetOptions().GetFields()["run"])
}

// DetectTestCommand returns the command that runs the tests of the project in dir.
func DetectTestCommand(dir string) (string, error) {
	command, err := runner.Detect(dir)
	if err != nil {
		return "", fmt.Errorf("%w; pass --input %s='COMMAND'", err, TestCommandInput)
	}
	return command, nil
}

// IsTestFile reports whether a workspace path is, by convention, a test or a test's fixture.
func IsTestFile(path string) bool {
	return runner.IsTestFile(path)
}
