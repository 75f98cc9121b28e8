// Package conversation is the built-in agent's loop: ask the model, run the
// tools that it calls, and go on until it has finished or cannot.
package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
	"github.com/agentloop-dev/agentloop/services/worker/internal/toolbox"
)

const (
	defaultMaxTurns = 50
	// maxStumbles is how many unusable answers in a row end the conversation.
	maxStumbles = 4
	lastTurns   = 3
)

// Config is a conversation's parts. A zero number means the default.
type Config struct {
	// Ask returns the model's next answer, whose text it has streamed to out.
	Ask func(ctx context.Context, request model.Request, out io.Writer) (*model.Reply, error)
	// Brief words the task, with or without tools, spending about room bytes on files.
	Brief func(withTools bool, room int) (system, prompt string, err error)
	// Remind returns what is still to do after a last answer, or "". It is asked once.
	Remind func(Ending) string
	// Tools is nil for a model that is offered none.
	Tools *toolbox.Box
	// Use, if set, makes the calls of Tools.
	Use func(ctx context.Context, call model.Call, limit int) (toolbox.Outcome, error)
	Log io.Writer

	MaxTurns int
	// ContextTokens is what a request may hold. If it is unknown, only the server says when it is full.
	ContextTokens int64
}

// Ending is how a conversation ended.
type Ending struct {
	// Answer is the model's last text, without its thinking.
	Answer string
	// Blocked is the model's reason for giving up, and Failure ours.
	Blocked, Failure string
	// UsedTools says that the model has shown that it can call them.
	UsedTools bool
}

type conversation struct {
	Config
	log     *transcript
	request model.Request
	window  window
	ending  Ending
	// stumbles counts the unusable answers since the last good one.
	stumbles int
	reminded bool
}

// Run holds one conversation, from a fresh context. An error is ctx's, or one
// that a part of the Config returned.
func Run(ctx context.Context, config Config) (Ending, error) {
	config.MaxTurns = cmp.Or(config.MaxTurns, defaultMaxTurns)
	if config.Use == nil {
		config.Use = config.Tools.Call
	}
	c := &conversation{Config: config, log: &transcript{out: config.Log}, window: newWindow(config.ContextTokens)}
	defer c.log.endLine()
	if err := c.begin(); err != nil {
		return c.ending, err
	}
	for turn := 1; turn <= c.MaxTurns; turn++ {
		reply, err := c.ask(ctx, turn)
		if err != nil || c.ending.Failure != "" {
			return c.ending, err
		}
		if done, err := c.respond(ctx, reply, c.MaxTurns-turn); done || err != nil {
			return c.ending, err
		}
	}
	c.ending.Failure = fmt.Sprintf("the model reached its turn limit of %d without finishing; do less in this stage, or raise the agent's max_turns", c.MaxTurns)
	return c.ending, nil
}

// begin starts the history afresh, with an account of anything done so far.
func (c *conversation) begin() error {
	system, prompt, err := c.Brief(c.Tools != nil, c.window.room)
	c.request = model.Request{System: system, Messages: []model.Message{{Text: prompt + c.window.recap()}}}
	if c.Tools != nil {
		c.request.Tools = c.Tools.Tools()
	}
	return err
}

// ask gets one turn's reply, starting over where that gets round the server's objection.
func (c *conversation) ask(ctx context.Context, turn int) (*model.Reply, error) {
	c.log.line("--- turn %d", turn)
	for c.ending.Failure == "" {
		var reply *model.Reply
		err := c.window.check(c.request)
		if err == nil {
			reply, err = c.Ask(ctx, c.request, c.log)
		}
		switch {
		case err == nil:
			c.request.Messages = append(c.request.Messages, model.Message{Reply: reply})
			c.window.measure(c.request, reply)
			c.log.usage(reply)
			return reply, nil
		case errors.Is(err, model.ErrNoTools) && c.Tools != nil:
			c.log.note("%v; going on without them", err)
			c.Tools = nil
			err = c.begin()
		case errors.Is(err, model.ErrContextFull):
			err = c.makeRoom(err)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// makeRoom starts over with a smaller request. Editing the history instead
// would void its cache and the signatures on its thinking.
func (c *conversation) makeRoom(full error) error {
	refused := c.request.Tokens()
	for c.window.shrink(c.request) {
		if err := c.begin(); err != nil {
			return err
		}
		if c.request.Tokens() < refused {
			c.log.note("%v; starting afresh with less", full)
			return nil
		}
	}
	c.ending.Failure = fmt.Sprintf("%v; give the stage a shorter prompt or smaller inputs, or use a model with a larger context", full)
	return nil
}
