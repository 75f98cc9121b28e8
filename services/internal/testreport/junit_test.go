package testreport_test

import "testing"

var junitSamples = map[string]sample{
	"nested suites with wrong totals, amid other output": {
		`> banner
<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites tests="99"><testsuite name="outer" file="a.php"><testsuite name="inner">
  <testcase name="caf` + "\xe9" + `"/>
  <testcase classname="C" name="bad" line="3"><error message="x">&#x1B;[31m` + "\x07" + `</error></testcase>
</testsuite></testsuite></testsuites>
make: *** Error 1 <`,
		"pass inner: caf?\nfail C: bad @a.php:3",
	},
	"statuses in attributes, retries and to-dos": {
		`<testsuite><testcase name="a" status="notrun"/><testcase name="b" status="fail"/><testcase name="c"><flakyFailure/></testcase>
<testcase name="d"><skipped type="todo"/><failure/></testcase><testcase name="e"><skipped/><error/></testcase></testsuite>`,
		"skip a\nfail b\npass c\nskip d\nfail e",
	},
	"two documents": {`<testsuite><testcase name="a"/></testsuite><testsuite><testcase name="b"/></testsuite>`, "pass a\npass b"},
	"an error that only the totals show": {
		`<testsuites errors="1"><testsuite name="s" errors="1"><testcase name="a"/></testsuite></testsuites>`,
		"pass s: a\nproblem s reports an error outside its tests",
	},
	"an error element in a suite": {`<testsuite name="s"><error message="setup"/></testsuite>`, "problem s reports an error outside its tests"},
	"a collection error": {
		`<testsuite name="pytest"><testcase classname="" name="tests.test_a"><error message="collection failure">ImportError</error></testcase></testsuite>`,
		"fail pytest: tests.test_a (broken)",
	},
}

func TestJUnit(t *testing.T) { expectAll(t, junitSamples) }
