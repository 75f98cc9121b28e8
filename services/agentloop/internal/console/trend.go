package console

import (
	"context"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const (
	periods = 24
	// A busier period is judged by its latest loops.
	sampleSize = 200
	day        = 24 * time.Hour
)

var steps = []time.Duration{time.Second, 10 * time.Second, time.Minute, 10 * time.Minute, time.Hour, 6 * time.Hour, day, 7 * day, 28 * day}

// periodJSON counts the loops that started in a period and whose first cycle is decided.
type periodJSON struct {
	Start   time.Time `json:"start"`
	Loops   int       `json:"loops"`
	Passed  int       `json:"passed"`
	Sampled bool      `json:"sampled"`
}

// trend gives the first-cycle pass rate in the periods up to the newest loop's.
func (c *console) trend(ctx context.Context, r request) (any, error) {
	filter, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	between := func(ctx context.Context, since, until time.Time, most int) ([]*servicev1.Loop, string, error) {
		query := proto.CloneOf(filter)
		query.Since, query.Until = timestamppb.New(since), timestamppb.New(until)
		return c.list(ctx, query, most)
	}
	newest, _, err := c.list(ctx, proto.CloneOf(filter), 1)
	if len(newest) == 0 {
		return map[string]any{"periods": []periodJSON{}, "step": 0}, err
	}
	// Days begin at the reader's midnight.
	minutes, _ := strconv.ParseInt(r.Get("offset"), 10, 16) // else in UTC
	offset := time.Duration(minutes) * time.Minute
	firstOf := func(step time.Duration) time.Time {
		return newest[0].GetCreatedAt().AsTime().Add(offset).Truncate(step).Add(-offset - (periods-1)*step)
	}
	step := time.Duration(r.number("step")) * time.Second
	for i := 0; !slices.Contains(steps, step); i++ {
		older, _, err := between(ctx, time.Unix(0, 0), firstOf(steps[i]), 1)
		if err != nil {
			return nil, err
		}
		if len(older) == 0 || i == len(steps)-1 {
			step = steps[i]
		}
	}
	all := make([]periodJSON, periods)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range all {
		group.Go(func() error {
			start := firstOf(step).Add(time.Duration(i) * step)
			views, next, err := between(ctx, start, start.Add(step), sampleSize)
			if err == nil {
				views, err = c.begunWith(ctx, r, views)
			}
			all[i] = periodOf(start, views, next != "")
			return err
		})
	}
	err = group.Wait()
	first := slices.IndexFunc(all, func(period periodJSON) bool { return period.Loops > 0 })
	if first < 0 {
		first = len(all)
	}
	return map[string]any{"periods": all[first:], "step": step.Seconds()}, err
}

// begunWith keeps the loops whose first plan gave a stage the request's case, if it names
// one. A loop that got it later got it for failing, which would tell against the case.
func (c *console) begunWith(ctx context.Context, r request, views []*servicev1.Loop) (kept []*servicev1.Loop, err error) {
	if !r.Has("file") {
		return views, nil
	}
	for _, view := range views {
		plan, err := c.firstPlan(ctx, r.namespace, view.GetId())
		if err != nil && status.Code(err) != codes.NotFound {
			return nil, err
		}
		if slices.ContainsFunc(plan.GetStages(), func(stage *eventsv1.StagePlan) bool { return slices.Contains(stage.GetCases(), r.Get("file")) }) {
			kept = append(kept, view)
		}
	}
	return kept, nil
}

// firstPlan is nil for a loop that has none yet.
func (c *console) firstPlan(ctx context.Context, namespace, id string) (*eventsv1.Planned, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The first event is the request, which may be large.
	stream, err := c.gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Namespace: namespace, Id: id, AfterSeq: 1})
	for response := (*servicev1.WatchLoopResponse)(nil); err == nil && response.GetLoop() == nil; {
		response, err = stream.Recv()
		for _, event := range response.GetEvents() {
			if plan := event.GetPlanned(); plan != nil {
				return plan, nil
			}
		}
	}
	return nil, err
}

func periodOf(start time.Time, views []*servicev1.Loop, sampled bool) periodJSON {
	period := periodJSON{Start: start, Sampled: sampled}
	for _, view := range views {
		reason, completed := view.GetEscalation().GetReason(), view.GetStatus() == eventsv1.Status_STATUS_COMPLETED
		// Refused work that a person accepted leaves a negative case and no positive one.
		overridden := view.GetPositivePatternsHarvested() == 0 && slices.ContainsFunc(view.GetCases(), func(saved *eventsv1.SavedCase) bool { return saved.GetFailure() != 0 })
		switch {
		case completed && view.GetCycle() == 1 && !overridden:
			period.Loops, period.Passed = period.Loops+1, period.Passed+1
		case completed, view.GetCycle() > 1, view.GetStatus() == eventsv1.Status_STATUS_FAILED,
			reason == eventsv1.Reason_REASON_RETRIES_EXHAUSTED, reason == eventsv1.Reason_REASON_BLOCKED:
			period.Loops++
		}
	}
	return period
}
