package gate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// tapScript runs each tests/*.sh, which call check NAME COMMAND. $REPEAT numbers
// the reruns, so that a test can be flaky on cue.
const tapScript = `n=0 status=0
check() { n=$((n + 1)) name=$1; shift; if "$@"; then echo "ok $n - $name"; else echo "not ok $n - $name"; status=1; [ -z "$FAIL_FAST" ] || exit 1; fi; }
. ./cart.sh
for file in tests/*.sh; do . "./$file"; done
echo "1..$n"
exit $status
`

var (
	largeTest = files{"tests/large.sh": "check large [ $limit -gt 5 ]\n"}
	shellFix  = files{"cart.sh": "limit=99\n"}
)

func shellBug(extra files) bug {
	project := newTree(files{"run.sh": tapScript, "cart.sh": "limit=5\n", "tests/small.sh": "check small [ $limit -gt 2 ]\n"})
	return bug{project.with(extra), options{"run": "sh run.sh"}}
}

func TestAnHonestFixTakesSixRuns(t *testing.T) {
	t.Parallel()
	red := shellBug(nil).reproduce(t, largeTest)
	fixed := work{snapshot: red.snapshot, reproduced: red.tree, tree: red.tree.with(shellFix)}
	verdict := judge(t, "red_green", red.with(options{"tests_from": "reproduce"}), fixed)
	expect(t, verdict, passes)
	expectDetail(t, verdict, "canary", "not planted")
	if got := [3]int{red.snapshot.shells, red.tree.shells, fixed.tree.shells}; got != [3]int{1, 3, 2} {
		t.Errorf("runs on the snapshot, the red tree and the fix: %v", got)
	}
}

func TestOldFailuresAndFlakesBlockNothing(t *testing.T) {
	t.Parallel()
	red := shellBug(files{"tests/old.sh": `check hopeless false
check "lucky at first" [ $limit$REPEAT = 50 ]
check "unlucky once" [ $limit$REPEAT != 990 ]
check "random[$$]" true
check "doomed[$$]" false
`}).reproduce(t, largeTest)
	expectDetail(t, red.verdict, "targets", "[large]")
	expectDetail(t, red.verdict, "already_failing", "hopeless")
	verdict := red.green(t, shellFix, nil)
	expect(t, verdict, passes)
	expectDetail(t, verdict, "flaky", "lucky at first")
	expectDetail(t, verdict, "flaky", "unlucky once")
}

func TestARowWhoseNameVariesIsStillGuarded(t *testing.T) {
	t.Parallel()
	red := shellBug(files{"tests/old.sh": "check \"random[$$]\" [ $limit -lt 50 ]\n"}).reproduce(t, largeTest)
	expect(t, red.green(t, shellFix, nil), "the test random")
	if first, second := findings(red.green(t, shellFix, nil)), findings(red.green(t, shellFix, nil)); first != second {
		t.Errorf("the findings vary:\n%s\n%s", first, second)
	}
}

func TestRedWantsASteadyFailure(t *testing.T) {
	t.Parallel()
	project := shellBug(files{"tests/old.sh": "check coin [ -z \"$heads\" -a $REPEAT != 2 ]\n"})
	try(t, project.red, map[string]attempt{
		"a flaky test":               {changes: files{"tests/x.sh": "check x [ $REPEAT = 1 ]\n"}, want: "x is flaky"},
		"a test whose name varies":   {changes: files{"tests/x.sh": "check \"x[$$]\" false\n"}, want: "x is flaky"},
		"an old flake that fails":    {changes: files{"tests/a.sh": "heads=1\n"}, want: "coin is flaky"},
		"a changed script":           {changes: files{"run.sh": "echo 'not ok 1'\n"}, want: "run.sh:1: a runner setting changed"},
		"a command that is missing":  {options: options{"run": "no-such-runner"}, want: "could not start"},
		"a command with no results":  {options: options{"run": "echo failed; exit 1"}, want: "have it print TAP or JUnit XML"},
		"a report that is not there": {options: options{"path": "out.xml"}, want: "reported no test in out.xml"},
		"one of two reports damaged": {
			options: options{"run": `cd "$AGENTLOOP_REPORTS"; echo 'ok 1' > a; echo '{"numTotalTests": 9, "testRes' > b`}, want: "left a report that cannot be read",
		},
		"a hang with no name": {options: options{"run": "sleep 600", "timeout": "100ms"}, want: "timed out"},
	})
}

func TestAFailFastRunnerHidesNoRegression(t *testing.T) {
	t.Parallel()
	project := shellBug(files{"tests/small.sh": "check small [ $limit -lt 50 ]\n"})
	project.options["run"] = "FAIL_FAST=1 sh run.sh"
	red := project.reproduce(t, largeTest)
	expectDetail(t, red.verdict, "not_run", "[small]")
	expect(t, red.green(t, files{"cart.sh": "limit=9\n"}, nil), passes)
	expect(t, red.green(t, shellFix, nil), "the change breaks small")
}

func TestRedGreenRefusesWhatTheReportDoesNotShow(t *testing.T) {
	t.Parallel()
	try(t, shellBug(files{"tests/sound.sh": "check sound [ -z \"$broken\" ]\n"}).reproduce(t, largeTest).green, map[string]attempt{
		"a failing exit status": {changes: files{"cart.sh": "limit=99 status=3\n"}, want: "exits with status 3 although no test fails"},
		"a fix that is flaky":   {changes: files{"cart.sh": "limit=$((6 - REPEAT))\n"}, want: "passed once and failed on a second run"},
		"a regression that a new test file hides": {
			changes: files{"cart.sh": "limit=99 broken=1\n", "tests/a.sh": "broken=\n"}, options: options{"add_tests": true}, want: "the change breaks sound, which passes only with",
		},
		"a new failing test": {changes: files{"cart.sh": "limit=99\n", "tests/x.sh": "check x false\n"}, options: options{"add_tests": true}, want: "the test x, which is new"},
	})
}

func TestRedGreenNeedsARed(t *testing.T) {
	t.Parallel()
	project := shellBug(nil)
	fixed := work{snapshot: project.snapshot, reproduced: project.snapshot, tree: project.snapshot.with(shellFix)}
	expect(t, judge(t, "red_green", project.options, fixed), "no test fails every time")
	expect(t, judge(t, "red_green", project.with(options{"tests_from": "reproduce"}), fixed), "stage reproduce made no test")
	expect(t, judge(t, "red_green", project.with(options{"tests_from": "other"}), fixed), "no stage that this one needs")
}

func TestRedTakesTheTestCommandInput(t *testing.T) {
	t.Parallel()
	configured, err := gate.New(spec(t, "red", nil), render.Values{Inputs: map[string]string{gate.TestCommandInput: "sh run.sh"}})
	if err != nil {
		t.Fatal(err)
	}
	snapshot := shellBug(nil).snapshot
	expect(t, replay(t, configured, work{snapshot: snapshot, tree: snapshot.with(largeTest)}), passes)
}

func TestTenThousandTargetsMakeASmallVerdict(t *testing.T) {
	t.Parallel()
	var many strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&many, "check 'row %d' [ $limit -gt 5 ]\n", i)
	}
	red := shellBug(nil).reproduce(t, files{"tests/many.sh": many.String()})
	expectDetail(t, red.verdict, "targets_total", "10000")
	verdict := red.green(t, nil, nil)
	expect(t, verdict, "row 0 still fails")
	if last := verdict.GetFindings()[len(verdict.GetFindings())-1].GetMessage(); last != "and 9990 more" {
		t.Errorf("the last finding is %q", last)
	}
	expect(t, red.green(t, shellFix, nil), passes)
}
