// Package broker gives the services JetStream: a NATS server inside the
// process, or a connection to one outside it.
package broker

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
)

// syncQueue holds the largest page that anyone reads. Each read allocates one, and the default is 512 KB.
const syncQueue = 2048

// Broker is a connection to NATS.
type Broker struct {
	JetStream jetstream.JetStream
	// Replicas is how many copies a new stream should have.
	Replicas int
	// server is nil for an external one.
	server *server.Server
}

// Start runs a server that listens on no socket. NATS does not lock dir: the caller must.
// Writes are synced before they are acknowledged.
func Start(dir string) (*Broker, error) {
	// A later NATS may have written the files, so this one must not so much as open them.
	if err := storeformat.Claim(dir); err != nil {
		return nil, err
	}
	srv, err := server.NewServer(&server.Options{
		DontListen: true,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
	})
	if err != nil {
		return nil, err
	}
	log := &fatalLog{}
	srv.SetLogger(log, false, false)
	srv.Start()
	if err := log.err(); err != nil {
		srv.Shutdown()
		return nil, err
	}
	if !srv.ReadyForConnections(time.Minute) {
		srv.Shutdown()
		return nil, errors.New("the NATS server did not start")
	}
	conn, err := nats.Connect("", nats.InProcessServer(srv), nats.MaxReconnects(-1), nats.SyncQueueLen(syncQueue),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		srv.Shutdown()
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(30*time.Second))
	if err != nil {
		srv.Shutdown()
		return nil, err
	}
	return &Broker{JetStream: js, Replicas: 1, server: srv}, nil
}

// Stop delivers what was published and closes the store.
func (b *Broker) Stop() {
	_ = b.JetStream.Conn().FlushTimeout(time.Second) // a lost acknowledgement only repeats a delivery
	b.JetStream.Conn().Close()
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
	}
}

// fatalLog keeps the reason why the server could not start, which it only logs.
type fatalLog struct {
	mu    sync.Mutex
	fatal error
}

func (l *fatalLog) Fatalf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fatal = errors.Join(l.fatal, fmt.Errorf(format, args...))
}

func (l *fatalLog) err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fatal
}

func (*fatalLog) Noticef(string, ...any) {}
func (*fatalLog) Warnf(string, ...any)   {}
func (*fatalLog) Errorf(string, ...any)  {}
func (*fatalLog) Debugf(string, ...any)  {}
func (*fatalLog) Tracef(string, ...any)  {}
