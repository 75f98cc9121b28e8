package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/worker"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

type served struct {
	*testing.T
	gateway servicev1.GatewayServiceClient
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serveFunc(t *testing.T, do worker.Func) served {
	t.Helper()
	return serveBeside(t, func(config worker.Config) error { return worker.Serve(t.Context(), config, do) })
}

// serveBeside starts a server, and before it the worker of its pool sdk.
func serveBeside(t *testing.T, work func(worker.Config) error) served {
	t.Helper()
	t.Parallel()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	config := Config{Listen: listener.Addr().String(), NoAuth: true, Services: node.Names(), ProjectDir: t.TempDir(), DataDir: t.TempDir()}
	config.Settings = must(settings.Load(config.ProjectDir, func(string) string { return "" }))
	serving, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		defer stop()
		if err := errors.Join(listener.Close(), work(worker.Config{Server: config.Listen, Pool: "sdk"})); err != nil {
			t.Error(err)
		}
	})
	running.Go(func() {
		time.Sleep(50 * time.Millisecond)
		if err := Run(serving, config); err != nil {
			t.Error(err)
		}
	})
	conn := must(rpc.DialAddress(config.Listen, nil))
	t.Cleanup(func() { _ = conn.Close() })
	return served{t, servicev1.NewGatewayServiceClient(conn)}
}

func (s served) submit(stages string, wait time.Duration) *servicev1.Loop {
	return must(s.gateway.Submit(s.Context(), &servicev1.SubmitRequest{
		Id: "one", Goal: "Count the lines", Wait: durationpb.New(wait), PipelineText: "max_retries: 6\nagents: {default: {worker: sdk}}\nstages:\n" + stages,
	})).GetLoop()
}

func (s served) run(stages string, want eventsv1.Status) *servicev1.Loop {
	s.Helper()
	done := s.submit(stages, time.Minute)
	if done.GetStatus() != want {
		s.Fatal(done)
	}
	return done
}

func file(path, text string) worker.Result {
	return worker.Result{Files: map[string][]byte{path: []byte(text)}}
}

func TestAFunctionReadsHandOffsAndItemsWithinTheLoopsTrace(t *testing.T) {
	large := bytes.Repeat([]byte("line\n"), 2<<20)
	var traceID atomic.Value
	s := serveFunc(t, func(ctx context.Context, task *worker.Task) (worker.Result, error) {
		traceID.Store(trace.SpanContextFromContext(ctx).TraceID().String())
		switch task.Stage {
		case "list":
			return worker.Result{Files: map[string][]byte{"big.txt": large, "items.json": []byte(`["a", "鍵"]`)}, Usage: &eventsv1.Usage{InputTokens: 7}}, nil
		case "each":
			return file("item.txt", fmt.Sprintf("%d %s %s", task.Index, task.Item, task.Prompt)), nil
		default:
			content, err := task.ReadFile(ctx, "big.txt")
			return file("big.txt", fmt.Sprint(bytes.Equal(content, large), task.Files())), err
		}
	})
	done := s.run(`
- {id: list, role: A, outputs: [big.txt, items.json], gates: [file: {path: big.txt}]}
- {id: each, role: B, for_each: items.json, prompt: "Do {{.item}}", outputs: [item.txt], gates: [file: {path: item.txt, contains: '{{.index}} "{{.item}}" Do {{.item}}'}]}
- {id: sum, role: C, outputs: [big.txt], gates: [file: {path: big.txt, contains: ["true", items.json, item.txt]}]}`, eventsv1.Status_STATUS_COMPLETED)
	if done.GetCycle() != 1 || done.GetUsage().GetInputTokens() != 7 || traceID.Load() != done.GetTraceId() {
		t.Fatal(traceID.Load(), done)
	}
}

const oneStage = "- {id: a, role: A, timeout: 1s, outputs: [a.txt], gates: [file: {path: a.txt}]}"

