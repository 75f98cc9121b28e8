package e2e

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// badLine carries plain-text connections to a server, and damages them when told to.
type badLine struct {
	address string
	// cutAfter counts down the bytes, either way, until a connection is cut.
	cutAfter atomic.Int64
	cuts     atomic.Int32
	// garble changes the word "intact" on its way to a client.
	garble atomic.Bool
}

func newBadLine(tb testing.TB, server string) *badLine {
	tb.Helper()
	listener, err := new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0")
	equal(tb, err, nil)
	tb.Cleanup(func() { _ = listener.Close() })
	line := &badLine{address: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := new(net.Dialer).DialContext(tb.Context(), "tcp", server)
			if err != nil {
				_ = near.Close()
				continue
			}
			go line.carry(far, near, false)
			go line.carry(near, far, true)
		}
	}()
	return line
}

func (l *badLine) carry(to io.WriteCloser, from io.ReadCloser, toClient bool) {
	defer to.Close()
	defer from.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if left := l.cutAfter.Add(-int64(n)); left <= 0 && left+int64(n) > 0 {
			l.cuts.Add(1)
			return
		}
		piece := buffer[:n]
		if toClient && l.garble.Load() {
			piece = bytes.ReplaceAll(piece, []byte("intact"), []byte("broken"))
		}
		if _, failed := to.Write(piece); err != nil || failed != nil {
			return
		}
	}
}
