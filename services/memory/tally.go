package memory

import (
	"context"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

// tally counts how each case has done. It is folded from
// the log, which is why reinforcing a case changes no file.
type tally struct {
	log *eventlog.Log

	mu          sync.Mutex
	byNamespace map[string]counts
}

type counts struct {
	*eventsv1.Tally
	read time.Time
}

// read returns counts by file that are at most maxAge old. Callers must not change them.
func (t *tally) read(ctx context.Context, namespace string, maxAge time.Duration) (map[string]*eventsv1.CaseUse, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known := t.byNamespace[namespace]; time.Since(known.read) >= maxAge {
		now, err := t.log.Tally(ctx, namespace, known.Tally)
		if err != nil {
			return nil, err
		}
		t.byNamespace[namespace] = counts{now, time.Now()}
	}
	return t.byNamespace[namespace].GetUses(), nil
}
