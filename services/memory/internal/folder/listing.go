package folder

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// watchFrom is the number of files from which looking at each takes longer than
// a query. Smaller folders leave the user's few watches to others.
const watchFrom = 1500

// listing is one folder's files, as last seen.
type listing struct {
	folder, dir string
	watchFrom   int

	files []library.Listing
	// changed is set whenever files may have, and cleared by the reader.
	changed bool
	// watch is nil if every file must be looked at.
	watch *watch
	// unsure names the files that a watch cannot vouch for: links, which may change through another folder.
	unsure []string
	// edits makes versions for files that are too new to have one.
	edits int
}

func (l *listing) refresh() error {
	if l.watch != nil {
		if names, complete := l.watch.changes(); complete && len(names) < l.watchFrom && l.update(names) == nil {
			return nil
		}
		l.watch.close()
		l.watch = nil
	}
	return l.scan()
}

func (l *listing) scan() error {
	entries, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) && !isBrokenLink(l.dir) && !isBrokenLink(filepath.Dir(l.dir)) {
		err = nil
	}
	var started *watch
	if len(entries) >= l.watchFrom {
		// The names are read again, so that none slips in before the watch begins.
		if started = startWatch(l.dir); started != nil {
			entries, err = os.ReadDir(l.dir)
		}
	}
	files := make([]library.Listing, 0, len(entries))
	l.unsure = nil
	for i := 0; i < len(entries) && err == nil; i++ {
		var file library.Listing
		if file, err = l.look(entries[i].Name(), started != nil); file.File != "" {
			files, l.changed = append(files, file), l.changed || file.Version == ""
		}
	}
	if err != nil {
		started.close()
		return err
	}
	l.files, l.changed, l.watch = files, l.changed || !slices.Equal(files, l.files), started
	return nil
}

// update looks only at the named files and the unsure ones.
func (l *listing) update(names []string) error {
	names, l.unsure = append(names, l.unsure...), nil
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		file, err := l.look(name, true)
		if err != nil {
			return err
		}
		at, known := slices.BinarySearchFunc(l.files, l.folder+"/"+name, func(f library.Listing, name string) int { return strings.Compare(f.File, name) })
		switch there := file.File != ""; {
		case there && !known:
			l.files = slices.Insert(l.files, at, file)
		case !there && known:
			l.files = slices.Delete(l.files, at, at+1)
		case there && (file.Version == "" || file != l.files[at]):
			l.files[at] = file
		default:
			continue
		}
		l.changed = true
	}
	return nil
}

// look returns nothing for a file that is not there, or is no case.
func (l *listing) look(name string, watched bool) (library.Listing, error) {
	if !casefile.IsCaseName(name) {
		return library.Listing{}, nil
	}
	var stat unix.Stat_t
	now := time.Now()
	err := unix.Lstat(l.dir+"/"+name, &stat)
	if errors.Is(err, fs.ErrNotExist) {
		return library.Listing{}, nil
	} else if errors.Is(err, fs.ErrPermission) {
		return library.Listing{}, err
	}
	linked := stat.Mode&unix.S_IFMT == unix.S_IFLNK
	if linked {
		err = unix.Stat(l.dir+"/"+name, &stat)
	}
	file := library.Listing{File: l.folder + "/" + name}
	if err == nil {
		file.Version = version(&stat, now)
	}
	if linked || err != nil || stat.Nlink > 1 {
		l.unsure = append(l.unsure, name)
	} else if watched && file.Version == "" {
		// The next edit will be reported too, whatever its time stamp.
		l.edits++
		file.Version = strconv.Itoa(l.edits)
	}
	return file, nil
}

// version is empty while another edit could still get the same time stamp.
func version(stat *unix.Stat_t, now time.Time) string {
	changed := time.Unix(stat.Ctim.Unix())
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if now.Sub(changed).Abs() < tick {
		return ""
	}
	stamp := make([]byte, 0, 32)
	for _, part := range []uint64{stat.Ino, uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano())} {
		stamp = binary.BigEndian.AppendUint64(stamp, part)
	}
	return string(stamp)
}
