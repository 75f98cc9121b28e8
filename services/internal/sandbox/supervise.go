package sandbox

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// The name leaves out the product's, so that pkill spares the supervisor.
	supervisorName = "task-supervisor"
	markVariable   = "AGENTLOOP_PROCESS_MARK"
	defaultPath    = "/usr/local/bin:/usr/bin:/bin"

	ordersFD  = 3
	reportsFD = 4

	termGrace = 300 * time.Millisecond

	// As in the shell.
	codeNotExecutable = 126
	codeNotFound      = 127
	codeSignal        = 128
)

// order is what Run sends first. Any byte after it says to stop.
type order struct {
	Argv, Env []string
	Mark      string
}

// report is the supervisor's only answer.
type report struct {
	Exit Exit
	// Interrupted says that the command did not end by itself.
	Interrupted bool
	// Clean says that no descendant is left.
	Clean   bool
	Failure string
}

var mainCalled atomic.Bool

// Main must be the first call in main and in TestMain. If this process was
// started as a supervisor, it acts as one and exits.
func Main() {
	mainCalled.Store(true)
	if len(os.Args) != 2 || os.Args[0] != supervisorName {
		return
	}
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(reportsFD)
	result := supervise(bufio.NewReader(os.NewFile(ordersFD, "orders")))
	_ = gob.NewEncoder(os.NewFile(reportsFD, "reports")).Encode(result) // Run's process may be dead.
	os.Exit(0)
}

func supervise(orders *bufio.Reader) report {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	var job order
	if err := errors.Join(becomeSupervisor(), gob.NewDecoder(orders).Decode(&job)); err != nil {
		return report{Clean: true, Failure: err.Error()}
	}
	pid, err := start(job)
	if err != nil {
		return report{Clean: true, Exit: startFailure(job.Argv[0], err)}
	}
	exited, childless := make(chan int, 1), make(chan struct{})
	go reap(pid, exited, childless)
	stopped := make(chan error, 1)
	go func() {
		_, err := orders.ReadByte()
		stopped <- err
	}()

	result := report{Exit: Exit{Code: codeSignal + int(syscall.SIGTERM)}, Interrupted: true}
	grace := termGrace
	select {
	case code := <-exited:
		result = report{Exit: Exit{Code: code}}
	case <-signals:
	case err := <-stopped:
		if err != nil {
			// Run's locks died with it, so its workspace is anyone's already.
			grace = 0
		}
	}
	result.Clean = endDescendants(job.Mark, grace, childless)
	select {
	case code := <-exited:
		if code != 0 {
			result.Exit.Code = code
		}
	default:
	}
	return result
}

func start(job order) (pid int, err error) {
	search := defaultPath
	env := (&exec.Cmd{Env: append(job.Env, job.Mark)}).Environ() // The last of duplicates wins.
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	if err := os.Setenv("PATH", search); err != nil {
		return 0, err
	}
	program, err := exec.LookPath(job.Argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	// In a group of its own, the command's `kill 0` misses the supervisor.
	return syscall.ForkExec(program, job.Argv, &syscall.ProcAttr{
		Env:   env,
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
}

func startFailure(program string, err error) Exit {
	code, cause := codeNotExecutable, err.Error()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		code, cause = codeNotFound, "not found in PATH; install it or give its path"
	case errors.Is(err, fs.ErrNotExist):
		code, cause = codeNotFound, "no such file; check the path, and the #! line if it is a script"
	case errors.Is(err, fs.ErrPermission):
		cause = "not executable; run chmod +x on it"
	case errors.Is(err, syscall.ENOEXEC):
		cause = "not a program for this machine; a script needs a #! line"
	}
	return Exit{Code: code, StartError: fmt.Sprintf("cannot start %s: %s", program, cause)}
}

// reap collects every child, adopted ones too, until there is none.
func reap(command int, exited chan<- int, childless chan<- struct{}) {
	defer close(childless)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == command:
			code := status.ExitStatus()
			if status.Signaled() {
				code = codeSignal + int(status.Signal())
			}
			exited <- code
			command = 0 // A later orphan may be given the same ID.
		}
	}
}
