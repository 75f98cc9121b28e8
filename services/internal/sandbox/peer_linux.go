package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Connected reports whether a process that Supervises finds may be at the other
// end of a loopback TCP connection, which it made from a port to a listening one.
// It is false where that is unknowable.
func Connected(owner string, from, to uint16) bool {
	sockets := tcpSockets()
	if _, listed := sockets[ends{to, 0}]; !listed {
		return false
	}
	caller, listed := sockets[ends{from, to}]
	if !listed {
		// Either it lies outside this kernel, as under WSL, or it has hung up to hide.
		return !sockets[ends{to, from}].established
	}
	all, _ := processes() // with none, only the socket's own state is left to go by
	if !caller.established || slices.ContainsFunc(all, func(p process) bool { return Supervises(owner, p.pid) && holds(p.pid, caller.inode) }) {
		return true
	}
	// It may have let go while the processes were searched.
	return tcpSockets()[ends{from, to}] != caller
}

type ends struct{ local, remote uint16 }

type tcpSocket struct {
	inode       string
	established bool
}

func tcpSockets() map[ends]tcpSocket {
	const localField, remoteField, stateField, inodeField = 1, 2, 3, 9
	port := func(address string) (number uint16) {
		_, digits, _ := strings.Cut(address, ":")
		_, _ = fmt.Sscanf(digits, "%X", &number) // the heading has none
		return number
	}
	sockets := map[ends]tcpSocket{}
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // there may be no IPv6
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > inodeField {
				key := ends{port(fields[localField]), port(fields[remoteField])}
				if !sockets[key].established {
					sockets[key] = tcpSocket{fields[inodeField], fields[stateField] == "01"}
				}
			}
		}
	}
	return sockets
}

func holds(pid int, inode string) bool {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is sound
	return slices.ContainsFunc(files, func(file string) bool {
		target, _ := os.Readlink(file) // it may have been closed
		return target == "socket:["+inode+"]"
	})
}
