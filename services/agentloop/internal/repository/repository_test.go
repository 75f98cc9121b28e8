package repository_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/repository"
)

func TestInspect(t *testing.T) {
	const (
		installed = `echo node_modules > .gitignore; add package.json node_modules/a/x libs/a/package.json libs/a/node_modules/b/x`
		bare      = `echo '{"devDependencies": {}}' > package.json`
		python    = `printf '_version.py\n*.so\nbuild\n*.egg-info\n' > .gitignore; add .venv/pyvenv.cfg; echo '*' > .venv/.gitignore
			add src/a/__init__.py src/a/_version.py src/a/fast.abi3.so src/a.egg-info/PKG-INFO build/lib/x build/__editable__.a/x`
	)
	type given = eventsv1.Environment
	for name, c := range map[string]struct {
		script, commands string
		given            *given
		want             string
	}{
		"nothing":                {script: "add go.mod go.sum"},
		"installed packages":     {script: installed, want: "environment: share libs/a/node_modules, node_modules"},
		"in a repository":        {script: installed + "; git init -q; git add .", want: "environment: share libs/a/node_modules, node_modules"},
		"the user installs":      {script: installed, given: &given{Setup: "pnpm install --offline"}},
		"the user generates":     {script: installed, given: &given{Setup: "npm run gen", Cache: []string{"libs"}}, want: "environment: share node_modules"},
		"not installed":          {script: bare + "; add package-lock.json", commands: "npm test", want: "environment: setup npm ci --no-audit --no-fund"},
		"reached through make":   {script: bare + "; add pnpm-lock.yaml; echo 'test:; pnpm test' > Makefile", commands: "make test", want: "environment: setup pnpm install --frozen-lockfile"},
		"not installed or used":  {script: bare, commands: "go test"},
		"the user's setup wins":  {script: bare, commands: "npm test", given: &given{Setup: "./prepare"}},
		"python":                 {script: python, want: "environment: share .venv, build/__editable__.a, src/a.egg-info, src/a/_version.py, src/a/fast.abi3.so"},
		"a large virtualenv":     {script: "echo venv > .gitignore; add venv/pyvenv.cfg; dd of=venv/big bs=1048576 seek=600 count=0", want: "venv is too large"},
		"cargo":                  {script: "add Cargo.toml Cargo.lock", want: "environment: cache target"},
		"offline":                {script: "add Cargo.lock go.sum", given: &given{Offline: true}, want: "environment: setup go mod download && cargo fetch --locked"},
		"secrets are not shared": {script: "echo .env > .gitignore; add .env", want: "tasks do not see .env"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			script := exec.CommandContext(t.Context(), "sh", "-ec", `add() { for f; do mkdir -p "$(dirname "$f")"; touch "$f"; done; }`+"\n"+c.script)
			script.Dir = dir
			if output, err := script.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			found, err := repository.Inspect(t.Context(), repository.Project{Dir: dir, Given: c.given, Commands: c.commands, Getenv: func(string) string { return "" }})
			got, _, _ := strings.Cut(strings.Join(found.Lines(), "\n"), " to copy")
			if got, _, _ = strings.Cut(got, "; if tests"); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}
