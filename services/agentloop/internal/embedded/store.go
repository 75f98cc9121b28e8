package embedded

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// Store is the absolute path of the folder that holds an engine's state.
type Store string

// StoreOf returns a project's store.
func StoreOf(projectDir string) Store {
	return Store(filepath.Join(projectDir, ".agentloop"))
}

// Path returns the path of something in the store.
func (s Store) Path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// Used reports whether an engine has ever run on the store. To its own tasks
// the sandbox shows it as empty.
func (s Store) Used() bool {
	_, err := os.Stat(s.Path("nats"))
	return !errors.Is(err, fs.ErrNotExist) || sandbox.Supervises(string(s), os.Getpid())
}

// Create makes the folder, which ignores itself in git.
func (s Store) Create() error {
	err := os.MkdirAll(s.Path("pools"), 0o700)
	if ignore, _ := os.ReadFile(s.Path(".gitignore")); err == nil && len(ignore) == 0 {
		err = os.WriteFile(s.Path(".gitignore"), []byte("*\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("the store cannot be made: %w; run in a folder that you can write to", err)
	}
	return nil
}

// leaseKey outlives a host, so that its successor honours its leases. Only the host calls it.
func (s Store) leaseKey() ([]byte, error) {
	if key, _ := os.ReadFile(s.Path("lease.key")); len(key) > 0 {
		return key, nil
	}
	key := []byte(rand.Text())
	return key, os.WriteFile(s.Path("lease.key"), key, 0o600)
}

// A pool lives as long as its command holds this file's lock, which the kernel
// frees however the command ends.
func (s Store) poolLock(name string) string {
	return s.Path("pools", filepath.Base(name)+".lock")
}

func (s Store) poolAlive(pool eventlog.Pool) bool {
	lock := flock.New(s.poolLock(pool.Name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if free {
		_ = os.Remove(lock.Path()) // only tidying
	}
	return !free && !errors.Is(err, fs.ErrNotExist)
}
