package sandbox

import (
	"fmt"
	"os"
	"os/exec"
)

// bubblewrap returns the command that starts the stage inside it.
func bubblewrap(job order) (program string, argv []string, err error) {
	if err := os.Setenv("PATH", job.HostPath); err != nil {
		return "", nil, err
	}
	if program, err = exec.LookPath("bwrap"); err != nil {
		return "", nil, err
	}
	// Without --die-with-parent, which would leave the command no time to tidy
	// up. The supervisor and Run end these processes as they do any others.
	argv = []string{"bwrap", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	if job.Confinement.Offline {
		argv = append(argv, "--unshare-net")
	}
	for _, device := range gpus() {
		argv = append(argv, "--dev-bind-try", device, device)
	}
	var seal []string
	for _, m := range job.Confinement.mounts() {
		switch {
		case m.Access == writable:
			argv = append(argv, "--dev-bind", m.source, m.Path)
		case m.Access == readable:
			argv = append(argv, "--ro-bind-try", m.source, m.Path)
		case m.IsDir:
			argv, seal = append(argv, "--tmpfs", m.Path), append(seal, "--remount-ro", m.Path)
		default:
			argv = append(argv, "--dev-bind", os.DevNull, m.Path)
		}
	}
	argv = append(argv, seal...)
	return program, append(argv, "--chdir", "/", fmt.Sprint("/proc/self/fd/", binaryFD), stageName, job.OwnerTag), nil
}
