package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/risk"
	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

// TestCommandInput names the input that red and red_green run when they have no `run`.
const TestCommandInput = "test_command"

type kind struct {
	// build reads every option that the kind has, whichever are given.
	build func(*options) Gate
	// comparesSuites says that the gate runs the project's tests on the snapshot too.
	comparesSuites bool
	// subjective says that the gate rests on somebody's opinion.
	subjective bool
	// readsBans says that the gate calls Work.Bans.
	readsBans bool
	// synopsis teaches a planner the gate: its options, and when it passes.
	synopsis string
}

var kinds = map[string]kind{
	"command": {build: newCommand, synopsis: "{run: SHELL LINE}. It exits 0, or with `expect: fail`, does not."},
	"file": {
		build:    newFile,
		synopsis: "{path: FILE}, with any of contains, not_contains, matches (RE2), min_words, max_words. The file is not empty and meets them.",
	},
	"test_report": {build: newTestReport, synopsis: "{run: SHELL LINE}. It prints JUnit XML, `go test -json` or TAP, in which a test ran and none failed."},
	"red": {
		build: newRed, comparesSuites: true,
		synopsis: "{tests_only: true}. The stage added a test that fails. Needs `workspace: project`, and a run or the input test_command.",
	},
	"red_green": {
		build: newRedGreen, comparesSuites: true,
		synopsis: "{tests_from: STAGE}. The tests that the earlier stage's red gate saw fail now pass, no other breaks, and none was edited.",
	},
	"lint_report": {build: newLintReport, synopsis: "{run: SHELL LINE}. It prints SARIF, in which no result is above max_level (warning)."},
	"json_schema": {build: newJSONSchema, synopsis: "{path: FILE, schema: {a JSON Schema}}. The file is JSON that conforms."},
	"assert":      {build: newAssert, synopsis: "{path: FILE, expr: CEL}. The expression is true, with the file's JSON as `data`."},
	"citations": {
		build: newCitations,
		synopsis: "{path: FILE, sources: FOLDER}. Each statement has a footnote, [^1]: FILE \"exact words\", whose words and figures are in that source. " +
			"The folder is an input or part of the project. With `claims: checkable`, only figures, attributions and superlatives need one.",
	},
	"specificity": {build: newSpecificity, synopsis: "{path: FILE, lead: FILE or TEXT}. Each sales message uses a fact about the lead, and has no placeholder or stock opener."},
	"spam":        {build: newSpam, synopsis: "{path: FILE}. Each email names its sender, postal address and opt-out, with an honest subject and no spammy wording."},
	"risk_matrix": {
		build: newRiskMatrix,
		synopsis: "{path: FILE, sources: FOLDER}. A table " + risk.Format + " rates each risk from 1 to 5 and cites it as citations wants. Each serious one has a section " +
			"`## R1: title` with lines `sales = $80 million [^1]`, `drop = 25% (assumed)`, `loss = sales * drop = $20 million`, unless `scenarios: false`.",
	},
	"source_ratings": {build: newSourceRatings, synopsis: "{path: FILE, sources: FOLDER}. A table | Source | Reliability | Why | rates every source high, medium or low."},
	"judge": {
		build: newJudge, subjective: true,
		synopsis: "{path: FILE, rubric: TEXT, min_score: 7}. A model scores the file out of 10. Only beside an objective gate.",
	},
	"readability": {build: newReadability, synopsis: "{path: FILE, max_grade: 9}, or min_grade. Its prose reads at that school grade, in English or Japanese."},
	"banned_phrases": {
		build: newBanned, readsBans: true,
		synopsis: "{path: FILE, cliches: true}, or phrases: [TEXT]. Its prose has none of them in any form, nor a phrase that a case bans.",
	},
	"brand_voice": {
		build:    newVoice,
		synopsis: "{path: FILE, guide: builtin}, or the path of a guide given as an input. Its prose scores 8.5 of 10 on terms, sentence length and voice.",
	},
	"approval": {build: newApproval, subjective: true, synopsis: "{}. A person approves, once the other gates have passed. Only where the goal asks for it."},
}

// Kinds returns the names of all gates, sorted.
func Kinds() []string {
	return slices.Sorted(maps.Keys(kinds))
}

// Synopses returns a line on each gate, for whoever drafts a pipeline.
func Synopses() []string {
	var lines []string
	for _, name := range Kinds() {
		lines = append(lines, name+": "+kinds[name].synopsis)
	}
	return lines
}

// Validate checks a gate whose templates are not rendered yet. It returns the
// first problem, an *OptionError.
func Validate(spec *eventsv1.Gate) error {
	_, err := build(spec, nil, false)
	return err
}

// New renders a gate's options and configures it. Its error is an *OptionError.
func New(spec *eventsv1.Gate, values render.Values) (Gate, error) {
	return build(spec, &values, false)
}

// NewAnywhere is New for a gate that a person runs by itself, whose paths may lie anywhere.
func NewAnywhere(spec *eventsv1.Gate, values render.Values) (Gate, error) {
	return build(spec, &values, true)
}

func build(spec *eventsv1.Gate, values *render.Values, anywhere bool) (Gate, error) {
	kind, known := kinds[spec.GetKind()]
	if !known {
		return nil, &OptionError{Problem: fmt.Sprintf("unknown gate %q; %s", spec.GetKind(), suggest(spec.GetKind(), "the gates are", Kinds()))}
	}
	options := &options{kind: spec.GetKind(), given: spec.GetOptions().GetFields(), values: values, anywhere: anywhere}
	gate := kind.build(options)
	if pool := options.name(poolOption, ""); pool != "" {
		if err := wellformed.CheckPool(pool); err != nil {
			options.refuse(poolOption, "%v", err)
		}
	}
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

// Any gate may name the pool that runs its tasks.
const poolOption = "pool"

// PoolOf returns the pool that the gate names, or "".
func PoolOf(spec *eventsv1.Gate) string {
	pool, _ := scalarText(spec.GetOptions().GetFields()[poolOption])
	return pool
}

// Objective reports whether the gate's verdict follows from the work alone.
func Objective(spec *eventsv1.Gate) bool {
	return !kinds[spec.GetKind()].subjective
}

// ReadsBans reports whether the gate needs the phrases that cases forbid.
func ReadsBans(spec *eventsv1.Gate) bool {
	return kinds[spec.GetKind()].readsBans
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
