package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	maxPage      = 1000
	maxPageBytes = 8 << 20
)

// read gives visit the events of each message on filter after a position, and
// returns the last one's position.
func (l *Log) read(ctx context.Context, filter string, after uint64, visit func([]*eventsv1.Event)) (uint64, error) {
	return l.readTransitions(ctx, filter, after, func(transition Transition) error {
		visit(transition.Events)
		return nil
	})
}

// readTransitions asks for one message and then for exactly as many as that one says
// are pending: a larger batch would scan to the stream's end and stall appends.
func (l *Log) readTransitions(ctx context.Context, filter string, after uint64, visit func(Transition) error) (uint64, error) {
	for pending := 1; pending > 0; {
		ctx, cancel := context.WithTimeout(ctx, l.js.Options().DefaultTimeout)
		defer cancel()
		page, err := jetstreamext.GetBatch(ctx, l.js, StreamName, min(pending, maxPage),
			jetstreamext.GetBatchSeq(after+1), jetstreamext.GetBatchSubject(filter), jetstreamext.GetBatchMaxBytes(maxPageBytes))
		if err != nil {
			return after, fmt.Errorf("reading the event log: %w", err)
		}
		pending = 0
		for message, err := range page {
			if errors.Is(err, jetstreamext.ErrNoMessages) {
				break
			}
			if err != nil {
				return after, fmt.Errorf("reading the event log: %w", err)
			}
			transition, err := l.transition(ctx, message.Subject, message.Sequence, message.Data)
			if err != nil {
				return after, fmt.Errorf("reading message %d of the event log: %w", message.Sequence, err)
			}
			if err := visit(transition); err != nil {
				return after, err
			}
			after = message.Sequence
			pending, _ = strconv.Atoi(message.Header.Get("Nats-Num-Pending"))
		}
	}
	return after, nil
}

// leadersHead returns the position of the last message on filter, or zero.
func (l *Log) leadersHead(ctx context.Context, filter string) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, l.js.Options().DefaultTimeout)
	defer cancel()
	// The client library would ask any replica. A filter needs no escaping.
	reply, err := l.js.Conn().RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+StreamName, fmt.Appendf(nil, `{"last_by_subj":%q}`, filter))
	var answer struct {
		Error   *jetstream.APIError
		Message struct{ Seq uint64 }
	}
	if err == nil {
		err = json.Unmarshal(reply.Data, &answer)
	}
	if answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
		err = answer.Error
	}
	if err != nil {
		return 0, fmt.Errorf("reading the event log: %w", err)
	}
	return answer.Message.Seq, nil
}

func (l *Log) decode(ctx context.Context, namespace string, body []byte) ([]*eventsv1.Event, error) {
	var entry eventsv1.Entry
	if err := proto.Unmarshal(body, &entry); err != nil || entry.GetSpilled() == nil {
		return entry.GetEvents(), err
	}
	body, err := l.blobs.Store(namespace).Bytes(ctx, entry.GetSpilled())
	if err != nil {
		return nil, err
	}
	return l.decode(ctx, namespace, body)
}

// Loops returns every loop of a namespace, in no order.
func (l *Log) Loops(ctx context.Context, namespace string) ([]Ref, error) {
	// Each loop has exactly one subject that wakes Learn.
	subjects, err := l.subjects(ctx, everyLoop(next(loop.Learn), namespace))
	if err != nil {
		return nil, err
	}
	var refs []Ref
	for subject := range subjects {
		ref, err := refOf(subject)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// Endings gives visit the ending of each loop that ended after a position of
// the log, and returns the position to go on from.
func (l *Log) Endings(ctx context.Context, namespace string, after uint64, visit func(*eventsv1.Ended)) (uint64, error) {
	return l.read(ctx, everyLoop(nextEnded, namespace), after, func(events []*eventsv1.Event) {
		visit(events[len(events)-1].GetEnded())
	})
}

func everyLoop(next, namespace string) string {
	return "loops." + next + "." + noPool + "." + token(namespace) + ".*"
}
