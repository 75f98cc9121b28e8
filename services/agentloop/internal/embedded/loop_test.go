package embedded

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// fiveStages hands on 1 KB from each of five template stages with file gates.
func fiveStages() []byte {
	var agents, stages strings.Builder
	for i := range 5 {
		fmt.Fprintf(&agents, "  a%d: {template: {s%[1]d.md: '{{.goal}} %s'}}\n", i, strings.Repeat("word ", 200))
		fmt.Fprintf(&stages, "  - {id: s%d, role: Writer, agent: a%[1]d, outputs: [s%[1]d.md], gates: [file: {path: s%[1]d.md, contains: word}]}\n", i)
	}
	return []byte("agents:\n" + agents.String() + "stages:\n" + stages.String())
}

type running struct {
	*Engine
	pool string
}

func start(tb testing.TB) running {
	tb.Helper()
	dir := tb.TempDir()
	chosen, err := settings.Load(dir, func(string) string { return "" })
	if err != nil {
		tb.Fatal(err)
	}
	chosen.WorkDir = tb.TempDir()
	engine, err := Open(tb.Context(), Config{ProjectDir: dir, Store: StoreOf(dir), Settings: chosen, Fail: func(err error) { tb.Error(err) }})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(engine.Close)
	pool, stop, err := engine.StartWorker(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(stop)
	return running{engine, pool}
}

// loop submits one loop and watches it complete.
func (r running) loop(tb testing.TB, id string, source []byte) {
	tb.Helper()
	ctx, cancel := context.WithCancel(tb.Context())
	defer cancel()
	if _, err := r.Gateway.Submit(ctx, &servicev1.SubmitRequest{Id: id, PipelineSource: source, Goal: "write five notes", Pool: r.pool}); err != nil {
		tb.Fatal(err)
	}
	stream, err := r.Gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Id: id})
	for err == nil {
		var response *servicev1.WatchLoopResponse
		response, err = stream.Recv()
		if response.GetLoop().GetStatus() == eventsv1.Status_STATUS_COMPLETED {
			return
		}
		if escalation := response.GetLoop().GetEscalation(); escalation != nil {
			tb.Fatal(escalation)
		}
	}
	tb.Fatal(err)
}

// appends counts the messages in every stream: the log, and any artifacts.
func (r running) appends(tb testing.TB) (messages, logBytes uint64) {
	tb.Helper()
	streams := r.host.nats.JetStream.ListStreams(tb.Context())
	for info := range streams.Info() {
		messages += info.State.Msgs
		if info.Config.Name == eventlog.StreamName {
			logBytes = info.State.Bytes
		}
	}
	if err := streams.Err(); err != nil {
		tb.Fatal(err)
	}
	return messages, logBytes
}

func TestAFiveStageLoopTakesNineteenAppends(t *testing.T) {
	engine := start(t)
	engine.loop(t, "only", fiveStages())
	// Submit, Learn, Plan and Compress, and for each stage its start, its work and its verdict.
	// The namespace is declared once besides.
	if got, _ := engine.appends(t); got != 19+1 {
		t.Fatalf("%d appends", got)
	}
}

// BenchmarkLoop times one loop at a time, and after each a bare chain of as many
// synced compare-and-set appends of the same total size, on a server of its own.
func BenchmarkLoop(b *testing.B) {
	engine, source := start(b), fiveStages()
	bare := natstest.JetStream(b)
	if _, err := bare.CreateStream(b.Context(), jetstream.StreamConfig{Name: "bare", Subjects: []string{"bare.>"}}); err != nil {
		b.Fatal(err)
	}
	// The first loop writes the case that every later one is given.
	engine.loop(b, "first", source)
	before, bytesBefore := engine.appends(b)
	engine.loop(b, "second", source)
	after, bytesAfter := engine.appends(b)
	appends := after - before
	body := make([]byte, (bytesAfter-bytesBefore)/appends)

	var loops, chains []time.Duration
	for i := 0; b.Loop(); i++ {
		started := time.Now()
		engine.loop(b, fmt.Sprint(i), source)
		loops = append(loops, time.Since(started))

		b.StopTimer()
		started = time.Now()
		var head uint64
		for range appends {
			ack, err := bare.Publish(b.Context(), fmt.Sprint("bare.", i), body, jetstream.WithExpectLastSequencePerSubject(head))
			if err != nil {
				b.Fatal(err)
			}
			head = ack.Sequence
		}
		chains = append(chains, time.Since(started))
		b.StartTimer()
	}
	b.ReportMetric(float64(appends), "appends/loop")
	b.ReportMetric(medianMs(loops), "loop-p50-ms")
	b.ReportMetric(medianMs(chains), "bare-p50-ms")
	b.ReportMetric(medianMs(loops)/medianMs(chains), "loop/bare")
}

func medianMs(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
