package broker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

var passing = []error{
	context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrConnectionReconnecting, nats.ErrDisconnected, nats.ErrReconnectBufExceeded,
	jetstream.ErrNoStreamResponse, jetstream.ErrConsumerDeleted, jetstream.ErrConsumerNotFound, jetstream.ErrConsumerLeadershipChanged,
	jetstream.ErrServerShutdown, jetstream.ErrNoHeartbeat, jetstream.ErrAsyncPublishTimeout, ErrUnreachable, ErrBehind,
	// A server that is behind denies a stream that was just made.
	jetstream.ErrStreamNotFound, jetstream.ErrBucketNotFound,
}

// ErrBehind says that the replicas that answered have not caught up with their leader.
var ErrBehind = errors.New("a NATS replica is behind")

// Passing reports whether an error is of the kind that a restart or an election causes.
func Passing(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && slices.Contains(passingCodes, refusal.ErrorCode) {
		return true
	}
	return slices.ContainsFunc(passing, func(kind error) bool { return errors.Is(err, kind) })
}

// The cluster is unavailable, has no leader or too few peers; a stream or a consumer is offline.
var passingCodes = []jetstream.ErrorCode{10004, 10005, 10008, 10009, 10118, 10119}

// errWriteInFlight is a replicated stream's answer to a racing compare-and-set.
const errWriteInFlight jetstream.ErrorCode = 10164

// Raced reports whether a write lost its compare-and-set.
func Raced(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == errWriteInFlight)
}

// Patiently calls try until it succeeds, fails for good, or ctx ends.
func Patiently(ctx context.Context, what string, try func() error) error {
	for tries := 0; ; tries++ {
		err := try()
		if !Passing(err) || ctx.Err() != nil {
			return err
		}
		if tries%20 == 1 {
			slog.WarnContext(ctx, "waiting for NATS", "to", what, "error", err)
		}
		if !sleep.For(ctx, 250*time.Millisecond) {
			return err
		}
	}
}
