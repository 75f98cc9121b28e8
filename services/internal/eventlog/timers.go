package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// ServeTimers ends back-offs on time, until ctx ends.
//
// A back-off waits as a JetStream schedule. A delayed nak would hold one of its
// consumer's pending slots, and enough of those would block ready work.
func (l *Log) ServeTimers(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return l.consume(ctx, nextTimer, "loops."+nextTimer+"."+noPool, l.setTimer) })
	group.Go(func() error {
		return l.consume(ctx, "due", "timers.due.*", func(ctx context.Context, wake Wake) error {
			_, err := l.Update(ctx, wake.Ref, loop.Due{Step: wake.Step, Woken: wake.Woken})
			return err
		})
	})
	return group.Wait()
}

func (l *Log) setTimer(ctx context.Context, wake Wake) error {
	_, step, err := l.Woken(ctx, wake)
	if err != nil {
		return err
	}
	// Schedules lie outside the loop's wildcard, which only guarded writes may touch.
	id := fmt.Sprintf(wakeFormat, wake.Step, wake.Woken)
	tail := id + "." + token(wake.Namespace) + "." + token(wake.ID)
	message := nats.NewMsg("timers.set." + tail)
	message.Header.Set(jetstream.ScheduleHeader, "@at "+step.NotBefore.UTC().Format(time.RFC3339Nano))
	message.Header.Set(jetstream.ScheduleTargetHeader, "timers.due."+tail)
	message.Header.Set(wakeHeader, id)
	message.Header.Set(telemetry.Header, wake.Traceparent)
	_, err = l.js.PublishMsg(ctx, message)
	return err
}
