package trigger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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

func (s subscription) open(ctx context.Context) (jetstream.Consumer, error) {
	key := books.Key(s.subject)[:8]
	name, err := s.JetStream.StreamNameBySubject(ctx, s.subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		name = "trigger-" + key
	} else if err != nil {
		return nil, err
	}
	stream, err := queue.Stream(ctx, s.JetStream, jetstream.StreamConfig{
		Name: name, Subjects: []string{s.subject}, Replicas: s.Replicas, Retention: jetstream.InterestPolicy, MaxAge: keptFor,
	})
	if err != nil {
		return nil, err
	}
	if stored := stream.CachedInfo().Config.Subjects; !slices.ContainsFunc(stored, func(filter string) bool { return server.SubjectMatchesFilter(s.subject, filter) }) {
		return nil, fmt.Errorf("the stream %s stores only a part of %s; have it store all, or narrow the trigger's subject", name, s.subject)
	}
	return stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: "agentloop_" + s.namespace + "_" + s.name + "_" + key, FilterSubject: s.subject, DeliverPolicy: jetstream.DeliverNewPolicy,
		AckWait: queue.Lease, InactiveThreshold: keptFor,
	})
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
