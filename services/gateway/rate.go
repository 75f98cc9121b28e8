package gateway

import (
	"context"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// countSubmission refuses one too many, and says when to come back.
func (g *gateway) countSubmission(ctx context.Context, namespace *tenancy.Namespace) error {
	rate := limits.Rate{Key: limits.Key{Namespace: namespace.Name, Name: "submissions"}, PerMinute: namespace.Limits.SubmissionsPerMinute}
	wait := g.Limiter.Take(ctx, rate, time.Now())
	if wait == 0 {
		return nil
	}
	refusal, err := status.Newf(codes.ResourceExhausted, "the namespace %q is at its limit of %d submissions a minute (limits.submissions_per_minute)",
		namespace.Name, rate.PerMinute).WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(wait)})
	if err != nil {
		return err
	}
	return refusal.Err()
}
