package blob_test

import (
	"bytes"
	"context"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func storesWhole(t *testing.T, store *blob.Store, content []byte) {
	t.Helper()
	stored, err := store.PutBytes(t.Context(), content)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := store.Bytes(t.Context(), stored); err != nil || !bytes.Equal(got, content) {
		t.Errorf("%d bytes came back as %d: %v", len(content), len(got), err)
	}
}

// An election can drop a chunk and keep the next message. A size limit does the same on demand.
func TestABlobWhoseChunkWasLostCanBeStoredAgain(t *testing.T) {
	js := natstest.JetStream(t)
	store := blob.NewBuckets(js, 1).Store("n")
	storesWhole(t, store, bytes.Repeat([]byte("first"), 2000))
	limit := func(size int32) {
		stream, err := js.Stream(t.Context(), "OBJ_artifacts-n")
		if err != nil {
			t.Fatal(err)
		}
		config := stream.CachedInfo().Config
		config.MaxMsgSize = size
		if _, err := js.UpdateStream(t.Context(), config); err != nil {
			t.Fatal(err)
		}
	}
	content := bytes.Repeat([]byte("second"), 2000)
	limit(2000)
	if _, err := store.PutBytes(t.Context(), content); err == nil {
		t.Fatal("the chunk was not refused")
	}
	limit(-1)
	storesWhole(t, store, content)
}

// deaf stores an object's name, and loses the acknowledgement.
type deaf struct{ jetstream.JetStream }

func (d deaf) PublishMsg(ctx context.Context, msg *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	ack, err := d.JetStream.PublishMsg(ctx, msg, options...)
	if err == nil && strings.Contains(msg.Subject, ".M.") {
		return nil, nats.ErrTimeout
	}
	return ack, err
}

func TestABlobKeepsItsChunksWhenAnAcknowledgementIsLost(t *testing.T) {
	js, content := natstest.JetStream(t), bytes.Repeat([]byte("x"), 1<<20)
	if _, err := blob.NewBuckets(deaf{js}, 1).Store("n").PutBytes(t.Context(), content); err == nil {
		t.Fatal("no acknowledgement was lost")
	}
	storesWhole(t, blob.NewBuckets(js, 1).Store("n"), content)
}
