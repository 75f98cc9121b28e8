package blob_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func TestASweepTakesOnlyOldBlobsThatNobodyUses(t *testing.T) {
	js := natstest.JetStream(t)
	buckets := blob.NewBuckets(js, 1)
	buckets.Expire(time.Nanosecond)
	content := func(name string) []byte { return bytes.Repeat([]byte(name), 200_000) }
	put := func(store *blob.Store, name string) *eventsv1.Blob {
		stored, err := store.PutBytes(t.Context(), content(name))
		if err != nil {
			t.Fatal(err)
		}
		return stored
	}
	store := buckets.Store("n")
	unused, kept := put(store, "unused"), put(buckets.Kept("n"), "kept")
	stay := map[string]*eventsv1.Blob{"named": put(store, "named"), "reused": put(store, "reused")}
	if _, err := js.Publish(t.Context(), "$O.artifacts-n.C.cutOff", []byte("the start of an upload")); err != nil {
		t.Fatal(err)
	}
	cutoff := time.Now()
	stay["new"] = put(store, "new")
	removed, err := buckets.Sweep(t.Context(), cutoff, func(_ context.Context, _ string, visit func(*eventsv1.Blob)) error {
		visit(stay["named"])
		put(store, "reused")
		return nil
	})
	if present, _ := store.Has(t.Context(), unused); err != nil || removed != 1 || present {
		t.Fatal(removed, present, err)
	}
	for name, named := range stay {
		if got, err := store.Bytes(t.Context(), named); err != nil || !bytes.Equal(got, content(name)) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := buckets.Kept("n").Bytes(t.Context(), kept); err != nil {
		t.Error(err)
	}
	// Each blob has a subject for its name and one for its bytes.
	if stream, err := js.Stream(t.Context(), "OBJ_artifacts-n"); err != nil || int(stream.CachedInfo().State.NumSubjects) != 2*len(stay) {
		t.Error("something of the removed blob or the broken upload is left", err)
	}
	if _, err := store.Bytes(t.Context(), put(store, "unused")); err != nil {
		t.Error("it cannot be stored again", err)
	}
}
