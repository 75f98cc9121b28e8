package embedded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// leastRoom is less than one loop may need, so a failure with less left is put down to the disk.
const leastRoom = 1 << 20

// DiskFault says why nothing can be written to the store, with the remedy, or returns nil.
// NATS has many ways to fail on such a disk, and few of them say so.
func (s Store) DiskFault() error {
	dir := string(s)
	// To its own tasks the store is read-only on purpose.
	if sandbox.Supervises(dir, os.Getpid()) {
		return nil
	}
	if errors.Is(unix.Access(dir, unix.F_OK), unix.ENOENT) {
		dir = filepath.Dir(dir)
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s cannot be written to (%w); nothing was changed, so make it writable, or work in a copy of the folder", dir, err)
	}
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) == nil && (disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastRoom || disk.Files > 0 && disk.Ffree == 0) {
		return fmt.Errorf("the disk that holds %s is full; what was recorded is safe, so free some space, and `agentloop resume` any loop that had started", dir)
	}
	return nil
}
