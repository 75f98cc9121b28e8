package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
)

// Replica i of a service listens on the ith of these, and all on one port.
var replicaIPs = []string{"127.0.0.1", "127.0.0.2"}

func at(replica, port int) string { return fmt.Sprintf("%s:%d", replicaIPs[replica], port) }

// network hands out ports, and holds the links.
type network struct {
	links []*link
	held  []net.Listener
	last  int
	err   error
}

// listen takes one port on every replica's address. It stays below the ports that the
// kernel gives to clients, so that a restarted server gets its own back.
func (n *network) listen(ctx context.Context) (port int, listeners []net.Listener) {
	const first, count = 30000, 2700
	if n.last == 0 {
		n.last = rand.N(count) //nolint:gosec // two runs at once should not meet
	}
	var err error
	for range count {
		n.last++
		port, listeners = first+n.last%count, nil
		for i := range replicaIPs {
			var listener net.Listener
			if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", at(i, port)); err != nil {
				break
			}
			listeners, n.held = append(listeners, listener), append(n.held, listener)
		}
		if err == nil {
			return port, listeners
		}
	}
	n.err = err
	return 0, nil
}

func (n *network) freePort(ctx context.Context) int {
	port, listeners := n.listen(ctx)
	for _, listener := range listeners {
		_ = listener.Close()
	}
	return port
}

// connect returns the port by which from reaches the replicas that listen on target.
func (n *network) connect(ctx context.Context, from *process, target int, replicas ...*process) int {
	port, listeners := n.listen(ctx)
	if n.err != nil {
		return 0
	}
	for i, replica := range replicas {
		l := &link{from: from, to: replica, listener: listeners[i]}
		n.links = append(n.links, l)
		go l.serve(ctx, at(i, target))
	}
	return port
}

// deadEnd returns an address that refuses everybody. Its port is held, so that nobody else takes it.
func (n *network) deadEnd(ctx context.Context) string {
	port, _ := n.listen(ctx)
	return fmt.Sprint("127.0.0.3:", port)
}

func (n *network) close() {
	for _, listener := range n.held {
		_ = listener.Close()
	}
}
