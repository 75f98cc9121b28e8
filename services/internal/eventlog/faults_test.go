package eventlog

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

func readyTask(t *testing.T, log *Log, id string) loop.Step {
	t.Helper()
	ref := Ref{"n", id}
	return update(t, log, ref, planAll(update(t, log, ref, learn(update(t, log, ref, submit("goal", 1)))))).Steps[0]
}

func TestAStartWhoseAcknowledgementIsLostIsMadeOnce(t *testing.T) {
	js := natstest.JetStream(t)
	task := readyTask(t, open(t, js), "one")
	state := update(t, open(t, deaf{js}), Ref{"n", "one"}, loop.Start{Step: task.ID, Woken: task.Woken, Worker: "w"})
	if got := state.Step(task.ID); got == nil || got.Attempt != 1 || got.Faults != 0 {
		t.Fatalf("the task is now %+v", got)
	}
}

// leaderless swallows its first write, and notes how long that was to be waited for.
type leaderless struct {
	jetstream.JetStream
	patience *atomic.Int64
}

func (l leaderless) PublishMsg(ctx context.Context, message *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	if deadline, ok := ctx.Deadline(); ok && l.patience.CompareAndSwap(0, int64(time.Until(deadline))) {
		return nil, context.DeadlineExceeded
	}
	return l.JetStream.PublishMsg(ctx, message, options...)
}

func TestAWriteThatAnElectionSwallowsIsSoonSentAgain(t *testing.T) {
	js := leaderless{natstest.Cluster(t, 3)[0], new(atomic.Int64)}
	state := update(t, open(t, js), Ref{"n", "one"}, submit("goal", 1))
	if patience := time.Duration(js.patience.Load()); patience == 0 || patience > quickWrite || !state.Exists() {
		t.Fatalf("the write had %s", patience)
	}
}

func TestADeletedPoolGoesOnFromItsOldestOpenTask(t *testing.T) {
	js, ctx, pool := natstest.JetStream(t), t.Context(), Pool{"n", "p"}
	log := open(t, js)
	next := func(log *Log) Taken {
		t.Helper()
		queue, err := log.OpenPool(ctx, pool, Terms{Lease: time.Hour, Concurrency: 10})
		if err != nil {
			t.Fatal(err)
		}
		taken, err := queue.Take(ctx, 1)
		if len(taken) != 1 {
			t.Fatal(taken, err)
		}
		return taken[0]
	}
	for _, id := range []string{"done", "running", "waiting"} {
		readyTask(t, log, id)
	}
	if _, err := js.Conn().RequestWithContext(ctx, string(next(log).Lease), []byte("+ACK")); err != nil {
		t.Fatal(err)
	}
	next(log)
	// A process that never saw the consumer can only begin at the start.
	for _, c := range []struct {
		log  *Log
		want string
	}{{log, "running"}, {open(t, js), "done"}} {
		if err := js.DeleteConsumer(ctx, StreamName, pool.consumerName()); err != nil {
			t.Fatal(err)
		}
		if got := next(c.log).ID; got != c.want {
			t.Errorf("the pool began with %s, want %s", got, c.want)
		}
	}
	if err := js.DeleteStream(ctx, StreamName); err != nil {
		t.Fatal(err)
	}
	for _, id := range []string{"new", "newer"} {
		readyTask(t, open(t, js), id)
	}
	if got := next(log).ID; got != "new" {
		t.Errorf("in a log that was made anew, the pool began with %s", got)
	}
}

// barred refuses to make consumers while it is shut.
type barred struct {
	jetstream.Stream
	shut *atomic.Bool
}

func (b barred) CreateConsumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	if b.shut.Load() {
		return nil, nats.ErrTimeout
	}
	return b.Stream.CreateConsumer(ctx, config)
}

func TestAServiceIsUnreadyWithoutItsConsumerAndMakesItAgain(t *testing.T) {
	js, shut := natstest.JetStream(t), new(atomic.Bool)
	log, learnt := open(t, js), make(chan string, 100)
	log.stream = barred{log.stream, shut}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	stopped := make(chan error)
	go func() {
		stopped <- log.Serve(ctx, loop.Learn, func(_ context.Context, ref Ref, state *loop.State, _ *loop.Step) (loop.Input, error) {
			learnt <- ref.ID
			return learn(state), nil
		})
	}()
	defer func() { cancel(); <-stopped }()
	awaitLearn := func(id string) {
		t.Helper()
		update(t, log, Ref{"n", id}, submit("goal", 1))
		for got := ""; got != id; {
			select {
			case got = <-learnt:
			case <-ctx.Done():
				t.Fatalf("%s was never taken up", id)
			}
		}
	}
	awaitLearn("before")
	shut.Store(true)
	if err := js.DeleteConsumer(ctx, StreamName, "learn_n"); err != nil {
		t.Fatal(err)
	}
	for !errors.Is(log.Ready(), nats.ErrTimeout) {
		if time.Sleep(10 * time.Millisecond); ctx.Err() != nil {
			t.Fatal("the service stayed ready")
		}
	}
	shut.Store(false)
	awaitLearn("after")
	if err := log.Ready(); err != nil {
		t.Fatal(err)
	}
}
