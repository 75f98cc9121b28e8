package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait, so that a hang fails its own test.
const patience = 3 * time.Minute

// project is a user's folder. Its agents and the test meet in $BOX, a folder
// outside it that the sandbox is told to leave writable.
type project struct {
	testing.TB
	dir, box string
	env      []string
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	t.Parallel()
	return projectFor(t, files)
}

func projectFor(tb testing.TB, files map[string]string) *project {
	tb.Helper()
	p := &project{TB: tb, dir: tb.TempDir(), box: tb.TempDir()}
	p.env = append(baseEnv(tb), "BOX="+p.box, "AGENTLOOP_SANDBOX_WRITABLE="+p.box)
	p.write("agentloop.yaml", "environment: {env: [BOX]}\n")
	for path, content := range files {
		p.write(path, content)
	}
	return p
}

func (p *project) write(path, content string) {
	p.Helper()
	path = p.path(path)
	mode := fs.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	// A fork in another test while the script is open for writing would make it unrunnable.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)); err != nil {
		p.Fatal(err)
	}
}

// read returns a file of the project, or "" if there is none.
func (p *project) read(path string) string {
	content, _ := os.ReadFile(p.path(path))
	return string(content)
}

func (p *project) path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.dir, path)
}

// boxed returns a file that an agent left in the box, or "".
func (p *project) boxed(name string) string {
	content, _ := os.ReadFile(filepath.Join(p.box, name))
	return string(content)
}

func (p *project) signal(name string) { p.write(filepath.Join(p.box, name), "x") }

func (p *project) awaitBoxed(name string) {
	p.Helper()
	p.await("the agent to write "+name, func() bool { return p.boxed(name) != "" })
}

func (p *project) await(what string, done func() bool) {
	p.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s", what)
		}
	}
}

// cases returns the text of the project's cases of one type.
func (p *project) cases(kind string) []string {
	paths, _ := filepath.Glob(filepath.Join(p.dir, ".loop-memory", kind+"-cases", "*.md"))
	var texts []string
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		texts = append(texts, string(content))
	}
	return texts
}

func (p *project) sh(line string) string {
	p.Helper()
	command := exec.CommandContext(p.Context(), "sh", "-ec", line)
	command.Dir = p.dir
	command.Env = slices.Concat(p.env, []string{"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com"})
	output, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// process is an agentloop command that was started.
type process struct {
	*project
	command        *exec.Cmd
	stdout, stderr bytes.Buffer
	wait           func() error
}

func (p *project) start(args ...string) *process {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), patience)
	r := &process{project: p, command: exec.CommandContext(ctx, filepath.Join(binDir, "agentloop"), args...)}
	r.command.Dir, r.command.Env, r.command.Stdout, r.command.Stderr = p.dir, p.env, &r.stdout, &r.stderr
	r.wait = sync.OnceValue(r.command.Wait)
	if err := r.command.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() {
		cancel()
		_ = r.wait()
	})
	return r
}

// exits waits for the command, which must end with this status. A signal gives -1.
func (r *process) exits(want int) *process {
	r.Helper()
	_ = r.wait()
	if got := r.command.ProcessState.ExitCode(); got != want {
		r.Fatalf("%v exited with %d, want %d\nstdout: %s\nstderr: %s", r.command.Args[1:], got, want, &r.stdout, &r.stderr)
	}
	return r
}

func (r *process) kill(signal syscall.Signal) *process {
	r.Helper()
	if err := r.command.Process.Signal(signal); err != nil {
		r.Fatal(err)
	}
	return r
}

func (p *project) run(want int, args ...string) *process {
	p.Helper()
	return p.start(args...).exits(want)
}

func (r *process) out() string { return r.stdout.String() }
func (r *process) err() string { return r.stderr.String() }

func (r *process) state() state {
	r.Helper()
	return decode[state](r, r.out())
}

func (p *project) status(id ...string) state {
	p.Helper()
	return p.run(0, append([]string{"status", "--json"}, id...)...).state()
}

func (p *project) events() []event {
	p.Helper()
	var events []event
	for line := range strings.Lines(p.run(0, "events", "--json").out()) {
		events = append(events, decode[event](p, line))
	}
	return events
}

// tasks counts the live processes of the project's tasks. They are known by
// their environment, since a sandbox may give them IDs of its own.
func (p *project) tasks() (count int) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if env, _ := os.ReadFile(file); bytes.Contains(env, []byte("AGENTLOOP_PROJECT_DIR="+p.dir+"\x00")) {
			count++
		}
	}
	return count
}

func decode[T any](tb testing.TB, text string) (value T) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		tb.Fatalf("%v in: %s", err, text)
	}
	return value
}

func equal[T comparable](tb testing.TB, got, want T) {
	tb.Helper()
	if got != want {
		tb.Fatalf("got %#v, want %#v", got, want)
	}
}

func contains(tb testing.TB, text string, wanted ...string) {
	tb.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			tb.Fatalf("%q is missing from:\n%s", want, text)
		}
	}
}

func lacks(tb testing.TB, text string, unwanted ...string) {
	tb.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			tb.Fatalf("%q should not be in:\n%s", bad, text)
		}
	}
}
