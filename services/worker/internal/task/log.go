package task

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

const (
	// Each piece of a live log is an event, so they come ever less often.
	firstNews, slowestNews = time.Second, 5 * time.Second
	maxLiveBytes           = 1 << 20
)

// taskLog gathers what a task prints, with secrets masked. It is safe for concurrent use.
type taskLog struct {
	io.WriteCloser
	kept *sandbox.Capture
	live *head
}

func newTaskLog(masker *secret.Masker, limit int64) *taskLog {
	// What is sent live must stay in the part that a full log keeps.
	log := &taskLog{kept: sandbox.NewCapture(limit), live: &head{room: int(min(limit/4, maxLiveBytes))}}
	log.WriteCloser = masker.Writer(io.MultiWriter(log.kept, log.live))
	return log
}

// Bytes returns the log, its unfinished line included.
func (l *taskLog) Bytes() []byte {
	_ = l.Close() // neither writer fails
	return l.kept.Bytes()
}

// head keeps whole writes until one does not fit.
type head struct {
	mu   sync.Mutex
	text []byte
	room int
}

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.room -= len(p); h.room >= 0 {
		h.text = append(h.text, p...)
	}
	return len(p), nil
}

func (h *head) from(offset int) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.text[offset:])
}

// streamLog sends the log as it grows, until ctx ends or a piece is lost. The
// report brings whatever was not sent.
func (r *run) streamLog(ctx context.Context) {
	sent := 0
	for pause := firstNews; ; pause = min(pause+pause/20, slowestNews) {
		if !sleep.For(ctx, pause) {
			return
		}
		piece := r.log.live.from(sent)
		if len(piece) == 0 {
			continue
		}
		output, err := r.Blobs.PutBytes(ctx, piece)
		if err == nil {
			_, err = r.Dispatcher.Progress(ctx, &servicev1.ProgressRequest{Token: r.task.GetToken(), Output: output, Offset: int64(sent)})
		}
		if err != nil {
			return
		}
		sent += len(piece)
	}
}
