package eventlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// wakeHeader holds the ID of the step that a message wakes, and its Woken.
	wakeHeader = "Loop-Wake"
	wakeFormat = "%d-%d"
	// maxBody leaves room for headers within NATS's default 1 MiB.
	maxBody = 900 << 10
	// errBatchIncomplete is the answer to a batch that a change of leader cut.
	errBatchIncomplete jetstream.ErrorCode = 10176
)

// append writes one transition if head is still the loop's last message, and
// returns the new head. Each wake needs a message of its own, since a task's
// message is its lease.
func (l *Log) append(ctx context.Context, ref Ref, head uint64, decision loop.Decision, alone bool) (uint64, error) {
	if err := l.declare(ctx, ref.Namespace); err != nil {
		return 0, err
	}
	var messages []*nats.Msg
	for _, step := range decision.Wake {
		message := nats.NewMsg(ref.wakeSubject(decision.State, step))
		message.Header.Set(wakeHeader, fmt.Sprintf(wakeFormat, step.ID, step.Woken))
		messages = append(messages, message)
	}
	if len(messages) == 0 {
		messages = append(messages, nats.NewMsg(ref.subject(quiet(decision.State), noPool)))
	}
	for _, message := range messages {
		guard(message, ref, head)
		message.Header.Set(telemetry.Header, decision.State.Request.GetTraceparent())
	}
	var err error
	if messages[0].Data, err = l.encode(ctx, ref.Namespace, &eventsv1.Entry{Events: decision.Events}); err != nil {
		return 0, err
	}
	if alone {
		return publish(ctx, l.js, messages)
	}
	return l.grouper.publish(ctx, ref, messages)
}

// guard has NATS refuse a message unless head is its loop's last.
func guard(message *nats.Msg, ref Ref, head uint64) {
	message.Header.Set(jetstream.ExpectedLastSubjSeqHeader, strconv.FormatUint(head, 10))
	message.Header.Set(jetstream.ExpectedLastSubjSeqSubjHeader, ref.filter())
}

func (l *Log) encode(ctx context.Context, namespace string, entry *eventsv1.Entry) ([]byte, error) {
	body, err := proto.Marshal(entry)
	if err != nil || len(body) <= maxBody {
		return body, err
	}
	spilled, err := l.blobs.Store(namespace).PutBytes(ctx, body)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(&eventsv1.Entry{Spilled: spilled})
}

// retryable reports whether to read the log again and decide anew. After a
// time-out the write may have landed, which reading shows.
func retryable(err error) bool {
	return broker.Passing(err) || broker.Raced(err) || refusedWith(err, jetstreamext.JSErrCodeAtomicPublishTooManyInflight, errBatchIncomplete)
}

func refusedWith(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}
