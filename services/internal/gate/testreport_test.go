package gate_test

import "testing"

func TestTestReport(t *testing.T) {
	const (
		green = `<testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>`
		red   = `<testsuite><testcase classname="c" name="a" file="c.py" line="7"><failure>boom</failure></testcase></testsuite>`
	)
	try(t, judgeAlone("test_report"), map[string]attempt{
		"a handed-on report":       {files{"r[1].xml": green}, options{"path": "r[1].xml"}, passes},
		"a failure among several":  {files{"out/a.xml": green, "out/b/c.xml": red}, options{"path": "out/**/*.xml"}, "c.py:7: the test c: a fails"},
		"one unreadable among two": {files{"a.xml": green, "b.xml": green[:30]}, options{"path": "*.xml"}, "b.xml is no test report"},
		"no report":                {nil, options{"path": "r.xml"}, "no report matches r.xml"},
		"a stale report":           {files{"r.xml": green}, options{"run": "true", "path": "r.xml"}, "no report matches r.xml"},
		"standard output":          {nil, options{"run": `printf '> banner\n1..1\nok 1\n'`}, passes},
		"plain output":             {nil, options{"run": `printf 'ok  \tshop\t0.1s\n'`}, "add a flag such as -json"},
		"only skipped tests":       {nil, options{"run": `printf '1..1\nok 1 # SKIP\n'`}, "no test ran (1 skipped)"},
		"an unmet plan":            {nil, options{"run": `printf '1..2\nok 1\n'`}, "promises 2 tests, but 1"},
		"green with a bad exit":    {nil, options{"run": `printf '1..1\nok 1\n'; exit 2`}, "exited with status 2"},
		"green but timed out":      {nil, options{"run": `printf '1..1\nok 1\n'; sleep 600`, "timeout": "50ms"}, "timed out"},
	})
	verdict := judgeAlone("test_report")(t, files{"a.xml": green, "b.xml": red}, options{"path": "*.xml"})
	for key, want := range map[string]string{"passed": "1", "failed": "1", "skipped": "1", "output": "boom"} {
		expectDetail(t, verdict, key, want)
	}
}
