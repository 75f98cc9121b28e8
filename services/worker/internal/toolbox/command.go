package toolbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

const (
	// callTimeout leaves a stage time to go on after a call that hangs.
	callTimeout    = 5 * time.Minute
	maxOutputBytes = 16 << 20
)

type commandArguments struct {
	Command string `json:"command"`
	Timeout int32  `json:"timeout_seconds,omitempty" jsonschema:"300 by default"`
}

func (b *Box) runCommand(ctx context.Context, in commandArguments, limit int) (string, error) {
	output := sandbox.NewCapture(maxOutputBytes)
	command := b.shell(in.Command)
	command.Stdout, command.Stderr, command.Timeout = output, output, callTimeout
	if in.Timeout > 0 {
		command.Timeout = time.Duration(in.Timeout) * time.Second
	}
	exit, err := sandbox.Run(ctx, command)
	if err != nil {
		return "", faultError{err}
	}
	text := b.fit(plaintext.StripColors(strings.ReplaceAll(string(output.Bytes()), "\x00", "")), limit)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	switch {
	case exit.TimedOut:
		return "", fmt.Errorf("%s[stopped after %s; if it needs longer, set timeout_seconds]", text, command.Timeout)
	case exit.StartError != "":
		return "", fmt.Errorf("the command could not start: %s", exit.StartError)
	}
	return fmt.Sprintf("%s[exit status %d]", text, exit.Code), nil
}

// fit keeps the start and the end of a long text, and saves the whole where the tools can read it.
func (b *Box) fit(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit {
		return text
	}
	head, tail := text[:limit/2], text[len(text)-limit/2:]
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start < len(tail)/2 {
		tail = tail[start+1:]
	}
	b.spilled++
	name := fmt.Sprintf("%s/output/%d.txt", privateDir, b.spilled)
	rest := fmt.Sprintf("read_file or search %s, from line %d", name, countLines(head)+1)
	if b.store(name, text[:min(len(text), maxFileBytes)]) != nil {
		rest = "ask again for less"
	}
	return fmt.Sprintf("%s\n[… %d bytes left out; to see them, %s …]\n%s",
		strings.ToValidUTF8(head, ""), len(text)-len(head)-len(tail), rest, strings.ToValidUTF8(tail, ""))
}
