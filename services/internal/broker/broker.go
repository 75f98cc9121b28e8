// Package broker gives the services JetStream: a NATS server inside the
// process, or a connection to one outside it.
package broker

import (
	"context"
	"errors"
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
	server     *server.Server
	unwritable <-chan error
	// sealStore follows a clean stop.
	sealStore func()
}

// Start runs a server that listens on no socket. NATS does not lock dir: the caller must.
// Writes are synced before they are acknowledged.
func Start(dir string) (*Broker, error) {
	// A later NATS may have written the files, so this one must not so much as open them.
	if err := storeformat.Claim(dir); err != nil {
		return nil, err
	}
	listed, err := checkInventory(dir)
	if err != nil {
		return nil, err
	}
	srv, err := server.NewServer(&server.Options{
		DontListen: true,
		NoSigs:     true,
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
		// The default is a share of the space that is free now, against which what is stored already counts too.
		JetStreamMaxStore: 1 << 60,
	})
	if err != nil {
		return nil, err
	}
	log := &serverLog{stopped: make(chan error, 1)}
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
	b := &Broker{JetStream: js, Replicas: 1, unwritable: log.stopped, server: srv, sealStore: func() {}}
	if err := checkRecovered(dir, b.has); err != nil {
		b.Stop()
		return nil, err
	}
	b.sealStore = func() { listed.write(dir) }
	return b, nil
}

// Watch returns an error if the embedded server gives up writing, as it does until it is started again.
func (b *Broker) Watch(ctx context.Context) error {
	select {
	case err := <-b.unwritable:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (b *Broker) has(stream string) bool {
	_, err := b.JetStream.Stream(context.Background(), stream)
	return !errors.Is(err, jetstream.ErrStreamNotFound)
}

// Stop delivers what was published and closes the store.
func (b *Broker) Stop() {
	_ = b.JetStream.Conn().FlushTimeout(time.Second) // a lost acknowledgement only repeats a delivery
	b.JetStream.Conn().Close()
	if b.server != nil {
		b.server.Shutdown()
		b.server.WaitForShutdown()
		b.sealStore()
	}
}
