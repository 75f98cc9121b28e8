package console

import (
	"context"
	"io"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

const (
	filesPerPage = 20
	// A page ends with the file that takes it past diffBytes, and no file's diff is longer.
	diffBytes = 128 << 10
)

type fileJSON struct {
	Path string `json:"path"`
	Diff string `json:"diff"`
	// Change is "added", "deleted" or "changed".
	Change string `json:"change"`
	// Kind is what the file has become, if that is new and not a regular file.
	Kind string `json:"kind"`
	Note bool   `json:"note"`
}

// work is some files, of which the last are notes.
type work struct {
	files []*eventsv1.FileChange
	notes int
}

func workOf(state *loop.State, all []*eventsv1.FileChange) work {
	files, notes := state.SplitNotes(all)
	return work{slices.Concat(files, notes), len(notes)}
}

// filesOf returns the work of one attempt, or without a stage the loop's verified change.
func (c *console) filesOf(ctx context.Context, r request) (found work, err error) {
	if r.Get("stage") == "" {
		err = c.recall(ctx, r, func(h *history) error {
			if h.view.GetStatus() != eventsv1.Status_STATUS_COMPLETED {
				return status.Error(codes.FailedPrecondition, "the loop has not completed, so it has no verified change")
			}
			state := h.tried.current()
			found = workOf(state, state.Change())
			return nil
		})
		return found, err
	}
	tried, err := c.attemptsOf(ctx, r)
	if err != nil {
		return found, err
	}
	if i := slices.IndexFunc(tried, func(a attempt) bool { return a.Seq == uint64(r.number("attempt")) }); i >= 0 {
		return tried[i].work, nil
	}
	return found, status.Errorf(codes.NotFound, "stage %.80q has no such attempt", r.Get("stage"))
}

func (c *console) diff(ctx context.Context, r request) (any, error) {
	found, err := c.filesOf(ctx, r)
	if err != nil {
		return nil, err
	}
	shown, size := []fileJSON{}, 0
	for i := r.number("from"); i < len(found.files) && len(shown) < filesPerPage && size <= diffBytes; i++ {
		text, err := patch.Excerpt(ctx, r.blobs, found.files[i:i+1], diffBytes)
		if err != nil {
			return nil, err
		}
		shown, size = append(shown, fileOf(found.files[i], text, i >= len(found.files)-found.notes)), size+len(text)
	}
	return map[string]any{"files": shown, "total": len(found.files)}, nil
}

func fileOf(file *eventsv1.FileChange, diff string, note bool) fileJSON {
	shown := fileJSON{Path: file.GetPath(), Diff: diff, Change: "changed", Note: note}
	if file.GetBefore() == nil {
		shown.Change = "added"
	} else if file.GetAfter() == nil {
		shown.Change = "deleted"
	}
	if kind := file.GetAfter().GetKind(); kind != file.GetBefore().GetKind() {
		shown.Kind = map[eventsv1.FileKind]string{eventsv1.FileKind_FILE_KIND_EXECUTABLE: "executable", eventsv1.FileKind_FILE_KIND_SYMLINK: "symlink"}[kind]
	}
	return shown
}

func (c *console) file(ctx context.Context, r request) (any, error) {
	found, err := c.filesOf(ctx, r)
	if err != nil {
		return nil, err
	}
	for _, file := range found.files {
		if file.GetPath() == r.Get("path") && file.GetAfter() != nil {
			return download(func(ctx context.Context, w io.Writer) error { return r.blobs.Copy(ctx, w, file.GetAfter().GetBlob()) }), nil
		}
	}
	return nil, status.Errorf(codes.NotFound, "the work holds no file %.200q", r.Get("path"))
}
