package eventlog

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Tally returns known, which may be nil, with what loops have reported since, on
// ending or calling a person. It leaves known as it is.
func (l *Log) Tally(ctx context.Context, namespace string, known *eventsv1.Tally) (*eventsv1.Tally, error) {
	return l.tallyThrough(ctx, namespace, known, latest)
}

// tallyThrough leaves out the reports after a position, though its own positions pass them.
func (l *Log) tallyThrough(ctx context.Context, namespace string, known *eventsv1.Tally, through uint64) (*eventsv1.Tally, error) {
	start, err := l.Start(ctx)
	if err != nil {
		return nil, err
	}
	declaration, _, err := l.declaration(ctx, namespace)
	if err != nil {
		return nil, err
	}
	kept, trimmed := declaration.GetTally(), min(known.GetPosition(), known.GetEscalatedPosition())+1 < start
	if trimmed && (kept.GetPosition() > known.GetPosition() || kept.GetEscalatedPosition() > known.GetEscalatedPosition()) ||
		len(kept.GetRestored()) > len(known.GetRestored()) {
		known = kept
	}
	var reports []map[string]*eventsv1.CaseUse
	collect := func(transition Transition) error {
		if transition.Position <= through {
			reports = append(reports, reportsIn(transition.Events)...)
		}
		return nil
	}
	escalated, err := l.readTransitions(ctx, quietFilter(nextPerson, namespace), known.GetEscalatedPosition(), collect)
	if err != nil {
		return nil, err
	}
	ended, err := l.readTransitions(ctx, quietFilter(nextEnded, namespace), known.GetPosition(), collect)
	return &eventsv1.Tally{
		Position: max(ended, start-1), EscalatedPosition: max(escalated, start-1), Uses: loop.AddUses(known.GetUses(), reports...), Restored: known.GetRestored(),
	}, err
}

func reportsIn(events []*eventsv1.Event) (reports []map[string]*eventsv1.CaseUse) {
	for _, event := range events {
		for _, uses := range []map[string]*eventsv1.CaseUse{event.GetEnded().GetUses(), event.GetEscalated().GetUses()} {
			if len(uses) > 0 {
				reports = append(reports, uses)
			}
		}
	}
	return reports
}

// EachEnded visits how each stored loop of a namespace ended, oldest first.
func (l *Log) EachEnded(ctx context.Context, namespace string, visit func(id string, ended *eventsv1.Ended)) error {
	seen := map[string]bool{}
	for _, filter := range []string{"loops." + nextKept + "." + nextEnded + "." + token(namespace) + ".*", quietFilter(nextEnded, namespace)} {
		_, err := l.readTransitions(ctx, filter, 0, func(transition Transition) error {
			for _, event := range slices.Concat(transition.History, transition.Events) {
				if id := transition.Ref.ID; event.GetEnded() != nil && !seen[id] {
					seen[id] = true
					visit(id, event.GetEnded())
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// quietFilter covers the messages that left a namespace's loops with no step open.
func quietFilter(next, namespace string) string {
	return "loops." + next + "." + noPool + "." + token(namespace) + ".*"
}

// declaration returns a namespace's last message, if it has one, and its position.
func (l *Log) declaration(ctx context.Context, namespace string) (*eventsv1.Entry, uint64, error) {
	position, body, err := l.leadersLast(ctx, namespacePrefix+namespace)
	if err != nil {
		return nil, 0, err
	}
	entry, err := l.decode(ctx, namespace, body)
	return entry, position, err
}

// redeclare moves a namespace's message to the log's end, with its tally as amend leaves it.
func (l *Log) redeclare(ctx context.Context, namespace string, amend func(*eventsv1.Tally)) error {
	_, position, err := l.declaration(ctx, namespace)
	if err != nil {
		return err
	}
	tally, err := l.Tally(ctx, namespace, nil)
	if err != nil {
		return err
	}
	amend(tally)
	body, err := l.encode(ctx, namespace, &eventsv1.Entry{Tally: tally})
	if err == nil {
		_, err = l.js.Publish(ctx, namespacePrefix+namespace, body, jetstream.WithExpectLastSequencePerSubject(position))
	}
	return err
}
