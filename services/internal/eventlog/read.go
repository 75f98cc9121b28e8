package eventlog

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

const maxPage = 1000

// readTransitions gives visit each message on filter after a position, and returns
// the last one's position. It asks for one message and then for exactly as many as that one says
// are pending: a larger batch would scan to the stream's end and stall appends.
func (l *Log) readTransitions(ctx context.Context, filter string, after uint64, visit func(Transition) error) (uint64, error) {
	for pending := 1; pending > 0; {
		page := broker.Page{Stream: StreamName, Subject: filter, From: after + 1, Count: min(pending, maxPage)}
		pending = 0
		err := broker.ReadPage(ctx, l.js, page, func(message *jetstream.RawStreamMsg) error {
			transition, err := l.transition(ctx, message.Subject, message.Sequence, message.Data)
			if err != nil {
				return fmt.Errorf("message %d: %w", message.Sequence, err)
			}
			if err := visit(transition); err != nil {
				return err
			}
			after = message.Sequence
			pending, _ = strconv.Atoi(message.Header.Get("Nats-Num-Pending"))
			return nil
		})
		if err != nil {
			return after, fmt.Errorf("reading the event log: %w", err)
		}
	}
	return after, nil
}

// leadersHead returns the position of the last message on filter, or zero.
func (l *Log) leadersHead(ctx context.Context, filter string) (uint64, error) {
	position, _, err := l.leadersLast(ctx, filter)
	return position, err
}

func (l *Log) leadersLast(ctx context.Context, filter string) (position uint64, body []byte, err error) {
	// The client library would ask any replica. A filter needs no escaping.
	reply, err := broker.Ask(ctx, l.js.Options().DefaultTimeout, func(ctx context.Context) (*nats.Msg, error) {
		return l.js.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+StreamName, fmt.Appendf(nil, `{"last_by_subj":%q}`, filter))
	})
	var answer struct {
		Error   *jetstream.APIError
		Message struct {
			Seq  uint64
			Data []byte
		}
	}
	if err == nil {
		err = json.Unmarshal(reply.Data, &answer)
	}
	if answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		err = answer.Error
	}
	if err != nil {
		return 0, nil, fmt.Errorf("reading the event log: %w", err)
	}
	return answer.Message.Seq, answer.Message.Data, nil
}

// decode keeps the name of the blob that a spilled entry came from.
func (l *Log) decode(ctx context.Context, namespace string, body []byte) (*eventsv1.Entry, error) {
	entry := &eventsv1.Entry{}
	if err := proto.Unmarshal(body, entry); err != nil || entry.GetSpilled() == nil {
		return entry, err
	}
	body, err := l.blobs.Store(namespace).Bytes(ctx, entry.GetSpilled())
	if err != nil {
		return nil, err
	}
	return entry, proto.UnmarshalOptions{Merge: true}.Unmarshal(body, entry)
}
