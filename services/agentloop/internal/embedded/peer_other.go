//go:build !linux

package embedded

import "net"

// peerPID returns 0: only on Linux can a process be traced to its task.
func peerPID(net.Conn) int { return 0 }
