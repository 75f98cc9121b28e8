package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

// How long to keep killing before giving up on a process, which then belongs
// to another user or is stuck in the kernel.
const killPatience = 5 * time.Second

type process struct {
	pid, parent, session, threads int
	zombie                        bool
}

// Supervises reports whether pid descends from a supervisor, started by any
// process, whose Command had that Owner. It is false where that is unknowable.
func Supervises(owner string, pid int) bool {
	tag := ownerTag(owner)
	for pid > 1 {
		current, ok := inspect(pid)
		if !ok {
			return false
		}
		// Inside bubblewrap the oldest process in sight is its own, which ends in the tag too.
		pid = current.parent
		if args := arguments(pid); len(args) > 1 && args[len(args)-1] == tag {
			return true
		}
	}
	return false
}

// ownerTag keeps the owner's words out of the supervisor's command line, where
// pkill -f would match them.
func ownerTag(owner string) string {
	sum := sha256.Sum256([]byte(owner))
	return hex.EncodeToString(sum[:16])
}

// hunt kills the processes of a supervisor that cannot vouch for them.
func hunt(session int, mark string) error {
	deadline := time.Now().Add(killPatience)
	// One look can fall between a process's exit and its child's birth.
	for emptyLooks := 0; emptyLooks < 3; {
		found, err := strays(session, mark)
		switch {
		case err != nil:
			return fmt.Errorf("listing processes: %w", err)
		case time.Now().After(deadline):
			return fmt.Errorf("processes outlived SIGKILL, among them %v; end those with %s by hand", found, mark)
		case len(found) == 0:
			emptyLooks++
		default:
			emptyLooks = 0
		}
		for _, pid := range found {
			kill(pid)
		}
		if killNewborns(mark) {
			emptyLooks = 0
		}
	}
	return nil
}

// strays lists the live processes that are in session or carry mark, and their
// descendants, except the caller.
func strays(session int, mark string) ([]int, error) {
	all, err := processes()
	if err != nil {
		return nil, err
	}
	var queue []process
	others := map[int][]process{}
	for _, p := range all {
		if p.session == session || slices.Contains(environment(p.pid), mark) {
			queue = append(queue, p)
		} else {
			others[p.parent] = append(others[p.parent], p)
		}
	}
	var live []int
	for i := 0; i < len(queue); i++ {
		p := queue[i]
		queue = append(queue, others[p.pid]...)
		if !p.zombie && p.pid != os.Getpid() {
			live = append(live, p.pid)
		}
	}
	return live, nil
}

// kill ends a process with its whole group, which no fork can outrun. Groups
// never span sessions, so the group holds nothing but the command's processes
// and perhaps the supervisor.
func kill(pid int) {
	if group, err := syscall.Getpgid(pid); err == nil && group > 1 && group != syscall.Getpgrp() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}
