package testreport_test

import (
	"fmt"
	"strings"
	"testing"
)

// goEvents writes events of package p, each given as "action|test|output".
func goEvents(events ...string) string {
	var text strings.Builder
	for _, event := range events {
		fields := append(strings.Split(event, "|"), "", "")
		fmt.Fprintf(&text, "{\"Action\":%q,\"Package\":\"p\",\"Test\":%q,\"Output\":%q}\n", fields[0], fields[1], fields[2])
	}
	return text.String()
}

const goBuildFailure = `{"ImportPath":"p [p.test]","Action":"build-output","Output":"a.go:1: undefined: x\n"}
{"ImportPath":"p [p.test]","Action":"build-fail"}
`

var goSamples = map[string]sample{
	"subtests and their parents": {
		"go: downloading x\n" + goEvents("run|TestA", "run|TestA/x", "output|TestA/x|    a_test.go:9: no\n", "fail|TestA/x", "fail|TestA", "run|TestB", "skip|TestB", "fail"),
		"fail p: TestA/x @a_test.go:9\nfail p: TestA\nskip p: TestB",
	},
	"a crash without a verdict": {goEvents("run|TestP", "pause|TestP", "run|TestA", "fail"), "fail p: TestA (unfinished)"},
	"a panic beside a parallel test": {
		goEvents("run|TestP", "run|TestA", "output|TestA|--- FAIL: TestA\n", "output|TestA|panic: x\n", "fail|TestA", "fail"), "fail p: TestA",
	},
	"an exit with status 0":        {goEvents("run|TestA", "pass"), "fail p: TestA (unfinished)"},
	"a benchmark":                  {goEvents("run|TestA", "pass|TestA", "run|BenchmarkA", "pass"), "pass p: TestA"},
	"a package with no tests":      {goEvents("start", "skip"), ""},
	"a failure after the tests":    {goEvents("run|TestA", "pass|TestA", "fail"), "pass p: TestA\nproblem p fails outside any test"},
	"a report that stops short":    {goEvents("start", "run|TestA", "pass|TestA"), "pass p: TestA\nproblem the report stops before p has ended"},
	"half a line":                  {goEvents("pass|TestA", "pass") + `{"Action":"fa`, "pass p: TestA\nproblem a line of the report is damaged or cut short"},
	"a failed build":               {goBuildFailure + `{"Action":"fail","Package":"p","FailedBuild":"p [p.test]"}`, "broken p does not build"},
	"a failed build, alone":        {goBuildFailure, "broken p [p.test] does not build"},
	"a failed build in an old Go":  {"FAIL\tq [build failed]\n" + goEvents("pass|TestA", "pass"), "pass p: TestA\nbroken q does not build"},
	"a warning from the toolchain": {`{"ImportPath":"p","Action":"build-output","Output":"warning\n"}` + "\n" + goEvents("pass|TestA", "pass"), "pass p: TestA"},
}

func TestGoJSON(t *testing.T) { expectAll(t, goSamples) }
