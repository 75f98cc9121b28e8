package eventlog

import (
	"context"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/services/internal/broker"
)

// A namespace has a message on this prefix, written before its first loop. A trim writes it anew, with its tally.
const namespacePrefix = "namespaces."

// namespacePoll is for a notice that was missed.
const namespacePoll = 5 * time.Second

func (l *Log) declare(ctx context.Context, namespace string) error {
	if _, known := l.declared.Load(namespace); known {
		return nil
	}
	_, err := l.js.Publish(ctx, namespacePrefix+namespace, nil, jetstream.WithExpectLastSequencePerSubject(0))
	if err != nil && !refusedWith(err, jetstream.JSErrCodeStreamWrongLastSequence) {
		return err
	}
	l.declared.Store(namespace, true)
	return nil
}

// Namespaces returns those that have ever had a loop, in no order.
func (l *Log) Namespaces(ctx context.Context) ([]string, error) {
	subjects, err := l.subjects(ctx, namespacePrefix+"*")
	var names []string
	for subject := range subjects {
		names = append(names, strings.TrimPrefix(subject, namespacePrefix))
	}
	return names, err
}

// EachNamespace starts run once for every namespace, as each gets its first
// loop, and returns when ctx ends or one of them fails.
func (l *Log) EachNamespace(ctx context.Context, run func(ctx context.Context, namespace string) error) error {
	notices := make(chan *nats.Msg, 64)
	subscription, err := l.js.Conn().ChanSubscribe(namespacePrefix+"*", notices)
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // it fails only on a closed connection
	group, ctx := errgroup.WithContext(ctx)
	started := map[string]bool{}
	start := func(namespace string) {
		if !started[namespace] {
			started[namespace] = true
			group.Go(func() error { return run(ctx, namespace) })
		}
	}
	group.Go(func() error {
		for poll := time.After(0); ; {
			select {
			case <-ctx.Done():
				return nil
			case notice := <-notices:
				start(strings.TrimPrefix(notice.Subject, namespacePrefix))
			case <-poll:
				names, err := l.Namespaces(ctx)
				if err != nil && !broker.Passing(err) && ctx.Err() == nil {
					return err
				}
				for _, namespace := range names {
					start(namespace)
				}
				poll = time.After(namespacePoll)
			}
		}
	})
	return group.Wait()
}

func (l *Log) subjects(ctx context.Context, filter string) (map[string]uint64, error) {
	// Info writes to its handle, so it gets one of its own.
	stream, err := l.js.Stream(ctx, StreamName)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}
