package conversation

import (
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

const (
	maxRoom = 48_000
	minRoom = 1000
	// A context that fills within this many turns needs smaller results, not just a fresh start.
	fewTurns = 4
)

// window keeps a conversation within the model's context.
type window struct {
	// tokens is zero if the size of the context is unknown.
	tokens int64
	// room is the bytes for the files in the prompt. Results and the recap get a share of as much.
	room int
	// drift is how far the estimate of the history falls short of the server's count.
	drift int64
	// steps has a line for each call made.
	steps []string
}

func newWindow(tokens int64) window {
	if tokens == 0 {
		return window{room: maxRoom}
	}
	return window{tokens: tokens, room: int(min(max(tokens*model.BytesPerToken*2/3, minRoom), maxRoom))}
}

// check finds a full context before a server such as Ollama drops the prompt in silence.
func (w *window) check(request model.Request) error {
	if size := request.Tokens() + w.drift; w.tokens > 0 && size > w.tokens {
		return fmt.Errorf("%w (about %d tokens, and context_tokens leaves room for %d)", model.ErrContextFull, size, w.tokens)
	}
	return nil
}

// measure corrects the estimate of a history that ends with reply.
func (w *window) measure(history model.Request, reply *model.Reply) {
	w.drift = reply.Usage.GetInputTokens() + reply.Usage.GetOutputTokens() - history.Tokens()
}

// shrink prepares for a fresh start, and reports whether there is anything left to give up.
func (w *window) shrink(full model.Request) bool {
	w.drift = 0
	if len(full.Messages) > 2*fewTurns {
		return true
	}
	w.room /= 2
	return w.room >= minRoom/2
}

func (w *window) resultLimit(calls int) int {
	return max(w.room/max(calls, 2), minRoom/2)
}

func (w *window) remember(call model.Call, result model.Result) {
	text := strings.TrimSpace(result.Text)
	w.steps = append(w.steps, fmt.Sprintf("- %s: %s\n", describe(call), oneLine(text[strings.LastIndexByte(text, '\n')+1:])))
}

// recap tells a model that starts afresh of its latest steps.
func (w *window) recap() string {
	if len(w.steps) == 0 {
		return ""
	}
	first := len(w.steps) - 1
	for size := 0; first > 0 && size < w.room/4; first-- {
		size += len(w.steps[first])
	}
	return "\n# Your work so far\n\nYou began this task, and your context was cleared. Your changes are still in the files. " +
		"These were your latest calls, each with the last line of its result. Go on from there.\n" + strings.Join(w.steps[first:], "")
}
