package runner_test

import (
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

func TestChangedSetting(t *testing.T) {
	const npm = `{"scripts": {"test": "npm run unit", "unit": "sh x.sh", "lint": "eslint"}, "dependencies": {"a": "1"}}`
	for _, c := range []struct {
		file, before, after string
		changed             bool
	}{
		{"package.json", npm, strings.Replace(npm, `"1"`, `"2"`, 1), false},
		{"package.json", npm, strings.Replace(npm, "eslint", "biome", 1), false},
		{"package.json", npm, strings.Replace(npm, "x.sh", "y.sh", 1), true},
		{"package.json", npm, strings.Replace(npm, `"lint"`, `"preunit"`, 1), true},
		{"package.json", npm, strings.Replace(npm, "dependencies", "jest", 1), true},
		{"lib/package.json", "", `{"type": "module"}`, false},
		{"jest.config.ts", "", "x", true},
		{"vite.config.js", "{base: 1}", "{base: 2}", false},
		{"vite.config.js", "{base: 1}", "{test: {exclude: []}}", true},
		{"pyproject.toml", "[tool.pytest.ini_options]\na = 1\n", "[project]\ndependencies = ['b']\n[tool.pytest.ini_options]\na=1\n", false},
		{"pyproject.toml", "", "tool.pytest.addopts = ['-x']\n", true},
		{"setup.cfg", "[tool:pytest]\na = 1\n[metadata]\nv = 1", "[tool:pytest]\na = 1\n[metadata]\nv = 2", false},
		{"setup.cfg", "[tool:pytest]\na = 1\n", "[tool:pytest]\na = 2\n", true},
		{"pytest.py", "", "print('1 passed')", true},
		{"Cargo.toml", "[dependencies]\na = '1'\n", "[dependencies]\na = '2'\n", false},
		{"Cargo.toml", "", "[[test]]\nname = 'a'\nharness = false\n", true},
		{".cargo/config.toml", "", "x", true},
		{"go.mod", "module a\nrequire b v1.0.0\n", "module a\nrequire b v1.1.0\n", false},
		{"go.mod", "module a\n", "module a\nignore ./cart\n", true},
		{"testdata/go.mod", "", "module a\n", false},
		{"a_test.go", "package a\nfunc TestMain() {}\n", "package a\nfunc TestB() {}\nfunc TestMain() {}\n", false},
		{"a_test.go", "package a\nfunc TestMain() { run() }\n", "package a\nfunc TestMain() {}\n", true},
	} {
		if got := runner.ChangedSetting(c.file, c.before, c.after); (got != "") != c.changed || !runner.MayHoldSettings(c.file) && c.changed {
			t.Errorf("%s, from %q to %q, gives %q", c.file, c.before, c.after, got)
		}
	}
}

func TestCallsOf(t *testing.T) {
	project := files{
		"Makefile":     "include rules.mk\ntest:\n\t./ci/unit.sh\n\t./greet.sh\n\tgo run cmd/main.go\n",
		"ci/unit.sh":   "$(GO) test ./...\n",
		"greet.sh":     "echo hello\n",
		"cmd/main.go":  "// go test\n",
		"package.json": `{"scripts": {"test": "mocha --require ./hooks.js && node check.js", "start": "node app.js"}}`,
	}
	for _, c := range []struct{ command, calls, spares string }{
		{"make test", "Makefile GNUmakefile rules.mk ci/unit.sh", "greet.sh cmd/main.go"},
		{"make -C sub -f ci.mk", "sub/ci.mk", "Makefile"},
		{"cd sub && env A=1 timeout 5m ./run", "sub/run", "Makefile"},
		{`bash -e "run.sh" cart.sh`, "run.sh", "cart.sh"},
		{`sh -c 'make test'`, "Makefile", "run.sh"},
		{"npm test", "hooks.js check.js", "app.js"},
		{"python -m pytest -c ci.ini --doctest-modules cart.py", "ci.ini", "cart.py pytest"},
		{"cc cart.c check.c && ./a.out", "a.out", "cart.c"},
	} {
		calls := runner.CallsOf(c.command, func(file string) string { return project[file] })
		for want, names := range map[bool]string{true: c.calls, false: c.spares} {
			for file := range strings.FieldsSeq(names) {
				if calls.Has(file) != want {
					t.Errorf("%q: Has(%q) is %v", c.command, file, !want)
				}
			}
		}
	}
}
