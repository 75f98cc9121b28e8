package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

// Local is a console on a port of its own, for its Owner alone.
type Local struct {
	// URL has the secret in its fragment, which a browser sends nowhere. The page
	// sends it as a bearer token: a cookie would also go to every other port.
	URL string

	listener net.Listener
	server   *http.Server
}

type fromAgentKey struct{}

// NewLocal returns a console with a new secret. The config must have an Owner.
func NewLocal(listener net.Listener, config Config) *Local {
	secret, mux := rand.Text(), http.NewServeMux()
	register(mux, config, func(r *http.Request) error {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secret)) != 1 {
			return status.Error(codes.Unauthenticated, "open the whole address that `agentloop ui` printed; it changes each time")
		}
		if fromAgent, _ := r.Context().Value(fromAgentKey{}).(func() bool); fromAgent() {
			return status.Error(codes.PermissionDenied, "an agent or a gate may not use the console of the engine that runs it")
		}
		return nil
	})
	return &Local{URL: "http://" + listener.Addr().String() + root + "#key=" + secret, listener: listener, server: &http.Server{
		Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, fromAgentKey{}, sync.OnceValue(func() bool {
				return sandbox.Connected(config.Owner.Store, portOf(conn.RemoteAddr()), portOf(conn.LocalAddr()))
			}))
		},
	}}
}

func portOf(address net.Addr) uint16 {
	parsed, _ := netip.ParseAddrPort(address.String()) // it is TCP's
	return parsed.Port()
}

// Serve answers until ctx ends.
func (l *Local) Serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, func() { _ = l.server.Close() })()
	if err := l.server.Serve(l.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
