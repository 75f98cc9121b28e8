package memory

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

// tally counts the loops that wrote or reinforced each case. It is folded from
// the log, which is why reinforcing a case changes no file.
type tally struct {
	log *eventlog.Log

	mu          sync.Mutex
	byNamespace map[string]counts
}

type counts struct {
	position uint64
	read     time.Time
	// byFile is replaced, never changed, once it has been handed out.
	byFile map[string]int
}

// read may return counts that are up to maxAge old.
func (t *tally) read(ctx context.Context, namespace string, maxAge time.Duration) (map[string]int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.byNamespace[namespace]
	if time.Since(known.read) < maxAge {
		return known.byFile, nil
	}
	var files []string
	position, err := t.log.Endings(ctx, namespace, known.position, func(ended *eventsv1.Ended) {
		files = append(files, ended.GetCases()...)
	})
	if err != nil {
		return nil, err
	}
	byFile := known.byFile
	if len(files) > 0 {
		byFile = make(map[string]int, len(known.byFile)+len(files))
		maps.Copy(byFile, known.byFile)
	}
	for _, file := range files {
		byFile[file]++
	}
	if t.byNamespace == nil {
		t.byNamespace = map[string]counts{}
	}
	t.byNamespace[namespace] = counts{position, time.Now(), byFile}
	return byFile, nil
}
