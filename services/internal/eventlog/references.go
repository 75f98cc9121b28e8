package eventlog

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// References gives visit every blob that a namespace's part of the log names, some more than once.
func (l *Log) References(ctx context.Context, namespace string, visit func(*eventsv1.Blob)) error {
	declaration, _, err := l.declaration(ctx, namespace)
	if err != nil {
		return err
	}
	blob.Each(declaration, visit)
	head, err := l.Head(ctx, namespace)
	if err != nil {
		return err
	}
	return l.Scan(ctx, namespace, 0, head, func(transition Transition) error {
		blob.Each(&eventsv1.Entry{Events: transition.Events, History: transition.History, Spilled: transition.spilled}, visit)
		return nil
	})
}
