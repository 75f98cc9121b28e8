package eventlog

import (
	"errors"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/storeformat"
)

func TestAStreamOfANewerFormatIsRefused(t *testing.T) {
	js := natstest.JetStream(t)
	log, err := Open(t.Context(), js, blob.NewBuckets(js, 1), 1)
	if err != nil {
		t.Fatal(err)
	}
	config := log.stream.CachedInfo().Config
	if config.Metadata[formatKey] == "" {
		t.Fatal("a new stream does not say its format")
	}
	config.Metadata[formatKey] = "99"
	if _, err := js.UpdateStream(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	_, err = Open(t.Context(), js, blob.NewBuckets(js, 1), 1)
	if newer, refused := errors.AsType[*storeformat.NewerError](err); !refused || newer.Format != 99 {
		t.Fatalf("got %v", err)
	}
}
