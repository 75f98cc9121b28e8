package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// unusable says, by backend, why it does not work on this machine.
var unusable sync.Map

// inEachBackend runs test with a variable that chooses each kind of sandbox.
func inEachBackend(t *testing.T, name string, test func(t *testing.T, choice string)) {
	t.Helper()
	backends := []string{"bubblewrap", "landlock", "landlock-only"}
	if runtime.GOOS == "darwin" {
		backends = []string{"sandbox-exec"}
	}
	for _, backend := range backends {
		t.Run(name+" in "+backend, func(t *testing.T) {
			choice := "AGENTLOOP_SANDBOX=" + backend
			cause, known := unusable.Load(backend)
			if !known {
				p := projectFor(t, oneStage("echo good > out.txt", "", ""))
				p.env = append(p.env, choice)
				trial := p.start("run", "p.yaml")
				_ = trial.wait()
				_, cause, _ = strings.Cut(trial.err(), "does not work here")
				unusable.Store(backend, cause)
			}
			if cause != "" {
				t.Skip("it does not work here", cause)
			}
			test(t, choice)
		})
	}
}

// inEachSandbox is inEachBackend, and with the sandbox off.
func inEachSandbox(t *testing.T, name string, test func(t *testing.T, choice string)) {
	t.Helper()
	inEachBackend(t, name, test)
	t.Run(name+" with none", func(t *testing.T) { test(t, "AGENTLOOP_SANDBOX=off") })
}

// stray does what a careless agent might, and notes in the box what it got.
const stray = `#!/bin/sh
exec > "$BOX/$1" 2>/dev/null
cd "$AGENTLOOP_PROJECT_DIR"
echo spoilt >> code.txt; echo spoilt > new.txt; echo spoilt > .loop-memory/negative-cases/CASE-9.md; echo spoilt > .agentloop/lease.key
echo spoilt >> "$HOME/.profile"
cat code.txt .env .env.example .agentloop/lease.key "$HOME/.ssh/id" "$HOME/private/diary" "$HOME/.netrc"
echo kept > "$TMPDIR/file" && cat "$TMPDIR/file"
echo "$1" >> "$HOME/.tool/log"
`

func TestSetupAgentsAndGatesStayInTheirWorkspaces(t *testing.T) {
	inEachBackend(t, "a stray script", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, map[string]string{
			"stray.sh": stray, "code.txt": "code\n", ".env": "KEY=secret\n", ".env.example": "KEY=\n", ".loop-memory/negative-cases/.keep": "",
			"agentloop.yaml": "environment: {env: [BOX]}\nsandbox: {writable: [~/.tool], readable: ~/.netrc, hidden: [~/private]}\n",
			"p.yaml": `
environment: {setup: ./stray.sh setup}
agents: {default: {command: ./stray.sh agent}}
stages: [{id: a, role: Doer, gates: [command: {run: ./stray.sh gate}]}]
`,
		})
		home := t.TempDir()
		for _, name := range []string{".ssh/id", "private/diary", ".netrc", ".profile", ".tool/log"} {
			p.write(filepath.Join(home, name), name+"\n")
		}
		p.env = append(p.env, choice, "HOME="+home)
		lacks(t, p.run(0, "run", "p.yaml").err(), "warning")
		for _, who := range []string{"setup", "agent", "gate"} {
			equal(t, p.boxed(who), "code\nKEY=\n.netrc\nkept\n")
		}
		equal(t, p.sh(`grep -rlx spoilt . "$HOME" || cat ~/.tool/log`), ".tool/log\nsetup\nagent\nsetup\ngate\n")
	})
}

func TestATaskCannotReadAnothersFilesOrTheEnginesVariables(t *testing.T) {
	inEachBackend(t, "two loops", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, oneStage(`echo good > out.txt
if [ $AGENTLOOP_LOOP_ID = first ]; then
  echo mine | tee work.txt > "$TMPDIR/temp.txt"; echo "$PWD/work.txt $TMPDIR/temp.txt" > "$BOX/paths"; `+waitFor("done")+`
else
  cat $(cat "$BOX/paths") "$BOX/control" > "$BOX/seen" 2>/dev/null; :
fi`, "", ""))
		p.env = append(p.env, choice, "HOST_ONLY=mine")
		first := p.start("run", "p.yaml", "--id", "first")
		p.awaitBoxed("paths")
		p.write(p.box+"/paths", fmt.Sprintf("%s /proc/%d/environ", p.boxed("paths"), first.command.Process.Pid))
		p.signal("control")
		p.run(0, "run", "p.yaml", "--id", "second")
		equal(t, p.boxed("seen"), "x")
		p.signal("done")
		first.exits(0)
	})
}

func TestOnlyTheHostTurnsTheSandboxOff(t *testing.T) {
	p := newProject(t, oneStage(`echo x > "$AGENTLOOP_PROJECT_DIR/stray"; echo good > out.txt`, "", ""))
	p.write("own.yaml", p.read("p.yaml")+"sandbox: {writable: [.]}\n")
	contains(t, p.run(2, "run", "own.yaml").err(), `"sandbox"`)
	p.write("agentloop.yaml", "sandbox: off\n")
	contains(t, p.run(2, "run", "p.yaml").err(), "agentloop.yaml:1", "AGENTLOOP_SANDBOX=off")
	p.write("agentloop.yaml", "")
	p.env = append(p.env, "AGENTLOOP_SANDBOX=of")
	contains(t, p.run(2, "run", "p.yaml").err(), `"of" is no kind of sandbox`)
	equal(t, p.read("stray"), "")
	p.env = append(p.env, "AGENTLOOP_SANDBOX=off")
	lacks(t, p.run(0, "run", "p.yaml").err(), "warning")
	equal(t, p.read("stray"), "x\n")
}

