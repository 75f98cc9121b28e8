package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// start starts a job as it is. Exit says why it could not.
func start(job order) (pid int, failed Exit) {
	program, env, err := find(job)
	if err == nil {
		// In a group of its own, the command's `kill 0` misses the supervisor.
		pid, err = syscall.ForkExec(program, job.Argv, &syscall.ProcAttr{
			Env:   env,
			Files: []uintptr{0, 1, 2},
			Sys:   &syscall.SysProcAttr{Setpgid: true},
		})
	}
	if err != nil {
		return 0, startFailure(job.Argv[0], err)
	}
	return pid, Exit{}
}

// find returns a job's program, by the job's own PATH, and its environment.
func find(job order) (program string, env []string, err error) {
	search := defaultPath
	env = (&exec.Cmd{Env: append(job.Env, job.Mark)}).Environ() // The last of duplicates wins.
	for _, variable := range env {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			search = value
		}
	}
	if err := os.Setenv("PATH", search); err != nil {
		return "", nil, err
	}
	if program, err = exec.LookPath(job.Argv[0]); errors.Is(err, exec.ErrDot) {
		err = nil
	}
	return program, env, err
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
