package blob_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func TestAReadNeedsNoNewConsumerAndNoticesALostChunk(t *testing.T) {
	js, ctx := natstest.Cluster(t, 3)[0], t.Context()
	store, content := blob.NewBuckets(js, 3).Store("n"), make([]byte, 1200<<10)
	_, _ = rand.Read(content)
	stored, err := store.PutBytes(ctx, content)
	if err != nil {
		t.Fatal(err)
	}
	stream, err := js.Stream(ctx, "OBJ_artifacts-n")
	if err != nil {
		t.Fatal(err)
	}
	config := stream.CachedInfo().Config
	config.MaxConsumers = 1
	_, updateErr := js.UpdateStream(ctx, config)
	if _, err := stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "only"}); err != nil || updateErr != nil {
		t.Fatal(err, updateErr)
	}
	if got, err := store.Bytes(ctx, stored); err != nil || !bytes.Equal(got, content) {
		t.Fatalf("read %d bytes: %v", len(got), err)
	}
	if err := stream.DeleteMsg(ctx, 2); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Bytes(ctx, stored); !errors.Is(err, blob.ErrNotFound) {
		t.Fatalf("without a chunk: %v", err)
	}
}
