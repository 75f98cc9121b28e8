package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

var (
	errStarting = errors.New("starting")
	errStopping = errors.New("stopping")
)

// Probes answers /healthz, /readyz and /metrics, with no token.
type Probes struct {
	mux   *http.ServeMux
	web   *http.Server
	check atomic.Pointer[func() error]
}

// serveProbes answers on listener until Close. It is not ready until ReadyWhen.
func serveProbes(listener net.Listener, metrics http.Handler) *Probes {
	p := &Probes{mux: http.NewServeMux()}
	p.ReadyWhen(func() error { return errStarting })
	p.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	p.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := p.Ready(); err != nil {
			http.Error(w, "not ready: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	p.mux.Handle("GET /metrics", metrics)
	p.web = serveWeb(listener, p.mux)
	return p
}

func serveWeb(listener net.Listener, routes http.Handler) *http.Server {
	web := &http.Server{
		Handler: routes, ReadHeaderTimeout: handshakeTime, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	go web.Serve(listener) //nolint:errcheck // it ends only by Close
	return web
}

// ReadyWhen sets what says why the process is not ready.
func (p *Probes) ReadyWhen(check func() error) { p.check.Store(&check) }

// Stopping makes the process unready for good.
func (p *Probes) Stopping() { p.ReadyWhen(func() error { return errStopping }) }

// Ready returns why the process is not ready, or nil.
func (p *Probes) Ready() error { return (*p.check.Load())() }

// Close lets the requests in flight finish, briefly.
func (p *Probes) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if p.web.Shutdown(ctx) != nil {
		_ = p.web.Close()
	}
}
