package bucket

import (
	"context"
	"fmt"
	"net/url"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// A message's body is the case itself. With no body and no blob, it is a deletion.
const (
	// fileHeader is escaped as in a URL, so that any name survives.
	fileHeader = "Case-File"
	// blobHeader stands in for a body over maxBody.
	blobHeader = "Case-Blob"
	blobFormat = "%s %d"
	// maxBody leaves room for headers within NATS's default 1 MiB.
	maxBody = 900 << 10
)

func (s *Store) stream() string  { return "cases-" + s.config.Namespace }
func (s *Store) subject() string { return "cases." + s.config.Namespace }

func (s *Store) encode(ctx context.Context, name string, content []byte) (*nats.Msg, error) {
	message := nats.NewMsg(s.subject())
	message.Header.Set(fileHeader, url.PathEscape(name))
	if len(content) <= maxBody {
		message.Data = content
		return message, nil
	}
	spilled, err := s.config.Blobs.PutBytes(ctx, content)
	message.Header.Set(blobHeader, fmt.Sprintf(blobFormat, spilled.GetSha256(), spilled.GetSize()))
	return message, err
}

func (s *Store) decode(ctx context.Context, message *jetstream.RawStreamMsg) (name string, content []byte, err error) {
	name, err = url.PathUnescape(message.Header.Get(fileHeader))
	reference := message.Header.Get(blobHeader)
	if err != nil || reference == "" {
		return name, message.Data, err
	}
	spilled := &eventsv1.Blob{}
	if _, err := fmt.Sscanf(reference, blobFormat, &spilled.Sha256, &spilled.Size); err != nil {
		return "", nil, err
	}
	content, err = s.config.Blobs.Bytes(ctx, spilled)
	return name, content, err
}