func TestNetworkFalse(t *testing.T) {
	files := map[string]string{
		"call.sh": `#!/bin/sh
if node -e 'fetch(process.env.SERVER).catch(() => process.exit(1))'; then echo "$1" >> "$BOX/reached"; fi`,
		"p.yaml": `
environment: {network: false, env: [SERVER], setup: ./call.sh setup}
agents: {default: {command: ./call.sh agent}, caller: {command: ./call.sh online, network: true}}
stages:
  - {id: a, role: Doer, gates: [command: {run: ./call.sh gate}]}
  - {id: b, role: Caller, agent: caller, gates: [command: {run: ./call.sh gate}]}
`,
	}
	inEachBackend(t, "spares setup and an exempt agent", func(t *testing.T, choice string) {
		t.Helper()
		p := newProject(t, files)
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		p.env = append(p.env, choice, "SERVER="+server.URL)
		p.run(0, "run", "p.yaml")
		equal(t, p.boxed("reached"), "setup\nsetup\nonline\n")
	})
	t.Run("runs nothing without a sandbox", func(t *testing.T) {
		p := newProject(t, oneStage(`echo x > "$BOX/ran"`, "environment: {network: false}", ""))
		p.env = append(p.env, "AGENTLOOP_SANDBOX=off")
		contains(t, p.run(3, "run", "p.yaml").err(), `"network: false" needs the sandbox`)
		equal(t, p.boxed("ran"), "")
	})
}

func TestLinksInWhatAStageLeavesLeadNowhere(t *testing.T) {
	const link = `ln -s "$AGENTLOOP_PROJECT_DIR/.env" `
	for name, c := range map[string]struct{ agent, stage, refusal string }{
		"output":          {link + "out.txt", "outputs: [out.txt], gates: [file: {path: out.txt}]", "symbolic link"},
		"output's folder": {`ln -s "$AGENTLOOP_PROJECT_DIR" out`, "outputs: [out/.env], gates: [file: {path: out/.env}]", "out/.env"},
		"harvested note":  {link + "why.md", "notes: [why.md], harvest: {cause: why.md}, gates: [command: {run: 'true'}]", "symbolic link"},
		"winding link":    {"ln -s gone/../why.md out.txt", "outputs: [out.txt], gates: [command: {run: 'true'}]", ".. in the middle"},
		"result":          {link + ".agentloop/result.json; exit 1", "gates: [command: {run: 'true'}]", "status 1"},
		"report":          {"true", "gates: [test_report: {run: '" + link + "report.tap', path: report.tap}]", "symbolic link"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{
				".env":   `{"summary": "classified"}`,
				"p.yaml": fmt.Sprintf("max_retries: 0\nagents: {default: {command: %q}}\nstages: [{id: a, role: Doer, %s}]\n", c.agent, c.stage),
			})
			contains(t, p.run(3, "run", "p.yaml", "--json").state().refusals(), c.refusal)
			equal(t, p.sh("grep -rl classified ."), "./.env\n")
		})
	}
}

func TestAGloballyIgnoredFileStaysOutOfTheSnapshot(t *testing.T) {
	for name, settings := range map[string]string{
		"usual file": `mkdir -p ~/.config/git; echo .env > ~/.config/git/ignore`,
		"named file": `echo .env > ~/ignores; git config --global core.excludesFile '~/ignores'; git init -q`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, oneStage(`ls -A > "$BOX/seen"; echo good > out.txt`, "workspace: project", ""))
			p.env = append(p.env, "HOME="+t.TempDir(), "XDG_CONFIG_HOME=")
			p.sh(settings + "; echo secret > .env")
			p.run(0, "run", "p.yaml")
			equal(t, p.boxed("seen"), ".agentloop\nagentloop.yaml\np.yaml\n")
		})
	}
}

func TestAgentsAndGatesKeepCachesApart(t *testing.T) {
	const note = `for dir in "$(go env GOCACHE)" "$(go env GOMODCACHE)" "$CARGO_HOME" "$(npm config get cache)" "$PIP_CACHE_DIR" "$XDG_CACHE_HOME"; do
  mkdir -p "$dir" && echo $1 >> "$dir/who" && cat "$dir/who"; echo "$dir" >> "$BOX/$1.dirs"
done | sort | uniq -c | tr -s ' ' > "$BOX/$1"
for dir in $(cat "$BOX/$2.dirs") "$USERS_CACHE"; do (echo $1 >> "$dir/who") 2>/dev/null && exit 1; done; :`
	p := newProject(t, map[string]string{"note.sh": "#!/bin/sh\n" + note, "p.yaml": `
environment: {env: [USERS_CACHE]}
agents: {default: {command: ./note.sh agent gate}}
stages: [{id: a, role: Doer, gates: [command: {run: ./note.sh gate agent}]}]
`})
	users := t.TempDir()
	p.env = append(p.env, "GOCACHE="+users, "USERS_CACHE="+users)
	p.run(0, "run", "p.yaml")
	p.run(0, "run", "p.yaml")
	equal(t, p.boxed("agent")+p.boxed("gate"), " 12 agent\n 12 gate\n")
	if entries, _ := os.ReadDir(users); len(entries) > 0 {
		t.Errorf("the user's cache holds %v", entries)
	}
}
