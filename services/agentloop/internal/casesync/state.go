package casesync

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

const (
	lockPoll = 20 * time.Millisecond
	// saveEvery bounds what a killed command forgets. The next one finds the
	// same files in step, unless they have been edited since.
	saveEvery = time.Second
)

// state is what a folder remembers about one namespace of one server.
type state struct {
	dir     string
	records map[string]record
	// lock is nil in a dry run.
	lock    *flock.Flock
	changed bool
	saved   time.Time
	// flush comes before each save, or a file that a power cut took would look deleted on purpose.
	flush func()
}

// record counts a file's versions on the server.
type record struct {
	// Base is the version on which both sides last agreed, and SHA256 its hash.
	Base   int    `json:"base,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// Shown is the version that an open conflict was reported with.
	Shown int `json:"shown,omitempty"`
}

// openState waits for any other push or pull in the folder.
func openState(ctx context.Context, config Config, flush func()) (*state, error) {
	name := blob.Hash([]byte(config.Server + "\x00" + config.Namespace))[:12]
	s := &state{dir: filepath.Join(config.StateDir, name), saved: time.Now(), flush: flush}
	if !config.DryRun {
		s.lock = flock.New(filepath.Join(config.StateDir, "lock"))
		err := os.MkdirAll(s.dir, 0o700)
		if err == nil {
			_, err = s.lock.TryLockContext(ctx, lockPoll)
		}
		if err != nil {
			return nil, fmt.Errorf("locking the cases: %w; run in a folder that you can write to", err)
		}
	}
	content, err := os.ReadFile(s.file())
	if err == nil {
		err = json.Unmarshal(content, &s.records)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		config.Warn(fmt.Sprintf("%s cannot be read (%v); going on as in a fresh clone", s.file(), err))
		s.changed = true
	}
	if err != nil || s.records == nil {
		s.records = map[string]record{}
	}
	return s, nil
}

func (s *state) file() string { return filepath.Join(s.dir, "base.json") }

// recall passes over a base that the server does not know, as after a restore.
func (s *state) recall(all []*pair) {
	for _, p := range all {
		if r := s.records[p.key]; 0 < r.Base && r.Base <= len(p.server) && p.server[r.Base-1] == r.SHA256 {
			p.base = r.Base
		}
	}
}

// agree records that both sides have the server's present version.
func (s *state) agree(p *pair) {
	if s.records[p.key].Shown > 0 && s.lock != nil {
		_ = os.Remove(filepath.Join(s.dir, "server", p.name)) // only tidying
	}
	s.set(p, record{Base: len(p.server), SHA256: p.remote()})
}

func (s *state) set(p *pair, r record) {
	s.changed = s.changed || s.records[p.key] != r
	s.records[p.key] = r
}

// show returns the path of a copy of the server's text, if it has any.
func (s *state) show(p *pair, text string) (string, error) {
	r := s.records[p.key]
	// Zero would mean that nothing was shown.
	r.Shown = max(1, len(p.server))
	s.set(p, r)
	if text == "" {
		return "", nil
	}
	return writeCopy(filepath.Join(s.dir, "server", p.name), []byte(text))
}

func (s *state) changedSinceShown(p *pair) bool {
	shown := s.records[p.key].Shown
	return shown > 0 && shown != len(p.server)
}

// keep returns the path of a copy of what is about to be replaced.
func (s *state) keep(p *pair, content []byte) (string, error) {
	return writeCopy(filepath.Join(s.dir, "replaced", p.local[:12], p.name), content)
}

func writeCopy(path string, content []byte) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content, 0o600)
}

func (s *state) saveIfDue() error {
	if time.Since(s.saved) < saveEvery {
		return nil
	}
	return s.save()
}

func (s *state) save() error {
	if !s.changed || s.lock == nil {
		return nil
	}
	s.flush()
	content, err := json.Marshal(s.records)
	if err == nil {
		err = renameio.WriteFile(s.file(), content, 0o600)
	}
	s.changed, s.saved = err != nil, time.Now()
	return err
}

func (s *state) close() error {
	if s.lock == nil {
		return nil
	}
	return cmp.Or(s.save(), s.lock.Close())
}
