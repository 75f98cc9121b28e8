package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func init() {
	roles["engine"] = func() {
		command := shell(os.Args[2], os.Args[3])
		command.Stdout, command.Owner = os.Stdout, "/tmp/agentloop.sock"
		_, _ = sandbox.Run(context.Background(), command)
	}
}

// Each script leaves processes behind. They all end by themselves within a
// minute or so, in case a test fails.
var leftovers = map[string]string{
	"background":   `sleep 60 &`,
	"setsid":       `(setsid sleep 60 &)`,
	"deaf to TERM": `trap '' TERM; (setsid sh -c 'sleep 60 & sleep 60' &)`,
	"no variables": `(env -i sleep 60 &)`,
	"forking":      `trap '' TERM; setsid sh -c 'for i in $(seq 400); do setsid sleep 60 & sleep 0.005; done' &`,
	"hopping":      `trap '' TERM; echo '[ $1 -gt 0 ] && setsid sh hop $(($1 - 1)) &' >hop; sh hop 20000`,
}

// witness returns a folder, a script's first line, and a check that all who
// came after that line are dead. They inherit a FIFO, which reads as ended only
// when no writer is left.
func witness(t *testing.T) (dir, prelude string, allDead func() bool) {
	t.Helper()
	dir = t.TempDir()
	fifo := filepath.Join(dir, "witness")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	fd, err := syscall.Open(fifo, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(fd) })
	return dir, "exec 9>witness\n", func() bool {
		n, err := syscall.Read(fd, make([]byte, 1))
		return n == 0 && err == nil
	}
}

type onOutput func(text string)

func (f onOutput) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func TestNoDescendantOutlivesRun(t *testing.T) {
	for ending, c := range map[string]struct {
		script  string
		timeout time.Duration
		want    sandbox.Exit
		err     error
	}{
		"exit":                  {script: "exit 0"},
		"time-out":              {script: "sleep 60", timeout: 300 * time.Millisecond, want: sandbox.Exit{Code: 1, TimedOut: true}},
		"cancel":                {script: "echo cancel; sleep 60", want: sandbox.Exit{Code: 1}, err: context.Canceled},
		"supervisor killed":     {script: "kill -9 $PPID; sleep 60", want: sandbox.Exit{Code: 1}},
		"supervisor terminated": {script: "kill $PPID; sleep 60", want: sandbox.Exit{Code: 1}},
		"supervisor suspended":  {script: "kill -STOP $PPID; echo cancel; sleep 60", want: sandbox.Exit{Code: 1}, err: context.Canceled},
	} {
		for name, leftover := range leftovers {
			t.Run(ending+"/"+name, func(t *testing.T) {
				t.Parallel()
				dir, prelude, allDead := witness(t)
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				command := shell(dir, prelude+leftover+"\n"+c.script)
				command.Timeout, command.Stdout = c.timeout, onOutput(func(string) { cancel() })
				exit, err := sandbox.Run(ctx, command)
				if !allDead() {
					t.Error("a descendant lives")
				}
				exit.Code = min(exit.Code, 1)
				if exit != c.want || !errors.Is(err, c.err) {
					t.Errorf("got %+v, %v; want %+v, %v", exit, err, c.want, c.err)
				}
			})
		}
	}
}

func TestAStoppedCommandMayTidyUpButNotSucceed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := t.TempDir()
	command := shell(dir, `trap ': >tidied; exit 0' TERM; sleep 60 & echo ready; wait`)
	command.Stdout = onOutput(func(string) { cancel() })
	exit, _ := sandbox.Run(ctx, command)
	if _, err := os.Stat(filepath.Join(dir, "tidied")); err != nil || exit.Code != 143 {
		t.Errorf("got %+v, %v", exit, err)
	}
}

// startEngine calls Run in another process, and returns once script has run.
func startEngine(t *testing.T, dir, script string) (engine *exec.Cmd, command, supervisor int) {
	t.Helper()
	engine = exec.CommandContext(t.Context(), os.Args[0], "engine", dir, script+"\necho $$ $PPID; sleep 60")
	engine.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := engine.StdoutPipe()
	if err := errors.Join(err, engine.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Wait() })
	if _, err := fmt.Fscan(bufio.NewReader(io.LimitReader(output, 100)), &command, &supervisor); err != nil {
		t.Fatal(err)
	}
	return engine, command, supervisor
}

func TestNoDescendantOutlivesAKilledEngine(t *testing.T) {
	for name, leftover := range leftovers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, prelude, allDead := witness(t)
			engine, _, _ := startEngine(t, dir, prelude+leftover+"\nkill -STOP $PPID")
			if allDead() {
				t.Fatal("the witness sees no process")
			}
			if err := syscall.Kill(-engine.Process.Pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(5 * time.Second); !allDead(); time.Sleep(5 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("a descendant lives")
				}
			}
		})
	}
}

func TestSupervisorIsKnownByOwnerButNotByName(t *testing.T) {
	dir := t.TempDir()
	engine, command, supervisor := startEngine(t, dir, "(setsid sleep 60 & echo $! >orphan)")
	var orphan int
	text, _ := os.ReadFile(filepath.Join(dir, "orphan"))
	if _, err := fmt.Sscan(string(text), &orphan); err != nil {
		t.Fatal(err)
	}
	for pid, want := range map[int]bool{command: true, orphan: true, engine.Process.Pid: false, 0: false, 1 << 30: false} {
		if sandbox.Supervises("/tmp/agentloop.sock", pid) != want || sandbox.Supervises("another", pid) {
			t.Errorf("process %d: want %v, and only for its owner", pid, want)
		}
	}
	for _, file := range []string{"comm", "cmdline"} {
		name, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", supervisor, file))
		if err != nil || !strings.HasPrefix(string(name), "task-supervisor") || strings.Contains(string(name), "agentloop") {
			t.Errorf("%s: got %q, %v", file, name, err)
		}
	}
}
