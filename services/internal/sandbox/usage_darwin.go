package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// newestPID is not told, so only the regular counts are made.
func newestPID() int { return 0 }

// countThreads takes each process for one.
func countThreads(mark string, _ int) int {
	found, _ := strays(os.Getpid(), mark)
	return len(found)
}

// eachOpenFile finds none, since that takes libproc.
func eachOpenFile(func(*unix.Stat_t)) {}
