package eventlog

import (
	"context"
	"maps"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Tally returns known, which may be nil, with the loops that have ended since. It leaves known as it is.
func (l *Log) Tally(ctx context.Context, namespace string, known *eventsv1.Tally) (*eventsv1.Tally, error) {
	start, err := l.Start(ctx)
	if err != nil {
		return nil, err
	}
	if known.GetPosition()+1 < start {
		declaration, _, err := l.declaration(ctx, namespace)
		if err != nil {
			return nil, err
		}
		if declaration.GetTally().GetPosition() > known.GetPosition() {
			known = declaration.GetTally()
		}
	}
	var files []string
	position, err := l.readTransitions(ctx, "loops."+nextEnded+"."+noPool+"."+token(namespace)+".*", known.GetPosition(), func(transition Transition) error {
		files = append(files, transition.Events[len(transition.Events)-1].GetEnded().GetCases()...)
		return nil
	})
	tally := &eventsv1.Tally{Position: max(position, start-1), Cases: known.GetCases()}
	if len(files) > 0 {
		tally.Cases = make(map[string]int64, len(known.GetCases()))
		maps.Copy(tally.GetCases(), known.GetCases())
	}
	for _, file := range files {
		tally.Cases[file]++
	}
	return tally, err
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

// redeclare moves a namespace's message to the log's end, with its tally.
func (l *Log) redeclare(ctx context.Context, namespace string) error {
	_, position, err := l.declaration(ctx, namespace)
	if err != nil {
		return err
	}
	tally, err := l.Tally(ctx, namespace, nil)
	if err != nil {
		return err
	}
	body, err := l.encode(ctx, namespace, &eventsv1.Entry{Tally: tally})
	if err == nil {
		_, err = l.js.Publish(ctx, namespacePrefix+namespace, body, jetstream.WithExpectLastSequencePerSubject(position))
	}
	return err
}
