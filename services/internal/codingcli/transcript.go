package codingcli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	// One event may hold a whole file or picture. A longer one is skipped.
	maxLine = 16 << 20
	// A tool's output is shown by this many of its first lines, and as many of its last.
	shownLines  = 10
	shownWidth  = 300
	keptRemarks = 3
)

// transcript is what a run has said so far.
type transcript struct {
	log    io.Writer
	masker *secret.Masker

	// mu is held while a line is read.
	mu      sync.Mutex
	summary string
	usage   *eventsv1.Usage
	// answered says that the model was reached.
	answered bool
	// trouble is the CLI's last error, unless the model has answered since.
	trouble *trouble
	// remarks are the last lines that were no events.
	remarks []string
}

// streams returns the writers for standard output, whose events go to read, and for standard error.
func (t *transcript) streams(read func(line []byte)) (stdout, stderr *lineWriter) {
	return &lineWriter{mu: &t.mu, read: func(line []byte) {
		if bytes.HasPrefix(line, []byte("{")) && json.Valid(line) {
			read(line)
		} else {
			t.remark(line)
		}
	}}, &lineWriter{mu: &t.mu, read: t.remark}
}

// chatter is stack frames, and what a CLI says at every start.
var chatter = regexp.MustCompile(`^\s*$|^\s+at .*:\d+:\d+\)?( \{)?$|^YOLO mode is enabled|^Warning: (256-color|True color|Basic terminal)|^Ripgrep is not available|^Reading prompt from stdin`)

func (t *transcript) remark(line []byte) {
	if text := ansi.Strip(string(line)); !chatter.MatchString(text) {
		t.say(text)
		t.remarks = append(t.remarks[max(0, len(t.remarks)-keptRemarks+1):], shorten(t.masker.Text(strings.TrimSpace(text))))
	}
}

func (t *transcript) say(text string) {
	fmt.Fprintln(t.log, t.masker.Text(strings.TrimRight(text, "\r\n")))
}

func (t *transcript) progress() {
	t.answered, t.trouble = true, nil
}

// message records the model's words. Its last are the summary.
func (t *transcript) message(text string) {
	if t.progress(); strings.TrimSpace(text) != "" {
		t.summary = strings.TrimSpace(text)
		t.say(t.summary)
	}
}

// tool shows a call by its most telling argument.
func (t *transcript) tool(name string, input settings) {
	t.progress()
	var subject string
	for _, key := range []string{"command", "file_path", "filePath", "pattern", "path", "dir_path", "url", "query", "description"} {
		text, _ := input[key].(string)
		subject = cmp.Or(subject, text)
	}
	t.say("> " + strings.TrimSpace(name+" "+t.excerpt(subject)))
}

func (t *transcript) toolOutput(text string) {
	if strings.TrimSpace(text) != "" {
		t.say("  " + t.excerpt(text))
	}
}

// excerpt masks before it cuts, since half a secret would not be recognised.
func (t *transcript) excerpt(text string) string {
	lines := strings.Split(strings.Trim(t.masker.Text(text), "\n"), "\n")
	if left := len(lines) - 2*shownLines; left > 1 {
		lines = slices.Replace(lines, shownLines, shownLines+left, fmt.Sprintf("[... %d lines ...]", left))
	}
	for i, line := range lines {
		lines[i] = shorten(line)
	}
	return strings.Join(lines, "\n  ")
}

func shorten(line string) string {
	if len(line) <= shownWidth {
		return line
	}
	return strings.ToValidUTF8(line[:shownWidth], "") + "..."
}

func (t *transcript) fail(met trouble) {
	met.message = strings.Join(strings.Fields(t.masker.Text(met.message)), " ")
	if t.trouble == nil || t.trouble.message != met.message {
		t.say("error: " + met.message)
	}
	t.trouble = &met
}

// decode fills what it can: a field whose type has changed must not cost the rest.
func decode[T any](line []byte) (event T) {
	_ = json.Unmarshal(line, &event)
	return event
}

// lineWriter hands on each line, without its end.
type lineWriter struct {
	mu      *sync.Mutex
	read    func(line []byte)
	line    []byte
	tooLong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if w.tooLong = w.tooLong || len(w.line)+len(piece) > maxLine; !w.tooLong {
			w.line = append(w.line, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.tooLong {
		w.read(bytes.TrimRight(w.line, "\r\n"))
	}
	w.line, w.tooLong = w.line[:0], false
}
