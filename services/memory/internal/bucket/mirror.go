package bucket

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

// File is a case file and its past. It never changes once made.
type File struct {
	Name string
	// Content is empty if the file is not there.
	Content []byte
	// Hashes holds each version's SHA-256, the present one last. A deletion is "".
	Hashes []string

	key string
}

// SHA256 is empty if the file is not there.
func (f *File) SHA256() string {
	if len(f.Hashes) == 0 {
		return ""
	}
	return f.Hashes[len(f.Hashes)-1]
}

// with returns the next version. A file keeps its spelling until it is deleted.
func (f *File) with(name string, content []byte) *File {
	if f.SHA256() != "" {
		name = f.Name
	}
	return &File{Name: name, Content: content, Hashes: append(slices.Clip(f.Hashes), hashOf(content)), key: f.key}
}

func hashOf(content []byte) string {
	if len(content) == 0 {
		return ""
	}
	return blob.Hash(content)
}

// position names a message. Its time tells it from one that took the same
// number after NATS lost data or was restored.
type position struct {
	sequence uint64
	time     time.Time
}

func (p position) is(other position) bool {
	return p.sequence == other.sequence && (p.sequence == 0 || p.time.Equal(other.time))
}

// mirror is the stream up to some message.
type mirror struct {
	head position
	// revision only grows, even when the stream begins again.
	revision uint64
	byKey    map[string]*File

	// byName is as of the last call of sorted; it lacks the versions in changed.
	byName  []*File
	changed map[string]*File
	live    []library.Listing
}

func newMirror(revision uint64) mirror {
	return mirror{revision: revision, byKey: map[string]*File{}}
}

func (m *mirror) file(name string) *File {
	key := casefile.PathKey(name)
	if file := m.byKey[key]; file != nil {
		return file
	}
	return &File{Name: name, key: key}
}

func (m *mirror) apply(at position, name string, content []byte) {
	file := m.file(name).with(name, content)
	if m.changed == nil {
		m.changed = map[string]*File{}
	}
	m.byKey[file.key], m.changed[file.key] = file, file
	m.head, m.revision, m.live = at, m.revision+1, nil
}

// sorted merges the changes into the last order, since they are usually few.
func (m *mirror) sorted() []*File {
	if len(m.changed) == 0 {
		return m.byName
	}
	fresh := slices.SortedFunc(maps.Values(m.changed), func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	merged := make([]*File, 0, len(m.byKey))
	for _, file := range m.byName {
		for len(fresh) > 0 && fresh[0].Name < file.Name {
			merged, fresh = append(merged, fresh[0]), fresh[1:]
		}
		if m.changed[file.key] == nil {
			merged = append(merged, file)
		}
	}
	merged = append(merged, fresh...)
	m.byName, m.changed = merged, nil
	return merged
}

func (m *mirror) listings() []library.Listing {
	if m.live == nil {
		m.live = make([]library.Listing, 0, len(m.byKey))
		for _, file := range m.sorted() {
			if file.SHA256() != "" {
				m.live = append(m.live, library.Listing{File: file.Name, Version: file.SHA256()})
			}
		}
	}
	return m.live
}
