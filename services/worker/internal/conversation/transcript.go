package conversation

import (
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

const (
	shownLines = 8
	shownBytes = 200
)

// transcript writes a conversation for a person to read.
type transcript struct {
	out     io.Writer
	midLine bool
}

func (t *transcript) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	t.midLine = p[len(p)-1] != '\n'
	return t.out.Write(p)
}

func (t *transcript) endLine() {
	if t.midLine {
		fmt.Fprintln(t)
	}
}

func (t *transcript) line(format string, values ...any) {
	t.endLine()
	fmt.Fprintf(t, format+"\n", values...)
}

func (t *transcript) note(format string, values ...any) {
	t.line("agentloop: "+format, values...)
}

func (t *transcript) usage(reply *model.Reply) {
	remark := ""
	if cached := reply.Usage.GetCacheReadTokens(); cached > 0 {
		remark = fmt.Sprintf(", %d from the cache", cached)
	} else if reply.Estimated {
		remark = ", estimated: the server reported none"
	}
	t.line("(tokens: %d out, %d in%s)", reply.Usage.GetOutputTokens(), reply.Usage.GetInputTokens(), remark)
}

func (t *transcript) call(call model.Call) {
	t.line("> %s", describe(call))
}

// result shows the first and last lines.
func (t *transcript) result(text string) {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		switch {
		case len(lines) <= shownLines+1 || i < shownLines/2 || i >= len(lines)-shownLines/2:
			t.line("  | %s", clip(line))
		case i == shownLines/2:
			t.line("  | … %d more lines", len(lines)-shownLines)
		}
	}
}

// describe puts a call on one line.
func describe(call model.Call) string {
	arguments := gjson.Parse(call.Arguments)
	if !gjson.Valid(call.Arguments) || !arguments.IsObject() {
		return oneLine(call.Name + " " + call.Arguments)
	}
	parts := []string{call.Name}
	for name, value := range arguments.ForEach {
		parts = append(parts, name.Str+"="+oneLine(value.String()))
	}
	return strings.Join(parts, " ")
}

func oneLine(text string) string {
	return clip(strings.Join(strings.Fields(text), " "))
}

// clip cuts between words, since half a secret cannot be recognised and masked.
func clip(line string) string {
	if len(line) <= shownBytes {
		return line
	}
	end := strings.LastIndexFunc(strings.ToValidUTF8(line[:shownBytes], ""), func(r rune) bool { return r == ' ' || r == '\t' || r > '~' })
	return line[:max(end, 0)] + " …"
}
