package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	inventoryName = "inventory"
	streamsDir    = "jetstream/$G/streams"
	// consumerFiles lie in a stream's folder.
	consumerFiles = "obs/*/*"
	// A start or a stop sums this many bytes beyond those that it must.
	summedBytes = 32 << 20
	// A file up to this size is checked even past that.
	alwaysSummed = 4 << 10
)

// inventory lists, by path, the files of streams and their consumers. It is written
// at a clean stop and checked before the next start, because NATS mends damage
// by dropping messages, without a word.
type inventory map[string]stored

type stored struct {
	Size, Modified int64
	// Sum is nil if there was no time for it.
	Sum *uint32
}

// DamagedError says that a store is not as it was left. Nothing in it has been changed.
type DamagedError struct {
	Path, How string
	// Salvage is the file or folder whose removal lets the rest be opened.
	Salvage string
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("it is damaged: %s %s. Nothing was changed; put that file back, or restore a backup into a fresh store. "+
		"To keep only what can still be read, copy the store and then remove %s", e.Path, e.How, e.Salvage)
}

// checkInventory also removes the list, which the server is about to outdate, and any
// damaged consumer: that could skip work or stop its stream, and one that is missing is made again.
func checkInventory(dir string) (inventory, error) {
	path, listed := filepath.Join(dir, inventoryName), inventory{}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return listed, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &listed) != nil {
		clear(listed) // A power cut may have caught it half written.
	}
	budget, damagedConsumers := int64(summedBytes), []string{}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		file, want := filepath.Join(dir, name), listed[name]
		how, err := want.differs(file, &budget)
		switch ofConsumer, _ := filepath.Match(streamsDir+"/*/"+consumerFiles, name); {
		case err != nil:
			return nil, err
		case how != "" && ofConsumer && fs.ValidPath(name):
			damagedConsumers = append(damagedConsumers, filepath.Dir(file))
		case how != "":
			return nil, &DamagedError{file, how, path}
		}
	}
	for _, consumer := range damagedConsumers {
		if err := os.RemoveAll(consumer); err != nil {
			return nil, err
		}
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	err = os.Remove(path)
	_ = folder.Sync() // some file systems cannot
	return listed, err
}

func (s stored) differs(file string, budget *int64) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "is missing", nil
	case err != nil:
		return "", err
	case info.Size() != s.Size:
		return fmt.Sprintf("has %d bytes, and had %d", info.Size(), s.Size), nil
	}
	if *budget -= s.Size; s.Sum == nil || *budget < 0 && s.Size > alwaysSummed && info.ModTime().UnixNano() == s.Modified {
		return "", nil
	}
	sum, err := sumOf(file)
	if err == nil && *sum != *s.Sum {
		return "has changed", nil
	}
	return "", err
}

// write lists the files as they are now. Without a list, the next start only checks less.
func (earlier inventory) write(dir string) {
	now, budget := inventory{}, int64(summedBytes)
	for _, name := range slices.Concat(streamFiles(dir, consumerFiles), streamFiles(dir, "meta.*"), streamFiles(dir, "msgs/*.blk")) {
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return
		}
		file := stored{Size: info.Size(), Modified: info.ModTime().UnixNano()}
		if known := earlier[name]; known.Sum != nil && known.Size == file.Size && known.Modified == file.Modified {
			file.Sum = known.Sum
		} else if budget -= file.Size; budget >= 0 {
			file.Sum, _ = sumOf(filepath.Join(dir, name))
		}
		now[name] = file
	}
	text, _ := json.Marshal(now) // it holds only numbers
	_ = os.WriteFile(filepath.Join(dir, inventoryName), text, 0o600)
}

// streamFiles leaves out temporary files, and the streams that are being deleted.
func streamFiles(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), streamsDir+"/[^.]*/"+pattern) // the pattern is well formed
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, ".tmp") })
}

func sumOf(path string) (*uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(sum, file); err != nil {
		return nil, err
	}
	return new(sum.Sum32()), nil
}

// checkRecovered is for a store that was not stopped cleanly: NATS passes over a stream whose description it cannot read.
func checkRecovered(dir string, recovered func(stream string) bool) error {
	for _, name := range streamFiles(dir, "msgs/*.blk") {
		stream := filepath.Join(dir, filepath.Dir(filepath.Dir(name)))
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Size() > 0 && !recovered(filepath.Base(stream)) {
			return &DamagedError{filepath.Join(stream, "meta.inf"), "cannot be read", stream}
		}
	}
	return nil
}
