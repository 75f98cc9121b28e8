package client

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// failing is a connection whose calls end with these errors, and then with none.
type failing struct {
	grpc.ClientConnInterface
	errs     []error
	requests []*servicev1.SubmitRequest
}

func (f *failing) Invoke(_ context.Context, _ string, request, _ any, _ ...grpc.CallOption) error {
	if f.requests = append(f.requests, request.(*servicev1.SubmitRequest)); len(f.requests) > len(f.errs) {
		return nil
	}
	return f.errs[len(f.requests)-1]
}

func (f *failing) submit(ctx context.Context, request Request) error {
	c, err := Dial(ctx, Config{Conn: f, Namespace: "shop"})
	if err == nil {
		_, err = c.Submit(ctx, request)
	}
	return err
}

func busy(wait time.Duration) error {
	refusal, _ := status.New(codes.ResourceExhausted, "busy").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(wait)})
	return refusal.Err()
}

func TestASubmissionWaitsAsAskedAndKeepsItsID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, began := &failing{errs: []error{busy(time.Minute), status.Error(codes.Unavailable, "gone")}}, time.Now()
		if err := conn.submit(t.Context(), Request{}); err != nil || time.Since(began).Truncate(time.Second) != time.Minute {
			t.Fatal(err, time.Since(began))
		}
		if sent := conn.requests; len(sent) != 3 || sent[0].GetId() == "" || sent[0].GetId() != sent[2].GetId() {
			t.Fatal(sent)
		}
	})
}

func TestADeadlineEndsTheWaitAndKeepsTheServersWord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := (&failing{errs: []error{busy(time.Minute)}}).submit(ctx, Request{})
		if !errors.Is(err, context.DeadlineExceeded) || status.Code(err) != codes.ResourceExhausted {
			t.Fatal(err)
		}
	})
}

func TestARequestThatIsTooLargeIsNotSentAgain(t *testing.T) {
	conn := &failing{errs: []error{status.Error(codes.ResourceExhausted, "too large")}}
	if err := conn.submit(t.Context(), Request{}); status.Code(err) != codes.ResourceExhausted {
		t.Fatal(err)
	}
}

func TestExtraFieldsJoinARequestAndAreLeftAsTheyWere(t *testing.T) {
	conn, extra := &failing{}, &servicev1.SubmitRequest{Pool: "gpu", Inputs: map[string]*eventsv1.Input{"name": {Private: true}}}
	before := fmt.Sprint(extra)
	err := conn.submit(t.Context(), Request{Inputs: map[string]string{"name": "hidden"}, Extra: extra})
	sent := conn.requests[0]
	if input := sent.GetInputs()["name"]; err != nil || sent.GetPool() != "gpu" || sent.GetNamespace() != "shop" || input.GetText() != "hidden" || !input.GetPrivate() {
		t.Fatal(err, sent)
	}
	if fmt.Sprint(extra) != before {
		t.Fatal(extra)
	}
}

func TestAVerdictNeedsAStageIfSeveralWait(t *testing.T) {
	seen := &servicev1.Loop{Stages: []*servicev1.StageState{{Id: "a", AwaitsApproval: true}, {Id: "b", AwaitsApproval: true}}}
	if _, err := judged(seen, ""); status.Code(err) != codes.FailedPrecondition {
		t.Fatal(err)
	}
	if stage, err := judged(seen, "b"); stage.GetId() != "b" {
		t.Fatal(stage, err)
	}
}
