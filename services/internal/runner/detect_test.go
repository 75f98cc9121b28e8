package runner_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
)

type files = map[string]string

func write(t *testing.T, all files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my project")
	for name, content := range all {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDetect(t *testing.T) {
	const npm = `{"scripts": {"test": "jest"}}`
	const built = `{"main": "dist/index.js", "scripts": {"build": "tsc"}}`
	for _, c := range []struct {
		project files
		want    string
	}{
		{files{"go.mod": "", "package.json": npm}, "go test -vet=off ./..."},
		{files{"go.work": "use (\n.\n./api\n../outside\n)"}, "go test -vet=off ./... ./api/..."},
		{files{"old.go": ""}, "GO111MODULE=off go test -vet=off ./..."},
		{files{"Cargo.toml": "[package]"}, "cargo test"},
		{files{"Cargo.toml": "[workspace]"}, "cargo test --workspace"},
		{files{"package.json": npm, "build.py": ""}, "npm test"},
		{files{"package.json": npm, "yarn.lock": ""}, "yarn test"},
		{files{"package.json": `{"workspaces": ["libs/*"]}`, "libs/a/package.json": npm}, "npm test --workspaces --if-present"},
		{files{"pnpm-workspace.yaml": "packages: [libs/*]", "libs/a/package.json": npm}, "pnpm -r test"},
		{files{"pnpm-workspace.yaml": "packages: [libs/*]", "package.json": npm, "libs/a/package.json": built}, "pnpm --filter ./libs/a run build && pnpm test"},
		{files{"package.json": `{"workspaces": ["libs/*"], "scripts": {"test": "turbo test"}}`, "libs/a/package.json": built}, "npm test"},
		{files{"tests/test_a.py": "", "package.json": npm}, "python3 -m pytest"},
		{files{"pyproject.toml": "", ".venv/bin/python": ""}, `PATH='DIR/.venv/bin':"$PATH" python -m pytest`},
		{files{"setup.py": "", "src/shop/a.py": ""}, `PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}" python3 -m pytest`},
		{files{"Makefile": "all:\ntest: all\n"}, "make test"},
	} {
		dir := write(t, c.project)
		if got, err := runner.Detect(dir); err != nil || got != strings.Replace(c.want, "DIR", dir, 1) {
			t.Errorf("%v gives %q, %v; want %q", c.project, got, err, c.want)
		}
	}
	placeholder := files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}
	if got, err := runner.Detect(write(t, placeholder)); err == nil {
		t.Errorf("npm's placeholder gives %q", got)
	}
}

func TestIsTestFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  "a_test.go a/testdata/x.json test_a.py tests/util.py src/a.test.tsx a.spec.js spec/a.js __snapshots__/a.snap src/tests.rs test.js",
		false: "a.go latest.js contest.py attest/a.go spec/schema.go lib/spec.js tests/__pycache__/a.pyc testing.go docs/testing.md",
	} {
		for path := range strings.FieldsSeq(paths) {
			if runner.IsTestFile(path) != want {
				t.Errorf("IsTestFile(%q) is %v", path, !want)
			}
		}
	}
}
