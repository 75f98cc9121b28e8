package gate_test

import "testing"

func TestCommand(t *testing.T) {
	try(t, judgeAlone("command"), map[string]attempt{
		"success":                 {files{"a": "x"}, options{"run": "test -s a"}, passes},
		"failure":                 {nil, options{"run": "exit 3"}, "exited with status 3"},
		"an expected failure":     {nil, options{"run": false, "expect": "fail"}, passes},
		"an unexpected success":   {nil, options{"run": true, "expect": "fail"}, "is expected to fail"},
		"a missing program":       {nil, options{"run": "no-such-program", "expect": "fail"}, "127"},
		"a file that cannot run":  {files{"a": "x"}, options{"run": "./a", "expect": "fail"}, "126"},
		"a time-out is no result": {nil, options{"run": "sleep 600", "expect": "fail", "timeout": "50ms"}, "timed out"},
	})
}

func TestCommandKeepsBothEndsOfALongOutput(t *testing.T) {
	verdict := judgeAlone("command")(t, nil, options{"run": `printf 'first\377\n'; seq 100000; echo last; exit 1`})
	expectDetail(t, verdict, "output", "first")
	expectDetail(t, verdict, "output", "last")
	if size := len(verdict.GetDetails().GetFields()["output"].GetStringValue()); size > 4<<10 {
		t.Errorf("the output has %d bytes", size)
	}
}
