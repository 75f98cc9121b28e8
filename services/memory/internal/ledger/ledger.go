// Package ledger keeps what loops harvested and what came of it. Each namespace
// has a JetStream stream for this, which retention leaves alone.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// The last token of a subject says what its entries hold.
const (
	harvests = "harvests"
	outcomes = "outcomes"
	rates    = "rates"
)

const scanWait = 10 * time.Second

// Ledger is safe for concurrent use.
type Ledger struct {
	js       jetstream.JetStream
	replicas int
	// shown holds a recent by namespace.
	shown sync.Map
}

// New touches nothing. A stream is made by its first write.
func New(js jetstream.JetStream, replicas int) *Ledger {
	return &Ledger{js: js, replicas: max(1, replicas)}
}

func streamName(namespace string) string    { return "outcomes-" + namespace }
func subject(namespace, kind string) string { return "outcomes." + namespace + "." + kind }

func (l *Ledger) append(ctx context.Context, namespace, kind string, entry *servicev1.LedgerEntry, options ...jetstream.PublishOpt) error {
	body, err := proto.Marshal(entry)
	if err != nil {
		return err
	}
	options = append(options, jetstream.WithRetryAttempts(0))
	if _, err = l.js.Publish(ctx, subject(namespace, kind), body, options...); errors.Is(err, jetstream.ErrNoStreamResponse) {
		_, err = l.js.CreateStream(ctx, jetstream.StreamConfig{Name: streamName(namespace), Subjects: []string{subject(namespace, "*")}, Replicas: l.replicas})
		if err == nil || errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			_, err = l.js.Publish(ctx, subject(namespace, kind), body, options[:len(options)-1]...)
		}
	}
	if err != nil {
		return fmt.Errorf("recording the %s of namespace %s: %w", kind, namespace, err)
	}
	return nil
}

// last returns the latest entry of a kind as the leader has it, and its position. With none, the position is zero.
func (l *Ledger) last(ctx context.Context, namespace, kind string) (*servicev1.LedgerEntry, uint64, error) {
	entry := &servicev1.LedgerEntry{}
	stream, err := l.js.Stream(ctx, streamName(namespace))
	var message *jetstream.RawStreamMsg
	if err == nil {
		message, err = stream.GetLastMsgForSubject(ctx, subject(namespace, kind))
	}
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound), errors.Is(err, jetstream.ErrMsgNotFound):
		return entry, 0, nil
	case err != nil:
		return nil, 0, fmt.Errorf("reading the %s of namespace %s: %w", kind, namespace, err)
	}
	return entry, message.Sequence, proto.Unmarshal(message.Data, entry)
}

// scan gives visit every entry of a kind, oldest first.
func (l *Ledger) scan(ctx context.Context, namespace, kind string, visit func(*servicev1.LedgerEntry)) error {
	_, end, err := l.last(ctx, namespace, kind)
	if err != nil || end == 0 {
		return err
	}
	consumer, err := l.js.OrderedConsumer(ctx, streamName(namespace), jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{subject(namespace, kind)}, InactiveThreshold: scanWait,
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(8 << 20))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for position := uint64(0); position < end; {
		message, err := messages.Next(jetstream.NextMaxWait(scanWait))
		if err != nil {
			return fmt.Errorf("reading the %s of namespace %s: %w", kind, namespace, err)
		}
		entry := &servicev1.LedgerEntry{}
		about, err := message.Metadata()
		if err = errors.Join(err, proto.Unmarshal(message.Data(), entry)); err != nil {
			return err
		}
		visit(entry)
		position = about.Sequence.Stream
	}
	return nil
}
