// Package spans exports every loop's story as a trace. It reads the log behind
// the services and acknowledges only what the collector has taken, so no loop
// waits for it and no crash leaves a hole.
package spans

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/story"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	// interval lets transitions gather into batches.
	interval    = 500 * time.Millisecond
	cachedLoops = 4096
)

// Config is what exporting needs.
type Config struct {
	Log     *eventlog.Log
	Blobs   *blob.Buckets
	Tracing *telemetry.Tracing
	// Alone says that no other process exports from this log.
	Alone bool
}

type exporter struct {
	Config
	tail  *eventlog.Tail
	loops *lru.Cache[eventlog.Ref, *traced]
	batch *batch
}

// Start exports in the background, unless tracing is off. Call it before any loop
// is submitted. Stop sends what is left, if the collector answers.
func Start(ctx context.Context, config Config) (stop func(), err error) {
	if config.Tracing == nil {
		return func() {}, nil
	}
	e := &exporter{Config: config, batch: newBatch()}
	if e.loops, err = lru.New[eventlog.Ref, *traced](cachedLoops); err != nil {
		return nil, err
	}
	err = broker.Patiently(ctx, "open the consumer of spans", func() error {
		e.tail, err = config.Log.OpenTail(ctx, "spans", config.Alone)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("opening the consumer of spans: %w", err)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stopping, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		e.run(ctx, stopping)
	}()
	return func() {
		defer cancel()
		config.Tracing.Hurry()
		close(stopping)
		select {
		case <-done:
		case <-time.After(telemetry.FlushTime):
		}
	}, nil
}

func (e *exporter) run(ctx context.Context, stopping <-chan struct{}) {
	for last := false; !last; {
		select {
		case <-stopping:
			last = true
		case <-time.After(interval):
		}
		// What fails is delivered again. An outage of NATS or the collector is reported elsewhere.
		for more := true; more && ctx.Err() == nil; {
			more, _ = e.tail.Take(ctx, func(transitions []eventlog.Transition) error { return e.export(ctx, transitions) })
		}
	}
}

func (e *exporter) export(ctx context.Context, transitions []eventlog.Transition) error {
	defer e.batch.clear()
	for _, transition := range transitions {
		if err := e.follow(ctx, transition); err != nil {
			e.loops.Remove(transition.Ref)
			if broker.Passing(err) || ctx.Err() != nil {
				return err
			}
			slog.WarnContext(ctx, "some of a loop's spans are lost", "loop", transition.Ref.ID, "error", err)
		}
	}
	for _, request := range e.batch.requests {
		if err := e.Tracing.Send(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// follow adds the spans that one transition closes.
func (e *exporter) follow(ctx context.Context, transition eventlog.Transition) (err error) {
	// One loop's poison must not stop the others.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	if len(transition.Events) == 0 {
		return nil
	}
	t, err := e.before(ctx, transition)
	if err != nil {
		return err
	}
	for _, event := range transition.Events {
		closed := t.Add(event)
		if event.GetEnded() != nil {
			e.loops.Remove(transition.Ref)
		}
		if len(closed) == 0 || t.Request.GetTrace() == nil {
			continue
		}
		if err := t.prepare(ctx, e.Config); err != nil {
			return err
		}
		for _, i := range closed {
			e.batch.add(i.Service(), t.span(i))
		}
	}
	return nil
}

// before returns a loop's story up to a transition. It reads only the events that went to other
// processes, and starts over only after a restart or a redelivery.
func (e *exporter) before(ctx context.Context, transition eventlog.Transition) (*traced, error) {
	want := transition.Events[0].GetSeq() - 1
	t, ok := e.loops.Get(transition.Ref)
	if !ok || t.Seq > want {
		t = &traced{Story: &story.Story{}, ref: transition.Ref}
		e.loops.Add(transition.Ref, t)
	}
	if t.Seq == want {
		return t, nil
	}
	events, err := e.Log.EventsAt(ctx, transition.Ref, transition.Position)
	if err != nil {
		return nil, err
	}
	for _, event := range events[t.Seq:want] {
		t.Add(event)
	}
	return t, nil
}
