package broker_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func TestAPullThatGivesUpKeepsNoMessage(t *testing.T) {
	t.Parallel()
	const tasks = 2000
	js := natstest.JetStream(t)
	stream, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "tasks", Storage: jetstream.MemoryStorage})
	if err != nil {
		t.Fatal(err)
	}
	consumer, err := stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: "pool", AckWait: time.Hour, MaxAckPending: tasks})
	if err != nil {
		t.Fatal(err)
	}
	for range tasks {
		if _, err := js.Publish(t.Context(), "tasks", nil); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded on purpose.
	for taken, pulls, began := 0, 0, time.Now(); taken < tasks; pulls++ {
		patience := time.Second
		if pulls < 200 {
			patience = time.Duration(random.IntN(300)) * time.Microsecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		messages, err := broker.Pull(ctx, js.Conn(), consumer.CachedInfo(), min(50, tasks-taken), time.Second)
		cancel()
		if taken += len(messages); err != nil || time.Since(began) > time.Minute {
			t.Fatalf("%d tasks wait for their lease to end: %v", tasks-taken, err)
		}
	}

	if messages, err := broker.Pull(t.Context(), js.Conn(), consumer.CachedInfo(), 1, 0); len(messages) > 0 || err != nil {
		t.Errorf("an empty queue gave %v, %v", messages, err)
	}
	if err := stream.DeleteConsumer(t.Context(), "pool"); err != nil {
		t.Fatal(err)
	}
	if _, err := broker.Pull(t.Context(), js.Conn(), consumer.CachedInfo(), 1, time.Minute); !broker.Passing(err) {
		t.Errorf("a deleted consumer gave %v", err)
	}
}
