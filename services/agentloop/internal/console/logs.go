package console

import (
	"context"
	"io"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/tasklog"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

const (
	logsShown = 20
	tailBytes = 32 << 10
)

// logJSON is the end of what one task printed.
type logJSON struct {
	// Seq is that of the event with its first piece.
	Seq     uint64 `json:"seq"`
	Source  string `json:"source"`
	Command string `json:"command"`
	Text    string `json:"text"`
	Cut     bool   `json:"cut"`

	pieces []*tasklog.Piece
}

// logsOf returns the logs of a stage or an item, or without a stage the loop's own, in a range of cycles.
func (c *console) logsOf(ctx context.Context, r request) (logs []*logJSON, err error) {
	var tasks tasklog.Tasks
	byTask := map[*tasklog.Task]*logJSON{}
	stage, item, from, to := r.Get("stage"), int32(r.number("item")), int32(r.number("from")), int32(r.number("to"))
	err = c.recall(ctx, r, func(h *history) error {
		for _, event := range h.events {
			if event.GetStage() != stage || event.GetItem() != item {
				continue
			}
			piece := tasks.Add(event)
			if piece == nil || event.GetCycle() < from || to > 0 && event.GetCycle() > to {
				continue
			}
			if byTask[piece.Task] == nil {
				byTask[piece.Task] = &logJSON{Seq: event.GetSeq(), Source: piece.Task.Source, Command: clip(piece.Task.Command, lineLength)}
				logs = append(logs, byTask[piece.Task])
			}
			byTask[piece.Task].pieces = append(byTask[piece.Task].pieces, piece)
		}
		return nil
	})
	return logs, err
}

func (c *console) logs(ctx context.Context, r request) (any, error) {
	all, err := c.logsOf(ctx, r)
	if err != nil {
		return nil, err
	}
	shown := append([]*logJSON{}, all[max(0, len(all)-logsShown):]...)
	for _, log := range shown {
		var size int64
		var parts []string
		for _, piece := range slices.Backward(log.pieces) {
			if size += piece.Size(); size-piece.Size() < tailBytes {
				text, err := piece.Text(ctx, r.blobs)
				if err != nil {
					return nil, err
				}
				parts = append(parts, text)
			}
		}
		slices.Reverse(parts)
		text := strings.Join(parts, "")
		if log.Command != "" {
			text = testreport.Readable(text)
		}
		log.Cut = len(parts) < len(log.pieces) || len(text) > tailBytes
		log.Text = progress.Clean(strings.ToValidUTF8(text[max(0, len(text)-tailBytes):], "\uFFFD"))
	}
	return map[string]any{"logs": shown, "earlier": len(all) - len(shown)}, nil
}

func (c *console) log(ctx context.Context, r request) (any, error) {
	all, err := c.logsOf(ctx, r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(all, func(log *logJSON) bool { return log.Seq == uint64(r.number("seq")) })
	if i < 0 {
		return nil, status.Error(codes.NotFound, "the loop has no such log")
	}
	return download(func(ctx context.Context, w io.Writer) error {
		for _, piece := range all[i].pieces {
			text, err := piece.Text(ctx, r.blobs)
			if err == nil {
				_, err = io.WriteString(w, text)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}), nil
}
