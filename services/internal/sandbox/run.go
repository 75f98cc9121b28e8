// Package sandbox runs one command, confined, so that nothing of it survives.
//
// Run starts this binary again as a supervisor, in a session of its own. The
// supervisor starts the command, adopts its orphans, and kills them all when
// the command exits, when Run says so, or when Run's process dies. If the
// supervisor is killed instead, Run finds the remaining processes by their
// session and by a mark in their environment. macOS cannot adopt orphans, so
// there the session and the mark are all that the supervisor has too.
//
// A Policy confines the command and never the supervisor. Probe finds the
// backend that enforces it on this machine.
package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Command is a program to run.
type Command struct {
	// Argv[0] is looked up in Env's PATH, or in Dir if it has a slash.
	Argv []string
	Dir  string
	// Env is the whole environment: nothing is inherited.
	Env   []string
	Stdin io.Reader
	// If Stdout and Stderr are the same writer, the output keeps its order.
	Stdout, Stderr io.Writer
	// Timeout is unbounded if zero.
	Timeout time.Duration
	// Owner is the name by which Supervises knows the command's processes.
	Owner  string
	Policy Policy
	Limits Limits
}

// Exit is how a command ended.
type Exit struct {
	// Code is the exit status, or 128 plus the signal that ended the command.
	// It is not 0 after a time-out or a failure to start.
	Code     int
	TimedOut bool
	// StartError says why the command could not start.
	StartError string
}

// stopPatience is how long a supervisor may take to stop before it is killed.
const stopPatience = termGrace + time.Second

// Run runs command and returns once all its descendants are dead. The error is
// ctx's or a *LimitError, or says that supervision itself failed.
func Run(ctx context.Context, command Command) (Exit, error) {
	switch {
	case ctx.Err() != nil:
		return Exit{}, ctx.Err()
	case len(command.Argv) == 0:
		return Exit{Code: codeNotFound, StartError: "the command is empty"}, nil
	case command.Policy.Offline && command.Policy.Backend == "":
		return Exit{}, errors.New("the network cannot be cut without a sandbox")
	}
	supervisor, err := startSupervisor(command)
	if err != nil {
		return Exit{}, fmt.Errorf("starting a supervisor for %s in %s: %w", command.Argv[0], command.Dir, err)
	}
	limited := ctx
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, command.Timeout)
		defer cancel()
	}
	result, err := supervisor.wait(limited)
	switch {
	case err != nil:
		return Exit{}, fmt.Errorf("supervising %s: %w", command.Argv[0], errors.Join(err, ctx.Err()))
	case result.Unconfined != "":
		return Exit{}, confineError{result.Unconfined}
	case result.PastLimit != "":
		return result.Exit, &LimitError{result.PastLimit}
	case result.Interrupted && ctx.Err() != nil:
		return result.Exit, ctx.Err()
	}
	result.Exit.TimedOut = result.Interrupted && limited.Err() != nil
	return result.Exit, nil
}

// supervisor is Run's side of a supervisor process.
type supervisor struct {
	process *exec.Cmd
	mark    string
	// The supervisor takes the end of orders for the death of this process.
	orders, reports, stdin *os.File
	outputs                outputs
}

func startSupervisor(command Command) (*supervisor, error) {
	binary, err := ownBinary()
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(command.Dir)
	if err != nil {
		return nil, err
	}
	read, write, err := pipes()
	if err != nil {
		return nil, err
	}
	defer closeAll(read[0], write[1], read[2])
	s := &supervisor{mark: markVariable + "=" + rand.Text(), orders: write[0], reports: read[1], stdin: write[2]}
	s.process = &exec.Cmd{
		Path:        binary,
		Args:        []string{supervisorName, ownerTag(command.Owner)},
		Dir:         command.Dir,
		Env:         []string{"GOMAXPROCS=2"},
		Stdin:       read[2],
		ExtraFiles:  []*os.File{read[0], write[1]},
		SysProcAttr: supervisorAttributes(),
	}
	if err := s.start(command.Stdout, command.Stderr); err != nil {
		closeAll(s.orders, s.reports, s.stdin)
		return nil, err
	}
	// These writes fail only if the reader is gone, which wait finds out.
	_ = gob.NewEncoder(s.orders).Encode(order{
		Argv: command.Argv, Env: command.Env, Dir: dir, Mark: s.mark, OwnerTag: ownerTag(command.Owner),
		HostPath: os.Getenv("PATH"), Confinement: command.Policy.resolve(), Limits: command.Limits,
	})
	go func() {
		defer s.stdin.Close()
		if command.Stdin != nil {
			_, _ = io.Copy(s.stdin, command.Stdin)
		}
	}()
	return s, nil
}

func (s *supervisor) start(stdout, stderr io.Writer) (err error) {
	defer func() { s.outputs.release() }()
	if s.process.Stdout, err = s.outputs.into(stdout); err != nil {
		return err
	}
	if stderr == stdout {
		s.process.Stderr = s.process.Stdout
	} else if s.process.Stderr, err = s.outputs.into(stderr); err != nil {
		return err
	}
	return s.process.Start()
}

// wait stops the command if ctx ends, and leaves none of its processes.
func (s *supervisor) wait(ctx context.Context) (report, error) {
	defer closeAll(s.orders, s.reports, s.stdin)
	reported := make(chan struct{})
	defer context.AfterFunc(ctx, func() { s.stop(reported) })()

	var result report
	lost := gob.NewDecoder(s.reports).Decode(&result) != nil
	close(reported)
	var survivors error
	if lost || !result.Clean {
		// Until Wait, no other process can be given the session's ID.
		survivors = hunt(s.process.Process.Pid, s.mark)
	}
	_ = s.process.Process.Kill() // It has nothing left to do, but may be suspended.
	err := s.process.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	if lost {
		result = report{Exit: Exit{Code: codeSignal + int(syscall.SIGKILL)}, Interrupted: true}
	}
	if result.Failure != "" {
		err = errors.New(result.Failure)
	}
	return result, errors.Join(err, survivors, s.outputs.finish())
}

func (s *supervisor) stop(reported <-chan struct{}) {
	_, _ = s.orders.Write([]byte{0})
	_ = s.process.Process.Signal(syscall.SIGCONT) // The command may have suspended it.
	select {
	case <-reported:
	case <-time.After(stopPatience):
		_ = s.process.Process.Kill()
	}
}

func pipes() (read, write [3]*os.File, err error) {
	for i := range read {
		if read[i], write[i], err = os.Pipe(); err != nil {
			closeAll(append(read[:i], write[:i]...)...)
			break
		}
	}
	return read, write, err
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
