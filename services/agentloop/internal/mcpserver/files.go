package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

const stageCaution = "[One stage's own work. It may have been refused, or wait for approval, so it is only for reading.]\n"

type workArgs struct {
	loopArgs
	Stage  string `json:"stage,omitempty" jsonschema:"one stage's own work instead, even if unverified. An item of a fan-out is NAME[INDEX]"`
	Offset uint32 `json:"offset,omitempty" jsonschema:"where to go on from, as the last result said"`
}

// read returns a page of what write writes.
func (w workArgs) read(write func(io.Writer) error) (string, error) {
	page := &textPage{Offset: int(w.Offset)}
	if err := write(page); err != nil {
		return "", err
	}
	text, err := page.Text()
	if w.Stage != "" {
		text = stageCaution + text
	}
	return text, err
}

type artifact struct {
	Path  string `json:"path"`
	Kind  string `json:"kind" jsonschema:"added, changed, deleted, or note: one that is never applied"`
	Bytes int64  `json:"bytes"`
}

type artifactsResult struct {
	Artifacts  []artifact `json:"artifacts"`
	NextOffset int        `json:"next_offset,omitempty" jsonschema:"set if there are more"`
}

func (c call) artifactsTool(ctx context.Context, in workArgs) (result artifactsResult, err error) {
	change, err := c.Files(ctx, in.LoopID, in.Stage)
	var all []artifact
	for i, file := range slices.Concat(change.GetFiles(), change.GetNotes()) {
		kind := "changed"
		switch {
		case file.GetAfter() == nil:
			kind = "deleted"
		case i >= len(change.GetFiles()):
			kind = "note"
		case file.GetBefore() == nil:
			kind = "added"
		}
		all = append(all, artifact{file.GetPath(), kind, file.GetAfter().GetBlob().GetSize()})
	}
	var left int
	if result.Artifacts, left = fit(all[min(int(in.Offset), len(all)):], resultRoom); left > 0 {
		result.NextOffset = len(all) - left
	}
	return result, err
}

type artifactArgs struct {
	Path string `json:"path" jsonschema:"as list_artifacts gives it"`
	workArgs
}

func (c call) artifactTool(ctx context.Context, in artifactArgs) (string, error) {
	change, err := c.Files(ctx, in.LoopID, in.Stage)
	if err != nil {
		return "", err
	}
	files := slices.Concat(change.GetFiles(), change.GetNotes())
	i := slices.IndexFunc(files, func(file *eventsv1.FileChange) bool {
		return file.GetPath() == path.Clean(in.Path) && file.GetAfter() != nil
	})
	if i < 0 {
		return "", fmt.Errorf("the work has no file %.300q; list_artifacts shows what it has", in.Path)
	}
	stored := files[i].GetAfter().GetBlob()
	content, err := c.Blobs().Open(ctx, stored)
	if err != nil {
		return "", err
	}
	defer content.Close()
	reader := bufio.NewReader(content)
	if head, _ := reader.Peek(reader.Size()); bytes.IndexByte(head, 0) >= 0 { // an error comes again below
		return "", fmt.Errorf("%s is %d bytes, and not text; `agentloop artifacts --out DIR` copies it out", in.Path, stored.GetSize())
	}
	return in.read(func(page io.Writer) error {
		_, err := io.Copy(page, reader)
		return err
	})
}

func (c call) diffTool(ctx context.Context, in workArgs) (string, error) {
	change, err := c.Files(ctx, in.LoopID, in.Stage)
	if err != nil {
		return "", err
	}
	files := change.GetFiles()
	if in.Stage != "" {
		files = append(files, change.GetNotes()...)
	}
	return in.read(func(page io.Writer) error { return patch.Write(ctx, page, c.Blobs(), files) })
}

type logsArgs struct {
	loopArgs
	Stage  string  `json:"stage,omitempty" jsonschema:"only this stage, or an item of it as NAME[INDEX]"`
	Offset *uint32 `json:"offset,omitempty" jsonschema:"read from this byte"`
}

func (c call) logsTool(ctx context.Context, in logsArgs) (string, error) {
	page := &textPage{Offset: -1}
	if in.Offset != nil {
		page.Offset = int(*in.Offset)
	}
	if err := c.Logs(ctx, page, in.LoopID, strings.TrimSpace(in.Stage)); err != nil {
		return "", err
	}
	return page.Text()
}
