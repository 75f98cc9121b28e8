package etapas

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const (
	// Name is the file's name in the project.
	Name     = "etapas.json"
	interval = 100 * time.Millisecond
)

// File keeps a project's etapas.json in step with the loop last started or
// resumed there. Several commands may each have one.
type File struct {
	projectDir, storeDir string
	warn                 func(string)

	mu      sync.Mutex
	pending *servicev1.Loop
	timer   *time.Timer
	written time.Time
	failed  bool
}

// NewFile returns a File. The log is the truth, so a failure to write is only a warning.
func NewFile(projectDir, storeDir string, warn func(string)) *File {
	return &File{projectDir: projectDir, storeDir: storeDir, warn: warn}
}

// Latest returns the ID of the loop last started or resumed here, or "".
func (f *File) Latest() string {
	id, _ := os.ReadFile(filepath.Join(f.storeDir, "latest"))
	return string(id)
}

// Claim makes a loop the folder's latest.
func (f *File) Claim(id string) error {
	return f.locked(func() error { return f.replace(filepath.Join(f.storeDir, "latest"), []byte(id)) })
}

// Update writes the loop's state soon, if it is the latest by then.
func (f *File) Update(view *servicev1.Loop) {
	if view.GetId() != f.Latest() {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = view
	if f.timer == nil {
		f.timer = time.AfterFunc(interval-time.Since(f.written), f.Flush)
	}
}

// Flush writes what Update has been given.
func (f *File) Flush() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.timer == nil {
		return
	}
	f.timer.Stop()
	f.timer, f.written = nil, time.Now()
	if err := f.locked(f.write); err != nil && !f.failed {
		f.failed = true
		f.warn(fmt.Sprintf("%s could not be written: %v; `agentloop status --json` prints the same", Name, err))
	}
}

func (f *File) write() error {
	if f.pending.GetId() != f.Latest() {
		return nil
	}
	content, err := Marshal(Of(f.pending), "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(f.projectDir, Name)
	if err := f.backUpForeign(path); err != nil {
		return err
	}
	return f.replace(path, content)
}

func (f *File) backUpForeign(path string) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var present struct{ Generator string }
	if err != nil || json.Unmarshal(content, &present) == nil && present.Generator == generator {
		return err
	}
	backup := filepath.Join(f.storeDir, "etapas-"+time.Now().Format("20060102-150405.000")+".backup.json")
	if err := f.replace(backup, content); err != nil {
		return err
	}
	f.warn(fmt.Sprintf("agentloop did not write the %s that was here; it is kept as %s", Name, backup))
	return nil
}

// replace drafts in the store, so that a kill leaves nothing in the project.
func (f *File) replace(path string, content []byte) error {
	draft := filepath.Join(f.storeDir, "draft")
	if err := os.WriteFile(draft, content, 0o644); err != nil {
		return err
	}
	if err := os.Rename(draft, path); !errors.Is(err, syscall.EXDEV) {
		return err
	}
	return renameio.WriteFile(path, content, 0o644)
}

func (f *File) locked(do func() error) error {
	lock := flock.New(filepath.Join(f.storeDir, "etapas.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}
