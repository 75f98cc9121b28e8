package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/hold"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/roster"
	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// natsPatience is for a NATS that is being started at the same time.
const natsPatience = time.Minute

func (s *server) lockDataDir() error {
	if err := os.MkdirAll(s.DataDir, 0o700); err != nil {
		return fmt.Errorf("--data-dir: %w; name a folder that you can write to", err)
	}
	lock := flock.New(filepath.Join(s.DataDir, "server.lock"))
	if free, err := lock.TryLock(); err != nil {
		return fmt.Errorf("--data-dir: %w; name a folder that you can write to", err)
	} else if !free {
		return fmt.Errorf("another server is using %s; stop it, or give another --data-dir", s.DataDir)
	}
	s.onStop(func() { _ = lock.Close() })
	return nil
}

func (s *server) loadTenants() (*tenancy.Directory, error) {
	switch {
	case s.NoAuth:
		return tenancy.Open(), nil
	case s.AccessFile == "" && s.NATS.URLs != "":
		return tenancy.Closed(), nil
	case s.AccessFile == "":
		s.AccessFile = filepath.Join(s.DataDir, "config.yaml")
		if err := writeFirstConfig(s.AccessFile, filepath.Join(s.DataDir, "admin.token")); err != nil {
			return nil, err
		}
	}
	return tenancy.Load(s.AccessFile)
}

// writeFirstConfig puts the token in a file, since logs are kept and shared.
func writeFirstConfig(path, tokenFile string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	token, hash := tenancy.Mint()
	config := fmt.Sprintf("namespaces:\n  default:\n    tokens:\n      - {name: admin, role: admin, sha256: %q}\n", hash)
	slog.Info("no --config was given, so one was written, with an admin token for --token-file", "config", path, "token_file", tokenFile)
	return errors.Join(os.WriteFile(tokenFile, []byte(token+"\n"), 0o600), os.WriteFile(path, []byte(config), 0o600))
}

// openStore fills in all of w that lies in NATS.
func (s *server) openStore(ctx context.Context, w *node.Wiring) (err error) {
	// A deadline would replace each request's own, much shorter one.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(natsPatience, cancel).Stop()
	if s.NATS.URLs == "" {
		w.NATS, err = broker.Start(filepath.Join(s.DataDir, "nats"))
	} else {
		err = broker.Patiently(ctx, "connect", func() error {
			w.NATS, err = broker.Connect(s.NATS, "agentloop "+strings.Join(s.Services, " "))
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("NATS cannot be used: %w", err)
	}
	s.onStop(w.NATS.Stop)
	js, replicas := w.NATS.JetStream, w.NATS.Replicas
	w.Blobs = blob.NewBuckets(js, replicas)
	err = broker.Patiently(ctx, "open the streams", func() (err error) {
		if w.Log, err = eventlog.Open(ctx, js, w.Blobs, replicas); err != nil || !s.runs("gateway", "dispatcher") {
			return err
		}
		if w.Books, err = books.Open(ctx, js, replicas, w.Log); err != nil {
			return err
		}
		if w.Holds, err = hold.Open(ctx, js, replicas, w.Books, s.tenants); err != nil {
			return err
		}
		if w.Roster, err = roster.Open(ctx, js, replicas, s.Settings.Lease); err != nil || !s.runs("dispatcher") {
			return err
		}
		w.LeaseKey, err = leaseKey(ctx, js, replicas)
		return err
	})
	if _, newer := errors.AsType[*storeformat.NewerError](err); newer {
		return err
	} else if err != nil {
		return fmt.Errorf("%w; check that NATS has JetStream with storage on at least --replicas (%d) servers, and that this account may use it", err, replicas)
	}
	return nil
}

// leaseKey is made by the first dispatcher, and shared by all.
func leaseKey(ctx context.Context, js jetstream.JetStream, replicas int) ([]byte, error) {
	bucket, err := queue.Bucket(ctx, js, jetstream.KeyValueConfig{Bucket: "keys", Replicas: replicas})
	if err != nil {
		return nil, err
	}
	// Whoever loses this race reads the winner's key.
	_, createErr := bucket.Create(ctx, "lease", []byte(rand.Text()))
	entry, err := bucket.Get(ctx, "lease")
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return nil, errors.Join(broker.ErrBehind, createErr)
	} else if err != nil {
		return nil, err
	}
	return entry.Value(), nil
}
