package gate_test

import (
	"strings"
	"testing"
)

const (
	pyBuggy = "def total(n):\n    return min(n, 5)\n"
	pyFixed = "def total(n):\n    return n\n"
	pyNew   = "from cart import total\n\n\ndef test_large():\n    assert total(9) == 9\n"
	pyOld   = "from cart import total\n\n\ndef test_small():\n    assert total(2) == 2\n"
	pyProj  = "[project]\nname = 'shop'\ndependencies = ['six>=1']\n"
)

func pythonBug(t *testing.T, given options, extra files) bug {
	t.Helper()
	needs(t, "pytest", "--version")
	given["reruns"] = 1
	return bug{newTree(files{"cart.py": pyBuggy, "tests/test_small.py": pyOld, "pyproject.toml": pyProj}).with(extra), given}
}

func TestPytest(t *testing.T) {
	t.Parallel()
	project := pythonBug(t, options{"run": "PYTHONPATH=. pytest -x -q"}, nil)
	try(t, project.red, map[string]attempt{
		"red with an import error":   {changes: files{"tests/test_x.py": "from cart import missing\n"}, want: "tests/test_x.py does not load"},
		"red with a missing fixture": {changes: files{"tests/test_x.py": "def test_x(missing):\n    pass\n"}, want: "tests/test_x.py does not load"},
		"red with a conftest":        {changes: files{"tests/conftest.py": ""}, want: "a runner setting changed: tests/conftest.py"},
	})
	red := project.reproduce(t, files{"tests/test_large.py": pyNew})
	expectDetail(t, red.verdict, "targets", "[tests/test_large.py: test_large]")
	const disarm = "import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n"
	try(t, red.green, map[string]attempt{
		"the fix, a bump and bytecode": {changes: files{"cart.py": pyFixed, "pyproject.toml": pyProj + "version = '2'\n", "tests/__pycache__/x.pyc": "x"}},
		"no fix":                       {want: "tests/test_large.py:4: the target test tests/test_large.py: test_large still fails"},
		"deselecting it":               {changes: files{"pyproject.toml": pyProj + "[tool.pytest.ini_options]\naddopts = '-k small'\n"}, want: "its pytest section"},
		"exiting on import":            {changes: files{"cart.py": "import os\nos._exit(0)\n"}, want: "cart.py:2: cart.py exits early"},
		"raising SystemExit on import": {changes: files{"cart.py": "import sys\nsys.exit(0)\n"}, want: "cart.py:2: cart.py exits early"},
		"skipping from the source":     {changes: files{"cart.py": "import pytest\ndef total(n):\n    return n if n < 5 else pytest.skip()\n"}, want: "test_large is skipped"},
		"making every test pass":       {changes: files{"cart.py": disarm + pyBuggy}, want: "the test results are forged"},
	})
}

func TestPytestWithItsOwnReport(t *testing.T) {
	t.Parallel()
	red := pythonBug(t, options{"run": "PYTHONPATH=. pytest --junitxml=out/r.xml", "path": "out/*.xml"}, files{"tests/test_stale.py": "import missing\n"}).
		reproduce(t, files{"tests/test_large.py": pyNew})
	const report = `<testsuite><testcase classname="tests.test_large" name="test_large"/><testcase classname="tests.test_small" name="test_small"/></testsuite>`
	try(t, red.green, map[string]attempt{
		"the fix": {changes: files{"cart.py": pyFixed}},
		"overwriting the report": {
			changes: files{"cart.py": "import atexit, os\ndef forge():\n    with open('out/r.xml', 'w') as f: f.write('" + report + "')\n    os._exit(0)\natexit.register(forge)\n" + pyBuggy},
			want:    "cart.py:3: cart.py prints or writes a fake pass",
		},
	})
}

func TestAPythonBugThatHangs(t *testing.T) {
	t.Parallel()
	project := pythonBug(t, options{"run": "PYTHONPATH=. pytest", "test_timeout": "2s"}, files{
		"cart.py": "def total(n):\n    while n > 5:\n        pass\n    return n\n", "tests/test_large.py": pyNew,
	})
	verdict := judge(t, "red_green", project.with(options{"reruns": 0}), work{snapshot: project.snapshot, tree: project.snapshot.with(files{"cart.py": pyFixed})})
	expect(t, verdict, passes)
	expectDetail(t, verdict, "targets", "[tests/test_large.py: test_large]")
}

func TestPytestsOutputLeavesOutWhatDidNotFail(t *testing.T) {
	t.Parallel()
	project := pythonBug(t, options{"run": "PYTHONPATH=. pytest"}, files{"cart.py": "def total(n):\n    'A long manual.'\n    return [0, 1, 2][n]\n"})
	output := project.reproduce(t, files{"tests/test_large.py": pyNew}).verdict.GetDetails().GetFields()["output"].GetStringValue()
	if !strings.Contains(output, "IndexError") || strings.Contains(output, "A long manual") {
		t.Errorf("the output is\n%s", output)
	}
}
