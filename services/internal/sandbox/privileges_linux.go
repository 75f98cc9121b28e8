package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Root keeps what it needs to work in another user's project, as in a
// container. It loses what would lead out: mounts, devices, modules, tracing.
const rootKeeps = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
	1<<unix.CAP_KILL | 1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_NET_BIND_SERVICE

// Conceal keeps this process's environment and memory from its user's other
// processes, and so from tasks that run with no sandbox. Root still sees them.
func Conceal() error {
	return os.NewSyscallError("prctl(PR_SET_DUMPABLE)", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

// dropPrivileges is for good: after it, no exec gives any back.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl(PR_SET_NO_NEW_PRIVS)", err)
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, kept [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	if os.Geteuid() == 0 {
		kept[0].Permitted = held[0].Permitted & rootKeeps
		kept[0].Effective = kept[0].Permitted
	}
	return os.NewSyscallError("capset", unix.Capset(&header, &kept[0]))
}

// forbidNetworkSockets leaves only Unix and netlink sockets. Landlock's own
// network rules miss UDP on most kernels, and other protocols on all.
func forbidNetworkSockets() error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return fmt.Errorf("without namespaces, the network cannot be cut on %s", runtime.GOARCH)
	}
	const (
		load, ifEqual, ifAtLeast, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE, unix.BPF_RET
		// Offsets in struct seccomp_data.
		callAt, archAt, familyAt = 0, 4, 16
		firstX32Call             = 1 << 30
	)
	// Jt and Jf are how many lines to skip.
	filter := []unix.SockFilter{
		{Code: load, K: archAt},
		{Code: ifEqual, K: arch, Jf: 9},
		{Code: load, K: callAt},
		{Code: ifAtLeast, K: firstX32Call, Jt: 7},
		{Code: ifEqual, K: unix.SYS_IO_URING_SETUP, Jt: 6}, // A ring can make sockets too.
		{Code: ifEqual, K: unix.SYS_SOCKET, Jf: 4},
		{Code: load, K: familyAt},
		{Code: ifEqual, K: unix.AF_UNIX, Jt: 2},
		{Code: ifEqual, K: unix.AF_NETLINK, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENETUNREACH)},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))) //nolint:gosec // The kernel takes a pointer.
	if errno != 0 {
		return fmt.Errorf("the network cannot be cut: seccomp: %w", errno)
	}
	return nil
}
