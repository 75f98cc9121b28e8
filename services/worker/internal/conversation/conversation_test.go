package conversation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
	"github.com/agentloop-dev/agentloop/services/worker/internal/toolbox"
)

// talk is a conversation with a scripted model, in a workspace that has long.txt.
type talk struct {
	Config
	dir      string
	log      strings.Builder
	requests []model.Request
}

// newTalk gives a step, a model.Reply or an error, to each request, and the last to all that remain.
func newTalk(t *testing.T, steps ...any) *talk {
	t.Helper()
	c := &talk{dir: t.TempDir()}
	tools, err := toolbox.Open(c.dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tools.Close)
	if err := os.WriteFile(filepath.Join(c.dir, "long.txt"), []byte(strings.Repeat("a line of text\n", 5000)), 0o644); err != nil {
		t.Fatal(err)
	}
	c.Config = Config{
		Tools: tools, Log: &c.log, Remind: func(Ending) string { return "" },
		Brief: func(bool, int) (string, string, error) { return "", "Do it.", nil },
		Ask: func(_ context.Context, request model.Request, out io.Writer) (*model.Reply, error) {
			c.requests = append(c.requests, request)
			step := steps[min(len(c.requests), len(steps))-1]
			if err, failed := step.(error); failed {
				return nil, err
			}
			reply := step.(model.Reply)
			reply.Usage = &eventsv1.Usage{InputTokens: request.Tokens(), OutputTokens: 5}
			fmt.Fprint(out, reply.Text)
			return &reply, nil
		},
	}
	return c
}

func (c *talk) run(t *testing.T) Ending {
	t.Helper()
	ending, err := Run(t.Context(), c.Config)
	if err != nil {
		t.Fatal(err)
	}
	return ending
}

// told returns the last message of a request.
func (c *talk) told(request int) string {
	messages := c.requests[request].Messages
	last := messages[len(messages)-1]
	for _, result := range last.Results {
		last.Text += result.Text
	}
	return last.Text
}

func calls(name, arguments string) model.Reply {
	return model.Reply{Calls: []model.Call{{ID: "1", Name: name, Arguments: arguments}}}
}

var (
	done   = model.Reply{Text: "Done."}
	reads  = calls("read_file", `{"path": "long.txt"}`)
	writes = calls("write_file", `{"path": "out.txt", "content": "x"}`)
)

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestTheLogIsShortAndShowsEveryStep(t *testing.T) {
	c := newTalk(t, reads, done)
	if got, want := c.run(t), (Ending{Answer: "Done.", UsedTools: true}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	contains(t, c.log.String(), "> read_file path=long.txt\n  | 1\ta line of text\n", "more lines\n", "--- turn 2\nDone.\n(tokens: 5 out")
	if c.log.Len() > 1000 {
		t.Errorf("the log has %d bytes", c.log.Len())
	}
}

func TestAModelMayMendItsMalformedCalls(t *testing.T) {
	bad := calls("write_file", "{")
	c := newTalk(t, bad, bad, bad, writes, bad, done)
	contains(t, c.run(t).Answer, "Done.")
	contains(t, c.told(1), "malformed arguments for write_file")
}

func TestATruncatedCallIsAnsweredAndNotRun(t *testing.T) {
	cut := writes
	cut.Stop = model.Truncated
	c := newTalk(t, cut, done)
	contains(t, c.run(t).Answer, "Done.")
	contains(t, c.requests[1].Messages[2].Results[0].Text, "cut off")
	contains(t, newTalk(t, cut).run(t).Failure, "truncated", "max_tokens")
	if c.Tools.Wrote() {
		t.Error("the call was run")
	}
}

func TestAModelThatGoesInCirclesIsNotBlamedOnItsLimit(t *testing.T) {
	circles := model.Reply{Text: strings.Repeat("And so it was updated. ", 50), Stop: model.Truncated}
	contains(t, newTalk(t, circles).run(t).Failure, "repeated itself")
}

func TestAModelIsWarnedOfItsTurnLimit(t *testing.T) {
	c := newTalk(t, writes)
	c.MaxTurns = 5
	contains(t, c.run(t).Failure, "turn limit of 5", "max_turns")
	contains(t, c.told(len(c.requests)-1), "Turns left: 1")
}

func TestAFullContextStartsAfreshWithARecap(t *testing.T) {
	c := newTalk(t, writes, reads, model.ErrContextFull, reads, done)
	contains(t, c.run(t).Answer, "Done.")
	contains(t, c.told(3), "Do it.", "write_file path=out.txt content=x: Wrote 1 bytes")
	if len(c.requests[3].Messages) != 1 || len(c.told(4)) >= len(c.told(2)) {
		t.Errorf("the new start has %d messages, and results went from %d to %d bytes", len(c.requests[3].Messages), len(c.told(2)), len(c.told(4)))
	}
}

func TestAKnownContextIsNeverOverfilled(t *testing.T) {
	c := newTalk(t, reads, reads, reads, reads, reads, reads, done)
	c.ContextTokens = 3000
	contains(t, c.run(t).Answer, "Done.")
	contains(t, c.log.String(), "starting afresh")
	for _, request := range c.requests {
		if request.Tokens() > c.ContextTokens {
			t.Errorf("a request has %d tokens", request.Tokens())
		}
	}
}

func TestAPromptThatCannotShrinkIsSentOnce(t *testing.T) {
	c := newTalk(t, model.ErrContextFull)
	contains(t, c.run(t).Failure, "context window is full", "larger context")
	if len(c.requests) != 1 {
		t.Errorf("it was sent %d times", len(c.requests))
	}
}

func TestOtherErrorsComeBackUnchanged(t *testing.T) {
	spent := errors.New("the budget is spent")
	if _, err := Run(t.Context(), newTalk(t, writes, spent).Config); !errors.Is(err, spent) {
		t.Errorf("got %v", err)
	}
}
