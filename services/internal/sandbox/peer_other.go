//go:build !linux

package sandbox

// Connected is false, since only Linux tells who holds a TCP socket.
func Connected(string, uint16, uint16) bool { return false }
