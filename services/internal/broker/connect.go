package broker

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A request that a change of leader swallowed is sent again after this long.
const requestTimeout = 5 * time.Second

// External says how to reach a NATS server or cluster.
type External struct {
	// URLs are separated by commas.
	URLs                  string
	User, Password, Token string
	// These name files.
	Creds, CA, Cert, Key string
	// Replicas is zero for three on a cluster, and else one.
	Replicas int
}

// ErrUnreachable says that no server answered, as opposed to one that refused.
var ErrUnreachable = errors.New("no NATS server answers")

// Connect tries once. After that the connection mends itself for as long as it takes.
func Connect(external External, name string) (*Broker, error) {
	options := []nats.Option{
		nats.Name(name), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(2 * time.Second), nats.MaxPingsOutstanding(3),
		// A write that waited out an outage in a buffer would land long after its caller gave up.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("NATS reported an error", "error", err) }),
		nats.DisconnectErrHandler(func(conn *nats.Conn, err error) {
			if !conn.IsClosed() {
				slog.Warn("lost NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) { slog.Info("reached NATS again", "url", conn.ConnectedUrlRedacted()) }),
		nats.UserInfo(external.User, external.Password), nats.Token(external.Token), nats.SyncQueueLen(syncQueue),
	}
	if external.Creds != "" {
		options = append(options, nats.UserCredentials(external.Creds))
	}
	if external.CA != "" {
		options = append(options, nats.RootCAs(external.CA))
	}
	if external.Cert != "" || external.Key != "" {
		options = append(options, nats.ClientCert(external.Cert, external.Key))
	}
	conn, err := nats.Connect(external.URLs, options...)
	// A server that is dying hangs up, and so does a proxy in front of one that is down.
	if _, network := errors.AsType[net.Error](err); network || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	if err != nil {
		return nil, err
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err == nil {
		err = checkServer(conn)
	}
	clustered := conn.ConnectedClusterName() != ""
	// A server that has just gone seems to have neither JetStream nor peers.
	if !conn.IsConnected() || conn.Stats().Reconnects > 0 {
		err = ErrUnreachable
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	broker := &Broker{JetStream: js, Replicas: external.Replicas}
	if broker.Replicas == 0 {
		broker.Replicas = 1
		if clustered {
			broker.Replicas = 3
		}
	}
	return broker, nil
}

func checkServer(conn *nats.Conn) error {
	var major, minor int
	if _, err := fmt.Sscanf(conn.ConnectedServerVersion(), "%d.%d", &major, &minor); err == nil && major == 2 && minor < 12 {
		return fmt.Errorf("the server is NATS %s, which has no atomic batches or schedules; use 2.15 or later", conn.ConnectedServerVersion())
	}
	if enabled, _ := conn.ConnectedServerJetStream(); !enabled {
		return errors.New("the server has no JetStream; start it with -js")
	}
	if conn.MaxPayload() < 1<<20 {
		return fmt.Errorf("the server's max_payload is %d bytes; raise it to 1MB", conn.MaxPayload())
	}
	return nil
}
