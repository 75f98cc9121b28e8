package batch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// maxOutputBytes bounds the text in one result.
const maxOutputBytes = 8 << 20

func hasSettled(view *servicev1.Loop) bool {
	return view != nil && view.GetStatus() != eventsv1.Status_STATUS_RUNNING
}

// work takes a row's loop, which is nil if it has none yet, to its end.
func (b *Batch) work(ctx context.Context, row job, view *servicev1.Loop) landing {
	done := landing{line: row.Line, worked: !hasSettled(view)}
	if view == nil {
		view, done.err = b.Loops.Start(ctx, b.Identity.loop(row.digest), row.inputs)
	}
	if refused, ok := errors.AsType[*RefusedError](done.err); ok {
		row.Problem = refused.Why
		return landing{line: row.Line, result: b.resultOf(row, nil), refused: true}
	}
	if done.err == nil {
		done.view, done.err = b.Loops.Await(ctx, view)
	}
	if done.result = b.resultOf(row, done.view); done.err == nil && done.Status == completed {
		done.err = b.collect(ctx, done.result)
	}
	return done
}

// collect fills in a result's outputs.
func (b *Batch) collect(ctx context.Context, r result) error {
	files, err := b.Loops.Files(ctx, r.LoopID)
	if err != nil {
		return err
	}
	room := int64(maxOutputBytes)
	for _, file := range files {
		var content []byte
		size := file.GetAfter().GetBlob().GetSize()
		if size <= room {
			if content, err = b.Blobs.Bytes(ctx, file.GetAfter().GetBlob()); err != nil {
				return err
			}
		}
		if size <= room && utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 {
			r.Outputs[file.GetPath()], room = new(string(content)), room-size
		} else if r.Outputs[file.GetPath()] = nil; b.Artifacts == "" {
			b.Display.Warn("a result holds no binary file, and 8 MiB of text at most; to get every file, run again with --artifacts DIR")
		}
	}
	return b.export(ctx, r.LoopID, files)
}

// export makes a loop's folder appear whole, so that one which exists need not be written again.
func (b *Batch) export(ctx context.Context, id string, files []*eventsv1.FileChange) error {
	if b.Artifacts == "" || b.exported(id) {
		return nil
	}
	partial := filepath.Join(b.Artifacts, "."+id)
	err := workspace.Export(ctx, b.Blobs, partial, files)
	if err == nil {
		err = os.Rename(partial, filepath.Join(b.Artifacts, id))
	}
	if _, unsafe := errors.AsType[*workspace.Refusal](err); unsafe {
		b.Display.Warn(fmt.Sprintf("the files of loop %s are not in %s: %v", id, b.Artifacts, err))
	} else if err != nil {
		return fmt.Errorf("--artifacts %s: %w", b.Artifacts, err)
	}
	return nil
}

func (b *Batch) exported(id string) bool {
	_, err := os.Stat(filepath.Join(b.Artifacts, id))
	return err == nil
}

// exportAgain serves a row that completed in a run without --artifacts.
func (b *Batch) exportAgain(ctx context.Context, id string) error {
	if b.exported(id) {
		return nil
	}
	view, err := b.Loops.Find(ctx, id)
	if err != nil {
		return err
	}
	if view == nil {
		b.Display.Warn("the engine no longer has some completed loops, so their files are only in " + b.Out)
		return nil
	}
	files, err := b.Loops.Files(ctx, id)
	if err != nil {
		return err
	}
	return b.export(ctx, id, files)
}
