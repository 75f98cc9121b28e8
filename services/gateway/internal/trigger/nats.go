package trigger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/queue"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// subscription reads a subject from the stream that stores it, and makes one if none does.
type subscription struct {
	Triggers
	namespace, name, subject string
}

// ownStream starts the name of a stream that was made for a trigger.
const ownStream = "trigger-"

// open keeps a trigger's consumer when its subject changes, and so the messages that wait.
func (s subscription) open(ctx context.Context) (jetstream.Consumer, error) {
	stream, err := s.stream(ctx)
	if err != nil {
		return nil, err
	}
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "agentloop_" + s.namespace + "_" + s.name, FilterSubject: s.subject, DeliverPolicy: jetstream.DeliverNewPolicy,
		AckWait: queue.Lease, InactiveThreshold: keptFor,
	})
}

func (s subscription) stream(ctx context.Context) (jetstream.Stream, error) {
	name, err := s.JetStream.StreamNameBySubject(ctx, s.subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		name = ownStream + books.Key(s.subject)[:8]
	} else if err != nil {
		return nil, err
	}
	stream, err := queue.Stream(ctx, s.JetStream, jetstream.StreamConfig{
		Name: name, Subjects: []string{s.subject}, Replicas: s.Replicas, Retention: jetstream.InterestPolicy, MaxAge: keptFor,
	})
	if err != nil {
		return nil, err
	}
	config := stream.CachedInfo().Config
	if config.Retention == jetstream.WorkQueuePolicy {
		return nil, fmt.Errorf("the stream %s is a work queue, whose messages a trigger would take from its workers; use another subject", name)
	}
	if slices.ContainsFunc(config.Subjects, func(filter string) bool { return server.SubjectMatchesFilter(s.subject, filter) }) {
		return stream, nil
	}
	partial := fmt.Errorf("the stream %s stores only a part of %s; have one stream store all, or narrow the trigger's subject", name, s.subject)
	if !strings.HasPrefix(name, ownStream) {
		return nil, partial
	}
	config.Subjects = append(slices.DeleteFunc(config.Subjects, func(stored string) bool { return server.SubjectMatchesFilter(stored, s.subject) }), s.subject)
	if stream, err = s.JetStream.UpdateStream(ctx, config); err != nil {
		return nil, fmt.Errorf("%w (it could not be widened: %w)", partial, err)
	}
	return stream, nil
}

func (s subscription) delivery(message jetstream.Msg, about *jetstream.MsgMetadata) *servicev1.Delivery {
	return fromNATS(s.name, message, about)
}

// fromNATS names a message that has no ID by its time too, since a stream that is made anew counts from 1 again.
func fromNATS(trigger string, message jetstream.Msg, about *jetstream.MsgMetadata) *servicev1.Delivery {
	unnamed := fmt.Sprintf("%s-%s-%d", trigger, about.Timestamp.UTC().Format("20060102-150405"), about.Sequence.Stream)
	header := func(name string) string { return books.Brief(rpc.Text(message.Headers().Get(name))) }
	return &servicev1.Delivery{
		Trigger: trigger, Id: cmp.Or(header(jetstream.MsgIDHeader), unnamed), Event: books.Brief(rpc.Text(message.Subject())),
		ReceivedAt: timestamppb.New(about.Timestamp), Payload: message.Data(), Traceparent: header(telemetry.Header),
	}
}
