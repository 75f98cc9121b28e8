package gate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// readText streams a file to consume as plain text. An error in reading is
// returned even if consume drops it, so that it is never taken for bad content.
func readText(ctx context.Context, file File, consume func(io.Reader) error) error {
	content, err := file.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	watched := &watchedReader{reader: content}
	if err := consume(plaintext.NewReader(watched)); watched.err == nil {
		return err
	}
	return watched.err
}

// readUpTo returns a file's text, or its start if it is longer than limit. A nil file is empty.
func readUpTo(ctx context.Context, file File, limit int64) (string, error) {
	if file == nil {
		return "", nil
	}
	var content strings.Builder
	err := readText(ctx, file, func(text io.Reader) error {
		_, err := io.Copy(&content, io.LimitReader(text, limit))
		return err
	})
	return content.String(), err
}

// maxSource bounds what is read of a source, test or settings file.
const maxSource = 8 << 20

// fetch returns the text of those paths that exist, in one trip to a worker.
func fetch(ctx context.Context, tree Tree, paths []string) (map[string]string, error) {
	texts := map[string]string{}
	if len(paths) == 0 {
		return texts, nil
	}
	var globs []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		globs = append(globs, render.QuoteGlob(path))
	}
	outcome, err := tree.Run(ctx, Command{Collect: globs})
	if err != nil {
		return nil, err
	}
	for path, file := range outcome.Files {
		if texts[path], err = readUpTo(ctx, file, maxSource); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

type watchedReader struct {
	reader io.Reader
	err    error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

// logExcerpt returns the start and the end of a command's output.
func logExcerpt(ctx context.Context, log File) (string, error) {
	if log == nil {
		return "", nil
	}
	excerpt := plaintext.Excerpt{Limit: maxOutput}
	err := readText(ctx, log, func(text io.Reader) error {
		return plaintext.EachPiece(text, func(piece []byte) { excerpt.Add(string(piece)) })
	})
	return excerpt.String(), err
}

// maxDocument bounds a file that a gate must hold whole.
const maxDocument = 16 << 20

// document returns the text of a file to be judged. If it is missing, empty, too
// large or no text, that is a finding and ok is false.
func (j *judgement) document(ctx context.Context, tree Tree, path string) (text string, ok bool, err error) {
	file, err := tree.File(ctx, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		j.failAt(path, 0, "%s does not exist; write it, and list it under the stage's outputs", path)
		return "", false, nil
	case err != nil:
		return "", false, err
	case file.Size() > maxDocument:
		j.failAt(path, 0, "%s is over the %d MiB that this gate reads; split it", path, maxDocument>>20)
		return "", false, nil
	}
	content, err := readBytes(ctx, file)
	if err != nil {
		return "", false, err
	}
	text, undecodable := textfile.Decode(content)
	switch {
	case undecodable != nil:
		j.failAt(path, 0, "%s cannot be read: %v", path, undecodable)
	case strings.TrimSpace(text) == "":
		j.failAt(path, 0, "%s is empty; write its content", path)
	default:
		return plaintext.Normalize(text), true, nil
	}
	return "", false, nil
}

func readBytes(ctx context.Context, file File) ([]byte, error) {
	reader, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}
