package eventlog

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/synadia-io/orbit.go/jetstreamext"
)

// Scan gives visit a namespace's transitions after one position, at least through another.
func (l *Log) Scan(ctx context.Context, namespace string, after, through uint64, visit func(Transition) error) error {
	for pending := 1; after < through; {
		page, err := jetstreamext.GetBatch(ctx, l.js, StreamName, max(1, min(pending, maxPage)),
			jetstreamext.GetBatchSeq(after+1), jetstreamext.GetBatchSubject(namespaceFilter(namespace)), jetstreamext.GetBatchMaxBytes(maxPageBytes))
		if err != nil {
			return fmt.Errorf("reading the event log: %w", err)
		}
		for message, err := range page {
			if errors.Is(err, jetstreamext.ErrNoMessages) {
				break
			}
			if err != nil {
				return err
			}
			transition := Transition{Position: message.Sequence}
			if transition.Ref, err = refOf(message.Subject); err == nil {
				transition.Events, err = l.decode(ctx, namespace, message.Data)
			}
			if err == nil {
				err = visit(transition)
			}
			if err != nil {
				return err
			}
			after = message.Sequence
			pending, _ = strconv.Atoi(message.Header.Get("Nats-Num-Pending"))
		}
	}
	return nil
}
