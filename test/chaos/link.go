package main

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// link is a proxy that carries one process's connections to another.
type link struct {
	from, to *process
	listener net.Listener
	// A cut link holds its bytes without a word to either end, as a network does.
	cut   atomic.Bool
	delay atomic.Int64
}

func (l *link) serve(ctx context.Context, target string) {
	for {
		near, err := l.listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer near.Close()
			far, err := new(net.Dialer).DialContext(ctx, "tcp", target)
			if err != nil {
				return
			}
			defer far.Close()
			var both sync.WaitGroup
			both.Go(func() { l.carry(near, far) })
			both.Go(func() { l.carry(far, near) })
			both.Wait()
		}()
	}
}

// carry reads on while earlier bytes are delayed, so a slow link keeps its bandwidth.
func (l *link) carry(from, to net.Conn) {
	type piece struct {
		bytes []byte
		due   time.Time
	}
	pieces := make(chan piece, 256)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			pieces <- piece{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(l.delay.Load()))}
			if err != nil {
				return
			}
		}
	}()
	for next := range pieces {
		time.Sleep(time.Until(next.due))
		for l.cut.Load() {
			time.Sleep(10 * time.Millisecond)
		}
		// The other direction meets the same error, and ends this one.
		_, _ = to.Write(next.bytes)
	}
	_ = to.Close()
}