func TestEachWayThatAFunctionFailsIsItsNextFeedback(t *testing.T) {
	const negative = eventsv1.CaseType_CASE_TYPE_NEGATIVE
	var unavailable atomic.Bool
	s := serveFunc(t, func(ctx context.Context, task *worker.Task) (worker.Result, error) {
		if unavailable.CompareAndSwap(false, true) {
			return worker.Result{}, fmt.Errorf("the database is down: %w", worker.ErrTryAgain)
		}
		if want := []string{"", "no luck", "panic: oh dear", `"b.txt", which is not among`, "timed out after 1s", "runtime.Goexit", "timed out after 1s"}[task.Cycle-1]; !strings.Contains(task.Feedback, want) {
			t.Errorf("cycle %d was told %q, not %q", task.Cycle, task.Feedback, want)
		}
		switch task.Cycle {
		case 1:
			return worker.Result{}, errors.New("no luck \xff")
		case 2:
			panic("oh dear")
		case 3:
			return file("b.txt", "b"), nil
		case 4:
			<-ctx.Done()
			return file("a.txt", "late"), nil
		case 5:
			runtime.Goexit()
			return file("a.txt", "never"), nil
		case 6:
			<-t.Context().Done()
			return file("a.txt", "deaf to its context"), nil
		default:
			lesson, err := task.ReadFile(ctx, task.Cases[0].Path)
			result := file("a.txt", string(lesson))
			result.Lessons = []*eventsv1.Lesson{{Type: negative, Title: "Cut " + "鍵"[:2], Do: []string{"鍵"[:1]}}, {Title: "No type"}, {Type: negative, Title: " "}, nil}
			return result, err
		}
	})
	if done := s.run(oneStage, eventsv1.Status_STATUS_COMPLETED); done.GetCycle() != 7 || !strings.Contains(fmt.Sprint(done.GetCases()), "-cut.md") {
		t.Fatal(done)
	}
}

func TestAResultThatCannotBeSentIsPaidForAndTriedAgain(t *testing.T) {
	var tries atomic.Int32
	s := serveBeside(t, func(config worker.Config) error {
		return must(worker.Join(t.Context(), config)).Serve(t.Context(), func(context.Context, *servicev1.Task) *servicev1.ReportRequest {
			work := &eventsv1.Work{Blocked: "no such customer", Usage: &eventsv1.Usage{InputTokens: 7}}
			if tries.Add(1) == 1 {
				work.Summary = "\xff"
			}
			return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Work{Work: work}}
		})
	})
	if done := s.run(oneStage, eventsv1.Status_STATUS_ESCALATED); done.GetUsage().GetInputTokens() != 14 {
		t.Fatal(done)
	}
}

func TestStoppingAWorkerThatWaitsForItsServerIsNoError(t *testing.T) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	defer listener.Close()
	ctx, stop := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer stop()
	if err := worker.Serve(ctx, worker.Config{Server: listener.Addr().String(), Pool: "sdk"}, nil); err != nil {
		t.Fatal(err)
	}
}

func TestABlockedFunctionCallsAPerson(t *testing.T) {
	s := serveFunc(t, func(context.Context, *worker.Task) (worker.Result, error) {
		return worker.Result{Blocked: "no such customer"}, nil
	})
	if done := s.run(oneStage, eventsv1.Status_STATUS_ESCALATED); !strings.Contains(done.GetEscalation().GetDetail(), "no such customer") {
		t.Fatal(done)
	}
}

func TestACancelEndsAFunctionsContextAndAWaitRunsOut(t *testing.T) {
	working, stopped := make(chan struct{}), make(chan error)
	s := serveFunc(t, func(ctx context.Context, _ *worker.Task) (worker.Result, error) {
		close(working)
		<-ctx.Done()
		stopped <- ctx.Err()
		return worker.Result{}, nil
	})
	if running := s.submit(strings.Replace(oneStage, "1s", "1m", 1), 100*time.Millisecond); running.GetStatus() != eventsv1.Status_STATUS_RUNNING {
		t.Fatal(running)
	}
	<-working
	must(s.gateway.Cancel(t.Context(), &servicev1.CancelRequest{Id: "one"}))
	if err := <-stopped; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if done := must(s.gateway.GetLoop(t.Context(), &servicev1.GetLoopRequest{Id: "one", Wait: durationpb.New(time.Minute)})); done.GetLoop().GetStatus() != eventsv1.Status_STATUS_CANCELLED {
		t.Fatal(done)
	}
}

func TestTwoEditsOfOneFileConflictBeforeAFunctionSeesThem(t *testing.T) {
	var told atomic.Bool
	s := serveFunc(t, func(_ context.Context, task *worker.Task) (worker.Result, error) {
		if strings.Contains(task.Feedback, `both changed "a.txt"`) {
			told.Store(true)
			return worker.Result{Blocked: "the other stage has it"}, nil
		}
		return file("a.txt", task.Stage), nil
	})
	s.run(`
- {id: left, role: A, outputs: [a.txt], gates: [file: {path: a.txt}]}
- {id: right, role: B, needs: [], outputs: [a.txt], gates: [file: {path: a.txt}]}
- {id: join, role: C, needs: [left, right], outputs: [a.txt], gates: [file: {path: a.txt}]}`, eventsv1.Status_STATUS_ESCALATED)
	if !told.Load() {
		t.Fatal("no stage heard of the conflict")
	}
}
