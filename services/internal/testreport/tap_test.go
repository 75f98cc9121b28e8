package testreport_test

import "testing"

var tapSamples = map[string]sample{
	"directives and unnamed tests": {
		"1..5\nok\nnot ok 2 later # TODO soon\nok 3 - # skip no disk\nok 4 - a \\# skip b\nnot ok 5 - bad\n# why\n",
		"pass test 1\nskip later\nskip test 3\npass a # skip b\nfail bad",
	},
	"test points inside diagnostics": {
		"TAP version 13\nnot ok 1 - a\n  ---\n  location: 'a.js:4:1'\n  out: |\n    ok 7\n\n    1..9\n  ...\n1..1\n", "fail a @a.js:4",
	},
	"subtests, and a suite that is no test": {
		"TAP version 14\n# Subtest: s\n    # Subtest: p\n        ok 1 - c\n        1..1\n    ok 1 - p\n    1..1\nok 1 - s\n  ---\n  type: 'suite'\n  ...\n1..1\n",
		"pass s > p > c\npass s > p",
	},
	"subtests in braces": {
		"TAP version 13\n1..1\nnot ok 1 - a.test.js # time=3ms {\n    1..2\n    ok 1 - x # time=1ms\n    not ok 2 - y\n}\n", "pass a.test.js > x\nfail a.test.js > y",
	},
	"a file that does not load": {"not ok 1 - a.test.js\n  ---\n  exitCode: 1\n  ...\n1..1\n", "fail a.test.js (broken)"},
	"two documents":             {"1..1\nok 1 a\n1..1\nok 1 b\n", "pass a\npass b"},
	"everything skipped":        {"1..0 # SKIP no network\n", ""},
	"a bail-out":                {"1..2\nok 1 a\nBail out! no database\nok 2 b\n", "pass a\nproblem the tests bailed out"},
	"a repeated number":         {"1..2\nok 1 a\nok 1 a\n", "pass a\npass a\nproblem the TAP plan promises 2 tests, but 1 were reported"},
	"an unmet inner plan":       {"    1..2\n    ok 1 c\nok 1 p\n1..1\n", "pass p > c\npass p\nproblem the TAP plan promises 2 tests, but 1 were reported"},
	"no plan":                   {"ok 1 a\n", "pass a\nproblem the TAP has no plan (1..N), so it may be cut short"},
}

func TestTAP(t *testing.T) { expectAll(t, tapSamples) }
