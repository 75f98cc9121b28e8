package folder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	edits = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVED_FROM | unix.IN_MOVED_TO
	zfs   = 0x2fc12fc1
)

// local file systems change only through this kernel. Others, such as NFS or a
// folder shared with a virtual machine, report no edit made elsewhere.
var local = []uint32{
	unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfs,
}

// watch learns from the kernel which files of a folder have changed.
//
// It reads inotify's queue when asked, and so holds every edit that has returned.
// fsnotify relays events through a goroutine, and cannot promise that.
type watch struct {
	dir     string
	watched os.FileInfo
	queue   int
	cleanup runtime.Cleanup
	buffer  [16 << 10]byte
}

// startWatch returns nil if the folder cannot be watched.
func startWatch(dir string) *watch {
	var system unix.Statfs_t
	watched, err := os.Stat(dir)
	if err != nil || unix.Statfs(dir, &system) != nil || !slices.Contains(local, uint32(system.Type)) {
		return nil
	}
	queue, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	w := &watch{dir: dir, watched: watched, queue: queue}
	w.cleanup = runtime.AddCleanup(w, func(queue int) { _ = unix.Close(queue) }, queue)
	if _, err := unix.InotifyAddWatch(queue, dir, edits); err != nil {
		w.close()
		return nil
	}
	return w
}

// changes returns the names that have changed since the last call, unless some may have been missed.
func (w *watch) changes() (names []string, complete bool) {
	// The folder, or one above it, may have been moved away and replaced.
	if now, err := os.Stat(w.dir); err != nil || !os.SameFile(now, w.watched) {
		return nil, false
	}
	for {
		n, err := unix.Read(w.queue, w.buffer[:])
		if err != nil {
			return names, errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:n]; len(events) > 0; {
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[unix.SizeofInotifyEvent-4:]))
			name := bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")
			// The queue overflowed, or the folder itself changed.
			if len(name) == 0 {
				return nil, false
			}
			names, events = append(names, string(name)), events[end:]
		}
	}
}

func (w *watch) close() {
	if w != nil {
		w.cleanup.Stop()
		_ = unix.Close(w.queue) // nothing was written to it
	}
}
