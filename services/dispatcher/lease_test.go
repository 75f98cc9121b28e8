package dispatcher

import (
	"cmp"
	"context"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

var ref = eventlog.Ref{Namespace: "n", ID: "loop"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withReadyTask returns two dispatchers that share only NATS and a key.
func withReadyTask(t *testing.T, lease time.Duration) (first, second *Service) {
	t.Helper()
	js, ctx := natstest.JetStream(t), t.Context()
	replica := func() *Service {
		return New(Config{Log: must(eventlog.Open(ctx, js, blob.NewBuckets(js, 1), 1)), Lease: lease, Key: []byte("key")})
	}
	first, second = replica(), replica()
	must(first.Join(ctx, &servicev1.JoinRequest{Namespace: "n", Pool: "p"}))
	pipeline := &eventsv1.Pipeline{
		Stages: []*eventsv1.Stage{{Id: "a", Agent: "coder", Timeout: durationpb.New(time.Hour)}},
		Agents: map[string]*eventsv1.Agent{"coder": {Kind: &eventsv1.Agent_Cli{Cli: &eventsv1.CliAgent{Preset: "claude"}}}},
	}
	log := first.config.Log
	state := must(log.Update(ctx, ref, loop.Submit{Request: &eventsv1.Submitted{Pipeline: pipeline, Pool: "p", MaxRedeliveries: 5}}))
	state = must(log.Update(ctx, ref, loop.Learnt{Step: state.Steps[0].ID, Learned: &eventsv1.Learned{}}))
	must(log.Update(ctx, ref, loop.Planned{Step: state.Steps[0].ID, Plan: &eventsv1.Planned{Stages: []*eventsv1.StagePlan{{Id: "a"}}}}))
	return first, second
}

func take(t *testing.T, s *Service, worker string, holding ...string) *servicev1.Task {
	t.Helper()
	return cmp.Or(must(s.Lease(t.Context(), &servicev1.LeaseRequest{Namespace: "n", Pool: "p", Worker: worker, Holding: holding})).GetTasks()...)
}

func counted(t *testing.T, s *Service, task *servicev1.Task, summary string) bool {
	t.Helper()
	work := &servicev1.ReportRequest_Work{Work: &eventsv1.Work{Summary: summary}}
	return must(s.Report(t.Context(), &servicev1.ReportRequest{Token: task.GetToken(), Result: work})).GetCounted()
}

func TestAWorkerThatLostItsLeaseIsRefused(t *testing.T) {
	first, second := withReadyTask(t, 200*time.Millisecond)
	frozen := take(t, first, "frozen")
	var next *servicev1.Task
	for next == nil {
		next = take(t, second, "next")
	}
	if !must(first.Renew(t.Context(), &servicev1.RenewRequest{Token: frozen.GetToken()})).GetWithdrawn() {
		t.Error("the lost lease was renewed")
	}
	if counted(t, first, frozen, "late") || !counted(t, first, next, "current") || counted(t, second, next, "repeated") {
		t.Error("a report other than the current attempt's first counted")
	}
	if got := must(second.config.Log.Load(t.Context(), ref)).Stage("a").Work.GetSummary(); got != "current" {
		t.Errorf("the stage has the %s work", got)
	}
}

func TestATaskIsNotGivenAgainToTheWorkerThatHasIt(t *testing.T) {
	first, second := withReadyTask(t, 200*time.Millisecond)
	task := take(t, first, "worker")
	if again := take(t, second, "worker", task.GetId()); again != nil || !counted(t, second, task, "done") {
		t.Fatalf("the redelivery displaced the running attempt: %v", again)
	}
}

func TestACancelEndsARenewalsWait(t *testing.T) {
	first, second := withReadyTask(t, 24*time.Hour)
	task := take(t, first, "worker")
	withdrawn := make(chan bool)
	go func() {
		withdrawn <- must(second.Renew(t.Context(), &servicev1.RenewRequest{Token: task.GetToken()})).GetWithdrawn()
	}()
	must(first.config.Log.Update(t.Context(), ref, loop.Cancel{}))
	if !<-withdrawn {
		t.Fatal("the task was not withdrawn")
	}
}

func TestATokenSignedWithAnotherKeyIsRefused(t *testing.T) {
	first, _ := withReadyTask(t, time.Minute)
	held := must(verify(first.config.Key, take(t, first, "worker").GetToken()))
	for _, token := range []string{"", "!", must(held.sign([]byte("guess")))} {
		if _, err := first.Renew(t.Context(), &servicev1.RenewRequest{Token: token}); status.Code(err) != codes.PermissionDenied {
			t.Errorf("token %q: %v", token, err)
		}
	}
}

func TestALateRenewalIsAnsweredBeforeItsWorkerGivesUp(t *testing.T) {
	first, _ := withReadyTask(t, 24*time.Hour)
	token := take(t, first, "worker").GetToken()
	ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
	defer cancel()
	if response, err := first.Renew(ctx, &servicev1.RenewRequest{Token: token}); err != nil || response.GetWithdrawn() {
		t.Fatal(response, err)
	}
}
