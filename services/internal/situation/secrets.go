package situation

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// Masker returns a masker for text quoted from a loop's files and reports. Only
// workers know the secrets, so it reads them from where they were pointed out.
func Masker(ctx context.Context, blobs *blob.Store, state *loop.State) (*secret.Masker, error) {
	var values []string
	for _, span := range state.Secrets {
		value, err := read(ctx, blobs, span)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
		if json.Unmarshal([]byte(`"`+value+`"`), &value) == nil {
			values = append(values, value)
		}
	}
	return secret.New(values...), nil
}

func read(ctx context.Context, blobs *blob.Store, span *eventsv1.Span) (string, error) {
	reader, err := blobs.Open(ctx, span.GetBlob())
	if err != nil {
		return "", err
	}
	defer reader.Close()
	_, skipErr := io.CopyN(io.Discard, reader, span.GetOffset())
	value, err := io.ReadAll(io.LimitReader(reader, span.GetLength()))
	return string(value), errors.Join(skipErr, err)
}
