package conversation

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

const (
	cutOff    = "the model's answer was truncated at its token limit; ask for less, or raise the agent's max_tokens"
	circling  = "the model repeated itself until its answer was truncated; say each thing once and then stop, or use a stronger model"
	cutAdvice = "Your answer was cut off at the token limit, so none of it was used. Answer again more briefly. Write a long file in several smaller calls."
)

// respond acts on a reply, and reports whether that ends the conversation.
func (c *conversation) respond(ctx context.Context, reply *model.Reply, turnsLeft int) (done bool, err error) {
	answer := withoutThinking(reply.Text)
	switch {
	case reply.Stop == model.Refused:
		c.ending.Failure = fmt.Sprintf("the model refused the task (%s); reword the stage's prompt, or use another model",
			oneLine(cmp.Or(reply.Refusal, answer, "it gave no reason")))
		return true, nil
	case reply.Stop == model.Truncated:
		return c.truncated(reply, turnsLeft), nil
	case len(reply.Calls) > 0 && c.Tools != nil:
		return c.callTools(ctx, reply.Calls, turnsLeft)
	}
	c.ending.Answer, c.ending.Blocked = answer, blockedIn(answer)
	if c.ending.Blocked != "" || c.Tools == nil || c.reminded || turnsLeft == 0 {
		return true, nil
	}
	reminder := c.Remind(c.ending)
	if reminder != "" {
		c.reminded = true
		c.log.note("reminding the model: %s", reminder)
		c.say(model.Message{Text: reminder})
	}
	return reminder == "", nil
}

func (c *conversation) say(message model.Message) {
	c.request.Messages = append(c.request.Messages, message)
}

// truncated runs none of a reply's calls, since any may be half of what was meant.
func (c *conversation) truncated(reply *model.Reply, turnsLeft int) (done bool) {
	// Only tools let a model do the same work in smaller pieces.
	canRecover := c.Tools != nil && (c.ending.UsedTools || len(reply.Calls) > 0)
	if c.stumbles++; !canRecover || c.stumbles >= maxStumbles || turnsLeft == 0 {
		if c.ending.Failure = cutOff; repeats(reply.Text) {
			c.ending.Failure = circling
		}
		return true
	}
	c.log.note("the answer was truncated at its token limit; asking for a shorter one")
	message := model.Message{Text: cutAdvice}
	for _, call := range reply.Calls {
		message = model.Message{Results: append(message.Results, model.Result{CallID: call.ID, Text: cutAdvice, Failed: true})}
	}
	c.say(message)
	return false
}

func (c *conversation) callTools(ctx context.Context, calls []model.Call, turnsLeft int) (done bool, err error) {
	var results []model.Result
	c.stumbles++
	for _, call := range calls {
		c.log.call(call)
		outcome, err := c.Use(ctx, call, c.window.resultLimit(len(calls)))
		if err != nil {
			return true, err
		}
		c.log.result(outcome.Text)
		if c.ending.Blocked = outcome.Blocked; outcome.Blocked != "" {
			return true, nil
		}
		if !outcome.Malformed {
			c.stumbles, c.ending.UsedTools = 0, true
		}
		c.window.remember(call, outcome.Result)
		results = append(results, outcome.Result)
	}
	last := &results[len(results)-1]
	if c.stumbles >= maxStumbles {
		c.ending.Failure = fmt.Sprintf("the model made malformed tool calls in %d turns running (%s); use a stronger model, or set tools: false",
			maxStumbles, oneLine(last.Text))
		return true, nil
	}
	// It rides on a result because some servers allow no user message after one.
	if turnsLeft <= lastTurns {
		last.Text += fmt.Sprintf("\n\n[Turns left: %d. Finish now; your last turn must call no tool.]", turnsLeft)
	}
	c.say(model.Message{Results: results})
	return false, nil
}
