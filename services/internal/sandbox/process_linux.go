package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ownBinary works even after the file has been replaced by an upgrade.
func ownBinary() (string, error) {
	const self = "/proc/self/exe"
	_, err := os.Stat(self)
	return self, err
}

func supervisorAttributes() *syscall.SysProcAttr {
	// SIGCONT wakes a suspended supervisor to see that its parent is dead.
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGCONT}
}

func becomeSupervisor() error {
	_ = os.WriteFile("/proc/self/comm", []byte(supervisorName), 0) // Only for ps, which would show "exe".
	return os.NewSyscallError("prctl(PR_SET_CHILD_SUBREAPER)", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

// endDescendants reports whether they all died. Every orphan becomes the
// supervisor's child, so having no child proves it.
func endDescendants(_ string, grace time.Duration, childless <-chan struct{}) bool {
	goneWithin := func(wait time.Duration) bool {
		select {
		case <-childless:
			return true
		case <-time.After(wait):
			return false
		}
	}
	if goneWithin(time.Millisecond) {
		return true
	}
	if grace > 0 {
		eachDescendant(func(pid int) { _ = syscall.Kill(pid, syscall.SIGTERM) })
		if goneWithin(grace) {
			return true
		}
	}
	for deadline := time.Now().Add(killPatience); time.Now().Before(deadline); {
		eachDescendant(kill)
		if goneWithin(100 * time.Microsecond) {
			return true
		}
	}
	return false
}

func eachDescendant(visit func(pid int)) {
	for pid := range descendants {
		visit(pid)
	}
}

func descendants(yield func(pid int) bool) {
	self := os.Getpid()
	children := listedChildren
	if _, err := os.Stat(fmt.Sprintf("/proc/%d/task/%[1]d/children", self)); err != nil {
		children = scannedChildren()
	}
	// Newest first: a process that keeps moving to a new ID is soon gone.
	for stack := children(self); len(stack) > 0; {
		pid := stack[len(stack)-1]
		stack = append(stack[:len(stack)-1], children(pid)...)
		if !yield(pid) {
			return
		}
	}
}

func listedChildren(pid int) []int {
	var children []int
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, thread := range threads {
		for field := range strings.FieldsSeq(string(procFile(pid, "task/"+thread.Name()+"/children"))) {
			if child, err := strconv.Atoi(field); err == nil {
				children = append(children, child)
			}
		}
	}
	return children
}

// scannedChildren stands in for listedChildren on kernels built without
// CONFIG_PROC_CHILDREN.
func scannedChildren() func(pid int) []int {
	children := map[int][]int{}
	all, _ := processes()
	for _, p := range all {
		children[p.parent] = append(children[p.parent], p.pid)
	}
	return func(pid int) []int { return slices.Clone(children[pid]) }
}

// killNewborns watches the newest process IDs for a moment, and reports whether
// any had mark. It catches a process that forks and exits faster than all of
// /proc can be read.
func killNewborns(mark string) (found bool) {
	const looks, width = 500, 8
	for range looks {
		newest := newestPID()
		for pid := newest; pid > max(newest-width, 1); pid-- {
			if slices.Contains(environment(pid), mark) {
				kill(pid)
				found = true
			}
		}
		if found {
			break
		}
	}
	return found
}

func processes() ([]process, error) {
	entries, err := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := inspect(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all, err
}

func inspect(pid int) (process, bool) {
	// The fields follow the name, which may itself hold spaces and brackets.
	stat := procFile(pid, "stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parent, session, threads = 0, 1, 3, 17
	if len(fields) <= threads {
		return process{}, false
	}
	p := process{pid: pid, zombie: fields[state] == "Z" && fields[threads] == "1"}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.session, _ = strconv.Atoi(fields[session])
	p.threads, _ = strconv.Atoi(fields[threads])
	return p, true
}

func arguments(pid int) []string   { return splitAtNUL(procFile(pid, "cmdline")) }
func environment(pid int) []string { return splitAtNUL(procFile(pid, "environ")) }

func splitAtNUL(list []byte) []string {
	return strings.Split(strings.TrimSuffix(string(list), "\x00"), "\x00")
}

// procFile is empty for a process that is gone or is another user's.
func procFile(pid int, name string) []byte {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return content
}
