package eventlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// trimmedNotice has every process drop the loops that it has cached.
const trimmedNotice = "trimmed"

// Expiry says which loops a trim removes.
type Expiry struct {
	// A loop may go if it ended before Cutoff.
	Cutoff time.Time
	// A loop that began within Slack of Cutoff is not worth copying, so the trim stops short of it.
	Slack time.Duration
	// PoolAlive is nil where pools outlive their workers.
	PoolAlive func(Pool) bool
}

// straddler is a loop that had not ended at the cutoff.
type straddler struct {
	ref   Ref
	first uint64
	began time.Time
	// woken is the last Woken among its messages before the cutoff.
	woken uint64
}

// Trim removes expired loops, and reports whether it cut the log. NATS removes
// quickly only what lies below one position, so each old loop that must stay is first copied to
// the log's end. A trim may be interrupted, and several may run at once.
func (l *Log) Trim(ctx context.Context, expiry Expiry) (bool, error) {
	stream, err := l.js.Stream(ctx, StreamName)
	if err == nil {
		err = l.dropCopies(ctx, expiry.Cutoff)
	}
	if err != nil {
		return false, err
	}
	state := stream.CachedInfo().State
	if state.Msgs == 0 || state.FirstTime.After(expiry.Cutoff.Add(-2*expiry.Slack)) {
		return false, nil
	}
	straddlers, below, err := l.straddlers(ctx, expiry.Cutoff, state.LastSeq)
	if err != nil {
		return false, err
	}
	for _, each := range straddlers {
		carried := false
		if each.began.Before(expiry.Cutoff.Add(-expiry.Slack)) {
			if carried, err = l.carry(ctx, each, expiry.PoolAlive); err != nil {
				return false, fmt.Errorf("keeping loop %s: %w", each.ref.ID, err)
			}
		}
		if !carried {
			below = each.first
			break
		}
	}
	if below <= state.FirstSeq {
		return false, nil
	}
	namespaces, err := l.Namespaces(ctx)
	for _, namespace := range namespaces {
		err = cmp.Or(err, l.redeclare(ctx, namespace, func(*eventsv1.Tally) {}))
	}
	if broker.Raced(err) {
		return false, nil // another process is at it
	} else if err != nil {
		return false, err
	}
	return true, l.purge(ctx, jetstream.WithPurgeSequence(below))
}

func (l *Log) purge(ctx context.Context, options ...jetstream.StreamPurgeOpt) error {
	defer l.cache.purge()
	return errors.Join(l.stream.Purge(ctx, options...), l.js.Conn().Publish(trimmedNotice, nil))
}

// straddlers returns them oldest first, and the position of the cutoff.
func (l *Log) straddlers(ctx context.Context, cutoff time.Time, last uint64) (_ []*straddler, position uint64, err error) {
	feed, err := l.openFeed(ctx, ">", 0, true)
	if err != nil {
		return nil, 0, err
	}
	defer feed.Close(ctx)
	open := map[Ref]*straddler{}
	for position <= last {
		message, err := feed.messages.Next(jetstream.NextMaxWait(maxLag))
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, 0, err
		}
		about, err := message.Metadata()
		if err != nil {
			return nil, 0, err
		}
		if !about.Timestamp.Before(cutoff) {
			break
		}
		position = about.Sequence.Stream + 1
		switch ref, err := refOf(message.Subject()); {
		case err != nil || !strings.HasPrefix(message.Subject(), "loops."):
		case standing(message.Subject()) == nextEnded:
			delete(open, ref)
		default:
			if open[ref] == nil {
				open[ref] = &straddler{ref: ref, first: about.Sequence.Stream, began: about.Timestamp}
			}
			if wake, err := wakeOf(message); err == nil {
				open[ref].woken = max(open[ref].woken, wake.Woken)
			}
		}
	}
	return slices.SortedFunc(maps.Values(open), func(a, b *straddler) int { return cmp.Compare(a.first, b.first) }), position, nil
}

// carry copies a loop to the log's end, unless a message before the cutoff is still some step's wake or lease.
func (l *Log) carry(ctx context.Context, old *straddler, poolAlive func(Pool) bool) (bool, error) {
	state, err := l.Update(ctx, old.ref, loop.Requeue{Through: old.woken})
	if errors.Is(err, loop.ErrNotFound) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	// Resuming a loop whose pool has gone wakes its tasks anew.
	orphaned := poolAlive != nil && !poolAlive(Pool{old.ref.Namespace, state.Pool})
	if slices.ContainsFunc(state.Steps, func(step loop.Step) bool { return step.Woken <= old.woken && (!orphaned || !step.Kind.IsTask()) }) {
		return false, nil
	}
	entry := l.cache.entry(old.ref)
	entry.turn <- struct{}{}
	defer func() { <-entry.turn }()
	for giveUp := time.Now().Add(contention); ; {
		if err := l.catchUp(ctx, old.ref, entry, latest); err != nil || !entry.state.Exists() {
			return err == nil, err
		}
		message := nats.NewMsg(old.ref.subject(nextKept, quiet(entry.state)))
		guard(message, old.ref, entry.head)
		if message.Data, err = l.encode(ctx, old.ref.Namespace, &eventsv1.Entry{History: entry.events}); err != nil {
			return false, err
		}
		head, err := publish(ctx, l.js, []*nats.Msg{message})
		if err == nil {
			entry.advance(head, entry.events, entry.state)
		}
		if err == nil || !retryable(err) || time.Now().After(giveUp) {
			return err == nil, err
		}
	}
}

// dropCopies removes the loops that were copied after they had ended, and have expired since.
func (l *Log) dropCopies(ctx context.Context, cutoff time.Time) error {
	subjects, err := l.subjects(ctx, "loops."+nextKept+"."+nextEnded+".*.*")
	for subject := range subjects {
		ref, _ := refOf(subject) // this package made it
		if _, err := l.Load(ctx, ref); err != nil && !errors.Is(err, loop.ErrNotFound) {
			return err
		}
		if shown := l.cache.entry(ref).shown.Load(); shown.state.Ended() && shown.state.Updated.Before(cutoff) {
			err = errors.Join(err, l.purge(ctx, jetstream.WithPurgeSubject(ref.filter()), jetstream.WithPurgeSequence(shown.head+1)))
		}
	}
	return err
}
