//go:build repositories

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestToolchainsWorkUnderTheSandbox(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		// The user installs one dependency, which build needs. Add fetches another.
		install, build, add string
	}{
		"go": {
			map[string]string{"go.mod": "module calc\n\ngo 1.22\n", "calc.go": "package calc\n\nimport _ \"github.com/google/uuid\"\n"},
			"go get github.com/google/uuid@v1.6.0", "go build .", "go get github.com/google/go-cmp@v0.6.0",
		},
		"cargo": {
			map[string]string{"Cargo.toml": "[package]\nname = 'calc'\nedition = '2021'\nversion = '0.1.0'\n", "src/lib.rs": "pub use itoa;\n"},
			"cargo add -q itoa@=1.0.11; cargo fetch -q", "cargo check", "cargo add cfg-if@=1.0.0 && cargo fetch",
		},
		"npm": {
			map[string]string{"package.json": "{}", ".gitignore": "node_modules\n"},
			"npm install --silent is-number@7.0.0", `node -e 'require("is-number")'`, "npm install is-odd@3.0.1",
		},
		"pip": {
			map[string]string{"calc.py": "import os, six\nassert six.__file__.startswith(os.getcwd())\n", ".gitignore": ".venv\n"},
			makeVenv + " .venv; .venv/bin/python -m pip install -qI six==1.16.0", ".venv/bin/python calc.py", ".venv/bin/python -m pip install -I iniconfig==2.0.0",
		},
	} {
		inEachBackend(t, name, func(t *testing.T, choice string) {
			t.Helper()
			work := t.TempDir()
			// Go's modules are read-only.
			t.Cleanup(func() { _ = exec.CommandContext(context.WithoutCancel(t.Context()), "chmod", "-R", "u+w", work).Run() })
			p := newProject(t, c.files)
			p.env = append(p.env, choice, "AGENTLOOP_WORK_DIR="+work)
			p.sh(c.install)
			// With a setup line that fetches nothing, only the user's copy can serve.
			for _, run := range [][2]string{{"{network: false, setup: 'true'}", c.build}, {"{}", c.add}} {
				p.write("p.yaml", fmt.Sprintf("workspace: project\nmax_retries: 0\nenvironment: %s\nagents: {default: {command: %q}}\n"+
					"stages: [{id: a, role: Doer, gates: [command: {run: %q}]}]\n", run[0], run[1], c.build))
				p.run(0, "run", "p.yaml")
			}
		})
	}
}

// startPostgres returns the URL of a new server on localhost.
func startPostgres(p *project) string {
	p.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		resolved, _ := filepath.EvalSymlinks(onPath)
		found = append(found, resolved)
	}
	if len(found) == 0 {
		p.Fatal("initdb is missing; install PostgreSQL")
	}
	data, err := os.MkdirTemp("", "postgres-") // Another user must reach it.
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = os.RemoveAll(data) })
	listener, err := new(net.ListenConfig).Listen(p.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		p.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	_ = listener.Close()

	server := exec.CommandContext(p.Context(), "sh", "-ec", `"$0/initdb" -N -A trust -U tester . >/dev/null; exec "$0/postgres" -D . -F -k '' -h 127.0.0.1 -p $1`,
		filepath.Dir(found[0]), port)
	server.Dir, server.Cancel = data, func() error { return server.Process.Signal(syscall.SIGQUIT) }
	if os.Geteuid() == 0 { // PostgreSQL refuses root.
		const nobody = 65534
		server.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		_ = os.Chown(data, nobody, nobody)
	}
	if err := server.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = server.Wait() })
	url := "postgresql://tester@127.0.0.1:" + port + "/postgres"
	p.await("PostgreSQL to answer", func() bool { return exec.CommandContext(p.Context(), "psql", url, "-c", "select").Run() == nil })
	return url
}

func TestTestsReachADatabaseOnLocalhost(t *testing.T) {
	inEachBackend(t, "PostgreSQL", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, map[string]string{
			"shop.py": "DEAREST = 'select min(price) from items'\n",
			"test_shop.py": "import os, subprocess, shop\n\ndef test_dearest():\n" +
				"    assert subprocess.check_output(['psql', os.environ['DATABASE_URL'], '-Atc', shop.DEAREST]) == b'9\\n'\n",
		})
		p.env = append(p.env, choice, "DATABASE_URL="+startPostgres(p))
		p.sh(`psql "$DATABASE_URL" -c 'create table items as select generate_series(1, 9) as price'`)
		const fix = "sed s/min/max/ shop.py > new; mv new shop.py"

		p.write("mend.yaml", mendPipeline)
		p.write(p.box+"/mend.sh", fix)
		contains(t, p.run(1, "run", "mend.yaml").err(), "tasks do not see DATABASE_URL")

		p.write("agentloop.yaml", "environment: {env: [BOX, DATABASE_URL]}\n")
		lacks(t, p.onlyAFixIsGreen(fix, "test_dearest"), "do not see")
	})
}
