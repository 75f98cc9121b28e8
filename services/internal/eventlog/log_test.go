package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

// open returns a Log with a cache of its own, as another process would have.
func open(t *testing.T, js jetstream.JetStream) *Log {
	t.Helper()
	log, err := Open(t.Context(), js, blob.NewBuckets(js, 1), 1)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func update(t *testing.T, log *Log, ref Ref, input loop.Input) *loop.State {
	t.Helper()
	state, err := log.Update(t.Context(), ref, input)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func submit(goal string, stages int) loop.Submit {
	pipeline := &eventsv1.Pipeline{}
	for i := range stages {
		pipeline.Stages = append(pipeline.Stages, &eventsv1.Stage{Id: fmt.Sprint(i), Gates: []*eventsv1.Gate{{Kind: "file"}}})
	}
	return loop.Submit{Request: &eventsv1.Submitted{
		Pipeline: pipeline, Goal: goal, Fingerprint: blob.Hash([]byte(goal)), Pool: "p", Traceparent: traceparent, MaxRedeliveries: 2,
	}}
}

func planAll(state *loop.State) loop.Planned {
	plan := &eventsv1.Planned{}
	for _, stage := range state.Stages {
		plan.Stages = append(plan.Stages, &eventsv1.StagePlan{Id: stage.Spec.GetId()})
	}
	return loop.Planned{Step: state.Steps[0].ID, Plan: plan}
}

func learn(state *loop.State) loop.Learnt {
	return loop.Learnt{Step: state.Steps[0].ID, Learned: &eventsv1.Learned{}}
}

// race has every log try an input at once, and returns how many were not refused.
func race(t *testing.T, logs []*Log, ref Ref, refusal error, input func(i int) loop.Input) int32 {
	t.Helper()
	var won atomic.Int32
	var racing sync.WaitGroup
	for i, log := range logs {
		racing.Go(func() {
			if _, err := log.Update(t.Context(), ref, input(i)); err == nil {
				won.Add(1)
			} else if !errors.Is(err, refusal) {
				t.Error(err)
			}
		})
	}
	racing.Wait()
	return won.Load()
}

// replicated returns six logs on three replicas. One replica would hide a compare-and-set that three do not enforce.
func replicated(t *testing.T) (logs []*Log) {
	t.Helper()
	nodes := natstest.Cluster(t, 3)
	config := open(t, nodes[0]).stream.CachedInfo().Config
	config.Replicas = 3
	if err := nodes[0].DeleteStream(t.Context(), StreamName); err != nil {
		t.Fatal(err)
	}
	if _, err := nodes[0].CreateStream(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	for i := range 6 {
		logs = append(logs, open(t, nodes[i%3]))
	}
	return logs
}

func TestWritesThatShareABatchKeepTheirOwnCompareAndSet(t *testing.T) {
	logs := replicated(t)
	var loops sync.WaitGroup
	for n := range 100 {
		loops.Go(func() {
			ref := Ref{"n", fmt.Sprint(n)}
			if won := race(t, logs[:1+n%3], ref, loop.ErrIDTaken, func(i int) loop.Input { return submit(fmt.Sprint(i), 3) }); won != 1 {
				t.Errorf("%d submissions of loop %d won", won, n)
			}
			if won := race(t, logs[n%3:], ref, loop.ErrStale, func(int) loop.Input { return loop.Learnt{Step: 2, Learned: &eventsv1.Learned{}} }); won != 1 {
				t.Errorf("%d Learns of loop %d won", won, n)
			}
		})
	}
	loops.Wait()
	if stream, err := logs[0].js.Stream(t.Context(), StreamName); err != nil || stream.CachedInfo().State.Msgs != 1+2*100 {
		t.Fatal("the log does not hold two messages a loop", stream.CachedInfo().State, err)
	}
}

func TestOneOfSeveralWritersWinsOnThreeReplicas(t *testing.T) {
	logs := replicated(t)
	for round := range 20 {
		ref := Ref{"n", fmt.Sprint(round)}
		if won := race(t, logs, ref, loop.ErrIDTaken, func(i int) loop.Input { return submit(fmt.Sprint(i), 3) }); won != 1 {
			t.Fatalf("%d submissions won", won)
		}
		state, err := logs[0].Load(t.Context(), ref)
		if err != nil {
			t.Fatal(err)
		}
		plan := planAll(update(t, logs[0], ref, learn(state)))
		for _, log := range logs {
			if err := log.Watch(t.Context(), ref, func(state *loop.State, _ []*eventsv1.Event) bool { return state.Seq < plan.Step }); err != nil {
				t.Fatal(err)
			}
		}
		// Three ready stages make this an atomic batch.
		if won := race(t, logs, ref, loop.ErrStale, func(int) loop.Input { return plan }); won != 1 {
			t.Fatalf("%d plans won", won)
		}
	}
}

func TestALoopReplaysWhateverItsIDAndSize(t *testing.T) {
	js := natstest.JetStream(t)
	writer, goal := open(t, js), strings.Repeat("long ", 400_000)
	ids := []string{"a", "a.b", "*", ">", "a%2Eb", "鍵 と 空白"}
	for _, id := range ids {
		update(t, writer, Ref{"n", id}, submit(id+goal, 1))
	}
	update(t, writer, Ref{"other", "a"}, submit("elsewhere", 1))
	reader := open(t, js)
	for _, id := range ids {
		ref := Ref{"n", id}
		if state, err := reader.Load(t.Context(), ref); err != nil || state.Request.GetGoal() != ref.ID+goal {
			t.Errorf("loop %q did not come back: %v", ref.ID, err)
		}
	}
	if _, err := reader.Load(t.Context(), Ref{"n", "b"}); !errors.Is(err, loop.ErrNotFound) {
		t.Errorf("got %v for an unknown loop", err)
	}
}

func TestTheWidestPlanWakesEveryStageInOneWrite(t *testing.T) {
	const stages = 1000
	js, ref := natstest.JetStream(t), Ref{"n", "wide"}
	log := open(t, js)
	queue, err := log.OpenPool(t.Context(), Pool{"n", "p"}, Terms{Lease: time.Minute, Concurrency: 1000})
	if err != nil {
		t.Fatal(err)
	}
	update(t, log, ref, planAll(update(t, log, ref, learn(update(t, log, ref, submit("", stages))))))
	reader, woken := open(t, js), map[string]bool{}
	for range stages {
		taken, err := queue.Take(t.Context(), 1)
		if err != nil {
			t.Fatal(err)
		}
		_, step, err := reader.Woken(t.Context(), taken[0].Wake)
		if err != nil {
			t.Fatal(err)
		}
		woken[step.Stage] = true
	}
	if len(woken) != stages {
		t.Fatalf("%d stages were woken", len(woken))
	}
}

func TestAFailingJobBacksOffAndThenEscalatesWithinItsTrace(t *testing.T) {
	log, ref := open(t, natstest.JetStream(t)), Ref{"n", "poison"}
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	var tries atomic.Int32
	serving.Go(func() { _ = log.ServeTimers(ctx) })
	serving.Go(func() {
		_ = log.Serve(ctx, loop.Learn, func(ctx context.Context, _ Ref, _ *loop.State, _ *loop.Step) (loop.Input, error) {
			if got := telemetry.Traceparent(ctx); got != traceparent {
				t.Errorf("the job ran in trace %q", got)
			}
			if tries.Add(1) == 3 {
				panic("poison")
			}
			return nil, errors.New("an outage")
		})
	})
	update(t, log, ref, submit("", 1))
	var detail string
	err := log.Watch(ctx, ref, func(state *loop.State, _ []*eventsv1.Event) bool {
		detail = state.Escalation.GetDetail()
		return detail == ""
	})
	if err != nil || detail != "Learn could not run, on try 3: internal error: poison" {
		t.Fatal(detail, err)
	}
}

func TestAWriterWithAWrongHeadReadsItsLoopAnew(t *testing.T) {
	log, ref := open(t, natstest.JetStream(t)), Ref{"n", "a"}
	state := update(t, log, ref, submit("goal", 1))
	log.cache.entry(ref).head += 100
	if after := update(t, log, ref, learn(state)); after.Seq != state.Seq+1 {
		t.Errorf("the loop has %d events, want %d", after.Seq, state.Seq+1)
	}
}
