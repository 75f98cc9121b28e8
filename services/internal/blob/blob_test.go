package blob_test

import (
	"bytes"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func TestBlobsComeBackWholeAndStayInTheirNamespace(t *testing.T) {
	buckets := blob.NewBuckets(natstest.JetStream(t), 1)
	for _, size := range []int{0, blob.InlineLimit, blob.InlineLimit + 1, 3 << 20} {
		content := bytes.Repeat([]byte("x"), size)
		var storing sync.WaitGroup
		for range 4 {
			storing.Go(func() {
				stored, err := buckets.Store("ours").PutBytes(t.Context(), content)
				if got, readErr := buckets.Store("ours").Bytes(t.Context(), stored); err != nil || readErr != nil || !bytes.Equal(got, content) {
					t.Errorf("%d bytes came back as %d: %v, %v", size, len(got), err, readErr)
				}
				if _, err := buckets.Store("theirs").Bytes(t.Context(), stored); errors.Is(err, blob.ErrNotFound) != (size > blob.InlineLimit) {
					t.Errorf("%d bytes, read from another namespace: %v", size, err)
				}
			})
		}
		storing.Wait()
	}
}

func TestBytesThatDoNotMatchTheirHashAreNotStored(t *testing.T) {
	backend := blob.NewBuckets(natstest.JetStream(t), 1).Backend("n")
	claimed := &eventsv1.Blob{Sha256: blob.Hash([]byte("true")), Size: 4}
	for _, content := range []string{"fake", "tru", "true and more"} {
		err := backend.Put(t.Context(), claimed, strings.NewReader(content))
		if present, _ := backend.Has(t.Context(), claimed.GetSha256()); present || !errors.Is(err, blob.ErrCorrupt) {
			t.Errorf("%q: stored %v, error %v", content, present, err)
		}
	}
}
