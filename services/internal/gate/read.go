package gate

import (
	"context"
	"errors"
	"io"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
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
