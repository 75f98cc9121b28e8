package sandbox

import (
	"encoding/binary"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func ownBinary() (string, error) { return os.Executable() }

func supervisorAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func becomeSupervisor() error { return nil }

// endDescendants reports whether all that can be found died.
func endDescendants(mark string, grace time.Duration, childless <-chan struct{}) bool {
	found, _ := strays(os.Getpid(), mark)
	for _, pid := range found {
		_ = syscall.Kill(pid, syscall.SIGTERM)
	}
	for deadline := time.Now().Add(grace); len(found) > 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
		found, _ = strays(os.Getpid(), mark)
	}
	if hunt(os.Getpid(), mark) != nil {
		return false
	}
	<-childless
	return true
}

// killNewborns only lets the killed die: macOS does not tell the newest ID.
func killNewborns(string) bool {
	time.Sleep(time.Millisecond)
	return false
}

func processes() ([]process, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	all := make([]process, len(infos))
	for i := range infos {
		all[i] = describe(&infos[i])
	}
	return all, err
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info), true
}

func describe(info *unix.KinfoProc) process {
	const zombie = 5 // SZOMB
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid)
	return process{pid: pid, parent: int(info.Eproc.Ppid), session: session, zombie: info.Proc.P_stat == zombie}
}

func arguments(pid int) []string {
	args, _ := startedWith(pid)
	return args
}

func environment(pid int) []string {
	_, env := startedWith(pid)
	return env
}

// startedWith parses kern.procargs2: a count of arguments, the program's path,
// padding, the arguments, and the environment.
func startedWith(pid int) (args, env []string) {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil, nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	count := min(int(binary.NativeEndian.Uint32(raw)), len(words))
	return words[:count], words[count:]
}

// Conceal does nothing: macOS cannot hide a process's environment from its user.
func Conceal() error { return nil }
