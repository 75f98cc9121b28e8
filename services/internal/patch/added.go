package patch

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// A larger file is streamed as UTF-8, and a longer line is taken in pieces.
const mostDecoded = 8 << 20

// Line is a line of a changed file, without its indentation or line end.
type Line struct {
	Path   string
	Number int
	Text   string
	// Raw has the indentation.
	Raw string
}

// EachAdded visits the lines that a change adds, among those that are wanted,
// until visit returns false. A line that only moves within its file, is
// indented anew, or comes from a deleted file is not added.
func EachAdded(ctx context.Context, blobs *blob.Store, files []*eventsv1.FileChange, wanted func(raw string) bool, visit func(Line) bool) error {
	count := func(into map[string]int, content *eventsv1.Content) error {
		return eachLine(ctx, blobs, content, func(_ int, raw string) bool {
			if wanted(raw) {
				into[strings.TrimSpace(raw)]++
			}
			return true
		})
	}
	deleted := map[string]int{}
	for _, file := range files {
		if file.GetAfter() == nil {
			if err := count(deleted, file.GetBefore()); err != nil {
				return err
			}
		}
	}
	more := true
	for _, file := range files {
		if file.GetAfter() == nil || !more {
			continue
		}
		before := map[string]int{}
		if err := count(before, file.GetBefore()); err != nil {
			return err
		}
		err := eachLine(ctx, blobs, file.GetAfter(), func(number int, raw string) bool {
			switch text := strings.TrimSpace(raw); {
			case !wanted(raw):
			case before[text] > 0:
				before[text]--
			case deleted[text] > 0:
				deleted[text]--
			default:
				more = visit(Line{Path: file.GetPath(), Number: number, Text: text, Raw: raw})
			}
			return more
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachLine reads a binary file too, so that a stray byte hides nothing.
func eachLine(ctx context.Context, blobs *blob.Store, content *eventsv1.Content, visit func(number int, raw string) bool) error {
	if content == nil || content.GetKind() == eventsv1.FileKind_FILE_KIND_SYMLINK {
		return nil
	}
	stored, err := blobs.Open(ctx, content.GetBlob())
	if err != nil {
		return err
	}
	defer stored.Close()
	source, size := io.Reader(stored), mostDecoded
	if content.GetBlob().GetSize() <= mostDecoded {
		whole, err := io.ReadAll(stored)
		if err != nil {
			return err
		}
		text, err := textfile.Decode(whole)
		if err != nil {
			text = string(whole)
		}
		source, size = strings.NewReader(text), len(text)+1
	}
	lines := bufio.NewReaderSize(source, size)
	for number := 1; ; {
		line, partial, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err = cmp.Or(err, ctx.Err()); err != nil || !visit(number, string(line)) {
			return err
		}
		if !partial {
			number++
		}
	}
}
