package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"
)

const handshakeTime = 10 * time.Second

// port shares one listener: HTTP/2 is gRPC's, and HTTP/1.1 the web server's.
// Serving gRPC through net/http instead would read uploads into memory without bound.
type port struct {
	listener net.Listener
	// tls is nil for plain text.
	tls       func() *tls.Config
	grpc, web *branch
}

func newPort(listener net.Listener, config func() *tls.Config) *port {
	return &port{listener: listener, tls: config, grpc: newBranch(listener.Addr()), web: newBranch(listener.Addr())}
}

// serve returns when the listener is closed.
func (p *port) serve() {
	for {
		conn, err := p.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			slog.Warn("a connection could not be accepted", "error", err)
			time.Sleep(100 * time.Millisecond)
		default:
			go p.route(conn)
		}
	}
}

func (p *port) route(raw net.Conn) {
	sniff := p.peek
	if p.tls != nil {
		sniff = p.handshake
	}
	_ = raw.SetDeadline(time.Now().Add(handshakeTime)) // it fails only on a closed connection
	conn, isGRPC, err := sniff(raw)
	_ = raw.SetDeadline(time.Time{})
	switch {
	case err != nil:
		slog.Debug("dropped a connection", "from", raw.RemoteAddr(), "error", err)
		_ = raw.Close()
	case isGRPC:
		p.grpc.give(conn)
	default:
		p.web.give(conn)
	}
}

func (p *port) handshake(raw net.Conn) (net.Conn, bool, error) {
	config := p.tls()
	// Only gRPC offers nothing but h2.
	config.NextProtos = []string{"http/1.1", "h2"}
	conn := tls.Server(raw, config)
	err := conn.HandshakeContext(context.Background())
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(raw, "HTTP/1.0 400 Bad Request\r\n\r\nThis port speaks TLS; use https://.\n")
	}
	return conn, conn.ConnectionState().NegotiatedProtocol == "h2", err
}

func (p *port) peek(raw net.Conn) (net.Conn, bool, error) {
	const preface = "PRI "
	conn := peeked{raw, bufio.NewReaderSize(raw, len(preface))}
	start, err := conn.reader.Peek(len(preface))
	return conn, string(start) == preface, err
}

type peeked struct {
	net.Conn
	reader *bufio.Reader
}

func (c peeked) Read(p []byte) (int, error) { return c.reader.Read(p) }

// branch is a listener that is given its connections.
type branch struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newBranch(addr net.Addr) *branch {
	return &branch{addr: addr, conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (b *branch) give(conn net.Conn) {
	select {
	case b.conns <- conn:
		return
	case <-b.closed:
	case <-time.After(handshakeTime):
	}
	_ = conn.Close()
}

func (b *branch) Accept() (net.Conn, error) {
	select {
	case conn := <-b.conns:
		return conn, nil
	case <-b.closed:
		return nil, net.ErrClosed
	}
}

func (b *branch) Close() error {
	b.once.Do(func() { close(b.closed) })
	return nil
}

func (b *branch) Addr() net.Addr { return b.addr }
