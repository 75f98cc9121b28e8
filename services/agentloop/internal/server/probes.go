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

	"github.com/prometheus/client_golang/prometheus/promhttp"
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

// ServeProbes answers on listener until Close. It is not ready until ReadyWhen.
func ServeProbes(listener net.Listener) *Probes {
	p := &Probes{mux: http.NewServeMux()}
	p.ReadyWhen(func() error { return errStarting })
	p.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	p.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := p.ready(); err != nil {
			http.Error(w, "not ready: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	p.mux.Handle("GET /metrics", promhttp.Handler())
	p.web = &http.Server{
		Handler: p.mux, ReadHeaderTimeout: handshakeTime, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	go p.web.Serve(listener) //nolint:errcheck // it ends only by Close
	return p
}

// ReadyWhen sets what says why the process is not ready.
func (p *Probes) ReadyWhen(check func() error) { p.check.Store(&check) }

// Stopping makes the process unready for good.
func (p *Probes) Stopping() { p.ReadyWhen(func() error { return errStopping }) }

func (p *Probes) ready() error { return (*p.check.Load())() }

// Close lets the requests in flight finish, briefly.
func (p *Probes) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if p.web.Shutdown(ctx) != nil {
		_ = p.web.Close()
	}
}
