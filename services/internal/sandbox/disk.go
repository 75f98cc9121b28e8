package sandbox

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"
)

const (
	// Endless empty files fill a disk too.
	leastFileCost = 4096
	// A command that has written less than this is not blamed for a full disk.
	modestUse = 256 << 20
)

// byDevice holds a number of bytes for each disk.
type byDevice map[uint64]int64

func (l Limits) diskGauge(began time.Time) gauge {
	last := freeSpace(l.Dirs)
	room, _ := l.diskRoom(nil, last)
	return gauge{
		room: room,
		rise: func() (taken int64) {
			now := freeSpace(l.Dirs)
			for device, free := range now {
				taken += max(0, last[device]-free)
			}
			last = now
			return taken
		},
		count: func() (int64, string) { return l.diskRoom(written(l.Dirs, began, l.Disk), freeSpace(l.Dirs)) },
	}
}

// diskRoom also keeps a command to half of what would be free without it, since a disk may be smaller than the limit.
func (l Limits) diskRoom(used, free byDevice) (room int64, cause string) {
	room = l.Disk
	for _, bytes := range used {
		room -= bytes
	}
	if room < 0 {
		return 0, fmt.Sprintf("it wrote more than %s of files; write less, or raise limits.disk in agentloop.yaml", humanize.IBytes(uint64(l.Disk)))
	}
	for device, left := range free {
		if room = min(room, max((left+used[device])/2, modestUse)-used[device]); room < 0 {
			return 0, fmt.Sprintf("it wrote %s of files, over half of the disk's free space; write less, or make room on the disk", humanize.IBytes(uint64(used[device])))
		}
	}
	return room, ""
}

// written adds up the files changed since began, under dirs or open for
// writing in a descendant. It stops once the sum is over enough.
func written(dirs []string, began time.Time, enough int64) byDevice {
	type identity struct{ device, inode uint64 }
	used, seen := byDevice{}, map[identity]bool{}
	add := func(file *unix.Stat_t) {
		id := identity{deviceOf(file), file.Ino}
		if !seen[id] && !time.Unix(file.Ctim.Unix()).Before(began) {
			size := max(file.Blocks*512, leastFileCost)
			seen[id], used[id.device], enough = true, used[id.device]+size, enough-size
		}
	}
	eachOpenFile(add)
	for _, dir := range dirs {
		// What cannot be read is not counted.
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if enough < 0 {
				return fs.SkipAll
			}
			var file unix.Stat_t
			if unix.Lstat(path, &file) == nil {
				add(&file)
			}
			return nil
		})
	}
	return used
}

func freeSpace(dirs []string) byDevice {
	free := byDevice{}
	for _, dir := range dirs {
		var file unix.Stat_t
		var disk unix.Statfs_t
		if unix.Stat(dir, &file) == nil && unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 {
			free[deviceOf(&file)] = int64(disk.Bavail) * int64(disk.Bsize)
		}
	}
	return free
}

func deviceOf(file *unix.Stat_t) uint64 { return uint64(file.Dev) }
