// Package natstest gives tests a real JetStream.
package natstest

import (
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

// JetStream starts a server that stops with the test.
func JetStream(tb testing.TB) jetstream.JetStream {
	tb.Helper()
	running, err := broker.Start(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(running.Stop)
	return running.JetStream
}

// Blobs returns an empty blob store on a server of its own.
func Blobs(tb testing.TB) *blob.Store {
	tb.Helper()
	return blob.NewBuckets(JetStream(tb), 1).Store("test")
}
