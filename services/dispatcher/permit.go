package dispatcher

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// These have a task ask again in time to see a raised limit or cap.
const longestWait, cappedWait = time.Minute, 5 * time.Second

// Progress records what a running task has used and printed.
func (s *Service) Progress(ctx context.Context, request *servicev1.ProgressRequest) (*servicev1.ProgressResponse, error) {
	held, err := s.leaseOf(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := blob.CheckInline(request); err != nil {
		return nil, err
	}
	tab := s.tabOf(ctx, held)
	_, err = s.config.Log.Update(context.WithoutCancel(ctx), held.Ref, loop.Progress{
		Step: held.Step, Attempt: held.Attempt, Usage: request.GetUsage(), Output: request.GetOutput(), Offset: request.GetOffset(),
	})
	if err == nil {
		tab.charge(ctx, request.GetUsage())
	} else if errors.Is(err, loop.ErrStale) {
		err = nil
	}
	return &servicev1.ProgressResponse{}, err
}

// Permit checks cancel, the budget, the provider's cool-down and the namespace's tokens per minute and monthly caps.
func (s *Service) Permit(ctx context.Context, request *servicev1.PermitRequest) (*servicev1.PermitResponse, error) {
	held, err := s.leaseOf(ctx, request)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	coolDown := s.config.Limiter.Extend(ctx, limits.Key{Namespace: held.Ref.Namespace, Name: request.GetProvider()},
		limits.CoolDown{Until: now.Add(request.GetCoolDown().AsDuration()), Cause: request.GetCause()}, now)
	if debt := s.tabOf(ctx, held).debt(ctx, now); debt.Until.After(coolDown.Until) {
		coolDown = debt
	}
	capped, err := s.config.Holds.Capped(ctx, held.Ref.Namespace, now)
	if err != nil {
		return nil, err
	}
	longest := longestWait
	if capped.Until.After(coolDown.Until) {
		coolDown, longest = limits.CoolDown{Until: capped.Until, Cause: capped.Why}, cappedWait
	}
	state, err := s.config.Log.Update(ctx, held.Ref, loop.Pause{Step: held.Step, Attempt: held.Attempt, Until: coolDown.Until, Cause: coolDown.Cause})
	switch {
	case errors.Is(err, loop.ErrStale), err == nil && state.Leased(held.Step, held.Attempt) == nil:
		return &servicev1.PermitResponse{Withdrawn: true}, nil
	case err != nil:
		return nil, err
	}
	response := &servicev1.PermitResponse{Spent: state.Spent(time.Now())}
	if !coolDown.Until.IsZero() {
		response.Wait = durationpb.New(max(state.Affordable(min(time.Until(coolDown.Until), longest), time.Now()), time.Millisecond))
	}
	return response, nil
}
