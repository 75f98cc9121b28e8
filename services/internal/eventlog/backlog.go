package eventlog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	queuesAtOnce = 16
	// A queue that moves can outrun a search for its oldest step, so that search is short.
	lookWhileMoving, lookWhileStill = 4, 256
)

// servedBy gives the service that reads each consumer, by how its name begins.
var servedBy = map[string]string{
	next(loop.Learn): "memory", next(loop.Plan): "planner", next(loop.Verify): "verifier", next(loop.Compress): "compressor",
	nextTimer: "dispatcher", "due": "dispatcher",
}

// Backlog is one queue of a pool, or else of a service.
type Backlog struct {
	Namespace, Pool, Service string
	// Waiting includes the steps that a service has in hand, since it keeps one
	// that it cannot do, and the tasks that a pool's last worker left.
	Waiting, Running uint64
	// Since is when the oldest began to wait, or zero.
	Since time.Time
}

// cursor remembers the messages after from that wake nothing any more, as those
// of a cancelled loop. Only a worker removes them, and there may be none.
type cursor struct {
	from, through uint64
	undelivered   uint64
	looks         int
}

func (s *Surveyor) backlogs(ctx context.Context, manned func(Pool) bool) ([]Backlog, error) {
	var names []string
	consumers := s.log.stream.ConsumerNames(ctx)
	for name := range consumers.Name() {
		if kind, _, _ := strings.Cut(name, "_"); servedBy[kind] != "" || strings.HasPrefix(name, poolPrefix) {
			names = append(names, name)
		}
	}
	if err := consumers.Err(); err != nil {
		return nil, err
	}
	for pool := range s.tasks {
		names = append(names, pool.consumerName())
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	all := make([]Backlog, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(queuesAtOnce)
	for i, name := range names {
		if s.cursors[name] == nil {
			s.cursors[name] = &cursor{looks: lookWhileMoving}
		}
		at := s.cursors[name]
		group.Go(func() (err error) {
			all[i], err = s.backlog(ctx, name, at, manned)
			return err
		})
	}
	return all, group.Wait()
}

func (s *Surveyor) backlog(ctx context.Context, name string, at *cursor, manned func(Pool) bool) (Backlog, error) {
	kind, rest, _ := strings.Cut(name, "_")
	backlog := Backlog{Service: servedBy[kind]}
	backlog.Namespace, backlog.Pool, _ = strings.Cut(rest, "_")
	pool := Pool{backlog.Namespace, backlog.Pool}
	info := &jetstream.ConsumerInfo{Config: jetstream.ConsumerConfig{FilterSubject: pool.filter()}, NumPending: s.tasks[pool]}
	if consumer, err := s.log.stream.Consumer(ctx, name); err == nil {
		info = consumer.CachedInfo()
	} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return backlog, err
	}
	from, out := info.AckFloor.Stream, uint64(info.NumAckPending)
	if backlog.Waiting = info.NumPending + out; backlog.Pool != "" && manned(pool) {
		from, backlog.Waiting, backlog.Running = info.Delivered.Stream, info.NumPending, out
	}
	if backlog.Waiting == 0 {
		return backlog, nil
	}
	if at.from != from {
		*at = cursor{from: from, through: from, looks: lookWhileMoving}
	}
	var err error
	if backlog.Since, err = s.oldest(ctx, info, at); backlog.Since.IsZero() {
		backlog.Waiting = 0
	}
	backlog.Waiting -= min(backlog.Waiting, at.undelivered)
	at.looks = lookWhileStill
	return backlog, err
}

// oldest returns when the first open step after the cursor began to wait, or zero if there is none.
func (s *Surveyor) oldest(ctx context.Context, queue *jetstream.ConsumerInfo, at *cursor) (since time.Time, _ error) {
	for range at.looks {
		message, err := s.log.stream.GetMsg(ctx, at.through+1, jetstream.WithGetMsgSubject(queue.Config.FilterSubject))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return time.Time{}, nil
		} else if err != nil {
			return time.Time{}, err
		}
		step, err := s.wokenBy(ctx, message)
		switch since = message.Time; {
		case err != nil:
			return since, err
		case step != nil && step.Since.After(since):
			return step.Since, nil
		case step != nil:
			return since, nil
		}
		if at.through = message.Sequence; message.Sequence > queue.Delivered.Stream {
			at.undelivered++
		}
	}
	return since, nil
}

// wokenBy returns the step that still waits for a message to be handled, or nil.
func (s *Surveyor) wokenBy(ctx context.Context, message *jetstream.RawStreamMsg) (*loop.Step, error) {
	var id, woken uint64
	ref, badSubject := refOf(message.Subject)
	if _, badHeader := fmt.Sscanf(message.Header.Get(wakeHeader), wakeFormat, &id, &woken); badSubject != nil || badHeader != nil {
		return nil, nil //nolint:nilerr // its consumer drops it too
	}
	state, err := s.log.Load(ctx, ref)
	if errors.Is(err, loop.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if step := state.Step(id); step != nil && step.Woken == woken {
		return step, nil
	}
	return nil, nil
}
