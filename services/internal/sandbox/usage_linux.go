package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// newestPID is the ID last given to any process or thread.
func newestPID() int {
	load, _ := os.ReadFile("/proc/loadavg")
	newest, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return newest
}

// countThreads counts those of all descendants. It stops once there are more than enough.
func countThreads(_ string, enough int) (count int) {
	for pid := range descendants {
		if p, ok := inspect(pid); ok {
			count += max(p.threads, 1)
		}
		if count > enough {
			break
		}
	}
	return count
}

// eachOpenFile visits the files that descendants have open for writing, deleted ones too.
func eachOpenFile(visit func(*unix.Stat_t)) {
	for pid := range descendants {
		dir := fmt.Sprintf("/proc/%d/fd/", pid)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			var link, file unix.Stat_t
			if unix.Lstat(dir+entry.Name(), &link) == nil && link.Mode&unix.S_IWUSR != 0 &&
				unix.Stat(dir+entry.Name(), &file) == nil && file.Mode&unix.S_IFMT == unix.S_IFREG {
				visit(&file)
			}
		}
	}
}
