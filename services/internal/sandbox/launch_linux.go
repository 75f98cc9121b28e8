package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// launch starts a confined job through the stage. The error says why the
// sandbox could not be made, and Exit why the program could not start in it.
func launch(job order) (pid int, failed Exit, err error) {
	// bubblewrap gives up if something in /tmp is removed while it starts.
	const tries = 5
	for range tries {
		if pid, failed, err = launchOnce(job); err == nil || job.Confinement.Backend != withBubblewrap {
			break
		}
	}
	return pid, failed, err
}

func launchOnce(job order) (pid int, failed Exit, err error) {
	binary, err := os.Open("/proc/self/exe")
	if err != nil {
		return 0, Exit{}, err
	}
	defer binary.Close()
	const orders, answers, complaints = 0, 1, 2
	read, write, err := pipes()
	if err != nil {
		return 0, Exit{}, err
	}
	defer closeAll(append(read[:], write[:]...)...)

	program, argv := "/proc/self/exe", []string{stageName, stageName, job.OwnerTag}
	attributes := &syscall.SysProcAttr{Setpgid: true}
	switch job.Confinement.Backend {
	case withBubblewrap:
		program, argv, err = bubblewrap(job)
	case withLandlock:
		unshare(attributes, job.Confinement.Offline)
	}
	if err != nil {
		return 0, Exit{}, err
	}
	pid, err = syscall.ForkExec(program, argv, &syscall.ProcAttr{
		Env: []string{job.Mark, "GOMAXPROCS=1"},
		Files: []uintptr{
			0, 1, write[complaints].Fd(),
			ordersFD: read[orders].Fd(), reportsFD: write[answers].Fd(), stderrFD: 2, binaryFD: binary.Fd(),
		},
		Sys: attributes,
	})
	if err != nil && attributes.Cloneflags != 0 {
		return 0, Exit{}, errors.New("namespaces are not allowed here: " + err.Error())
	} else if err != nil {
		return 0, Exit{}, err
	}
	closeAll(read[orders], write[answers], write[complaints])
	_ = gob.NewEncoder(write[orders]).Encode(job) // If the stage is gone, it will not answer either.

	// The stage answers before it becomes the command, and again if it cannot.
	var answer report
	answered := false
	for decoder := gob.NewDecoder(read[answers]); decoder.Decode(&answer) == nil; {
		answered = true
	}
	if answered && answer == (report{}) {
		return pid, Exit{}, nil
	}
	complaint, _ := io.ReadAll(read[complaints])
	_, _ = syscall.Wait4(pid, nil, 0, nil)
	if answer.Exit != (Exit{}) {
		return 0, answer.Exit, nil
	}
	return 0, Exit{}, errors.New(cmp.Or(answer.Failure, strings.TrimSpace(string(complaint)), "it ended without a word"))
}

// unshare asks for namespaces, and for the rights in them that the stage needs.
func unshare(attributes *syscall.SysProcAttr, offline bool) {
	attributes.Cloneflags = unix.CLONE_NEWNS
	if offline {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
}
