// Package model asks a language model for one answer, in any of three wire
// formats: Anthropic's Messages, OpenAI's Responses, and Chat Completions.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
)

// Request is a whole conversation so far. Between requests it may only grow at
// the end: caches and signed thinking depend on an unchanged start.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// CacheKey is the same for requests that are likely to start alike.
	CacheKey string
}

// Tool is what a model is told of a tool.
type Tool struct {
	Name, Description string
	Schema            map[string]any
}

// Message is one of: the user's text, a reply, or the results of its calls.
type Message struct {
	Text    string
	Reply   *Reply
	Results []Result
}

// Call is a model's wish to use a tool. Arguments ought to be JSON.
type Call struct {
	ID, Name, Arguments string
}

// Result answers a Call.
type Result struct {
	CallID, Text string
	Failed       bool
}

// Stop is why a reply ended.
type Stop int

// A reply that calls tools is Finished too.
const (
	Finished Stop = iota
	Truncated
	Refused
)

// Reply is a model's answer.
type Reply struct {
	Text  string
	Calls []Call
	Stop  Stop
	// Refusal is the reason for Refused, if one was given.
	Refusal string
	// Usage is nil if nothing is known to have been spent.
	Usage *eventsv1.Usage
	// Estimated says that the server reported no usage.
	Estimated bool

	// parts is the reply as the provider must see it again, thinking included.
	parts []json.RawMessage
}

var (
	// ErrContextFull says that the conversation no longer fits the model.
	ErrContextFull = errors.New("the model's context window is full")
	// ErrNoTools says that the server refuses requests that offer tools.
	ErrNoTools = errors.New("the server does not accept tools")
)

// format is one wire format.
type format interface {
	// stream fills reply as far as the answer got, and copies its text to out.
	stream(ctx context.Context, request Request, reply *Reply, out io.Writer) error
	// adapt changes later requests to suit a server that rejected one, if it can.
	adapt(message string) bool
}

// Client talks to one model. It never retries an outage, and is not for
// concurrent use.
type Client struct {
	endpoint
	format format
}

// New returns a client for agent, with the key and the address that getenv
// gives. Its error is a permanent *outage.Error.
func New(agent *eventsv1.ModelAgent, getenv func(string) string) (*Client, error) {
	at, err := locate(agent, getenv)
	if err != nil {
		return nil, err
	}
	switch {
	case at.provider == provider.Anthropic.Name:
		return &Client{at, newMessages(at)}, nil
	case at.official:
		return &Client{at, newResponses(at)}, nil
	default:
		return &Client{at, newChat(at)}, nil
	}
}

// Provider names what cools down as one after an outage.
func (c *Client) Provider() string { return c.provider + " at " + c.address() }

// Server returns where the model is served.
func (c *Client) Server() (host string, port int) {
	port, _ = strconv.Atoi(cmp.Or(c.base.Port(), map[string]string{"http": "80", "https": "443"}[c.base.Scheme]))
	return c.base.Hostname(), port
}

// Answer streams the model's text to out. The reply is never nil: with an error
// it holds the usage that is known. The error is ctx's, ErrContextFull,
// ErrNoTools or an *outage.Error.
func (c *Client) Answer(ctx context.Context, request Request, out io.Writer) (*Reply, error) {
	for {
		reply := &Reply{}
		err := c.format.stream(ctx, request, reply, out)
		if err == nil {
			reply.estimateUsage(request)
			return reply, nil
		}
		if ctx.Err() != nil {
			return reply, ctx.Err()
		}
		rejected, ok := errors.AsType[*apiError](err)
		switch {
		case !ok:
			return reply, c.unreachable(err)
		case rejected.isRefusal():
			reply.Stop, reply.Refusal = Refused, rejected.message
			return reply, nil
		case !rejected.isAboutRequest() || rejected.isContextFull() || !c.format.adapt(rejected.message):
			return reply, c.classify(rejected, len(request.Tools) > 0)
		}
	}
}
