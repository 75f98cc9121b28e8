package sandbox

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// The stage is this binary once more, between the supervisor and the command.
// It confines itself and then becomes the command.
const (
	stageName = "task-sandbox"

	// Until the command starts, standard error takes bubblewrap's complaints.
	stderrFD = 5
	binaryFD = 6
)

func actAsStage() {
	if len(os.Args) != 3 || os.Args[1] != stageName {
		return
	}
	// Landlock, seccomp and capabilities bind one thread: the one that calls exec.
	runtime.LockOSThread()
	for fd := ordersFD; fd <= binaryFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	answers := gob.NewEncoder(os.NewFile(reportsFD, "reports"))
	var job order
	err := gob.NewDecoder(os.NewFile(ordersFD, "orders")).Decode(&job)
	if err == nil {
		err = confine(job)
	}
	if err != nil {
		_ = answers.Encode(report{Failure: err.Error()})
		os.Exit(1)
	}
	program, env, err := find(job)
	if err == nil {
		_ = answers.Encode(report{})
		err = syscall.Exec(program, job.Argv, env)
	}
	_ = answers.Encode(report{Exit: startFailure(job.Argv[0], err)})
	os.Exit(1)
}

func confine(job order) error {
	c := job.Confinement
	steps := []func() error{dropPrivileges}
	switch c.Backend {
	case withBubblewrap:
	case withLandlock:
		steps = []func() error{func() error { return fillNamespaces(c) }, dropPrivileges, func() error { return restrict(overMounts(c)) }}
	case withLandlockOnly:
		steps = append(steps, func() error { return restrict(c.Rules) })
		if c.Offline {
			steps = append(steps, forbidNetworkSockets)
		}
	default:
		return fmt.Errorf("%q is no backend", c.Backend)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	// The folder that was inherited lies on the mounts of before.
	if err := os.Chdir(job.Dir); err != nil {
		return err
	}
	return os.NewSyscallError("dup3", unix.Dup3(stderrFD, 2, 0))
}
