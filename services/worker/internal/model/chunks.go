package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// reasoningKeys are where servers put a model's thinking.
var reasoningKeys = []string{"reasoning_content", "reasoning"}

// chunks gathers a Chat Completions answer. The SDK's accumulator needs the IDs
// and indexes that compatible servers leave out.
type chunks struct {
	text, refusal, reasoning strings.Builder
	reasoningKey, finish     string
	calls                    []*partialCall
	usage                    *eventsv1.Usage
	// ended is set by a whole message, or by [DONE].
	ended bool
}

type partialCall struct {
	Call
	index gjson.Result
	// extra holds a signature that Gemini wants back.
	extra string
}

func (c *chunks) add(raw string, out io.Writer) {
	chunk := gjson.Parse(raw)
	choice := chunk.Get("choices.0")
	if used := chunk.Get("usage"); used.IsObject() {
		c.usage = &eventsv1.Usage{
			InputTokens: used.Get("prompt_tokens").Int(), OutputTokens: used.Get("completion_tokens").Int(),
			CacheReadTokens:  used.Get("prompt_tokens_details.cached_tokens").Int(),
			CacheWriteTokens: used.Get("prompt_tokens_details.cache_write_tokens").Int(),
		}
	}
	c.finish = cmp.Or(choice.Get("finish_reason").Str, c.finish)
	delta, whole := choice.Get("delta"), false
	if message := choice.Get("message"); !delta.IsObject() && message.IsObject() {
		delta, whole, c.ended = message, true, true
	}
	for _, content := range delta.Get("content").Array() { // Text, or a list of parts.
		text := cmp.Or(content.Str, content.Get("text").Str)
		c.text.WriteString(text)
		fmt.Fprint(out, text)
	}
	c.refusal.WriteString(delta.Get("refusal").Str)
	for _, key := range reasoningKeys {
		if thought := delta.Get(key).Str; thought != "" {
			c.reasoningKey = key
			c.reasoning.WriteString(thought)
			break
		}
	}
	for _, piece := range delta.Get("tool_calls").Array() {
		c.addCall(piece, whole)
	}
}

func (c *chunks) addCall(piece gjson.Result, whole bool) {
	id, name, index := piece.Get("id").Str, piece.Get("function.name").Str, piece.Get("index")
	arguments := piece.Get("function.arguments").String() // An object gives its JSON.
	var call *partialCall
	for _, earlier := range c.calls {
		if index.Type == gjson.Null || earlier.index.Int() == index.Int() {
			call = earlier
		}
	}
	if call == nil || whole || call.endsAt(id, name, arguments) {
		call = &partialCall{index: index}
		c.calls = append(c.calls, call)
	}
	call.ID, call.Name = cmp.Or(call.ID, id), cmp.Or(call.Name, name)
	call.Arguments += arguments
	call.extra = cmp.Or(call.extra, piece.Get("extra_content").Raw)
}

// endsAt reports whether a piece starts another call. Some servers give every
// call the same index or none, and some repeat the name in each piece.
func (c *partialCall) endsAt(id, name, arguments string) bool {
	switch {
	case name == "" || c.Name == "":
		return false
	case name != c.Name || id != "" && c.ID != "" && id != c.ID:
		return true
	default:
		return gjson.Valid(c.Arguments) && (id == "" || arguments != "")
	}
}

func (c *chunks) read(request Request, reply *Reply) error {
	reply.Text, reply.Refusal = c.text.String(), c.refusal.String()
	switch {
	case reply.Refusal != "" || c.finish == "content_filter":
		reply.Stop = Refused
	case c.finish == "length":
		reply.Stop = Truncated
	case len(c.calls) == 0:
		reply.Text, c.calls = callsInText(reply.Text, request.Tools)
	}
	message := map[string]any{"role": "assistant", "content": reply.Text}
	var calls []map[string]any
	for _, call := range c.calls {
		if call.ID == "" || slices.ContainsFunc(reply.Calls, func(other Call) bool { return other.ID == call.ID }) {
			call.ID = rand.Text()[:9] // Mistral's templates take exactly nine letters and digits.
		}
		reply.Calls = append(reply.Calls, call.Call)
		// Servers parse the history's arguments, and fail on what their own model wrote.
		arguments := call.Arguments
		if !gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject() {
			arguments = "{}"
		}
		sent := map[string]any{"id": call.ID, "type": "function", "function": map[string]string{"name": cmp.Or(call.Name, "unnamed"), "arguments": arguments}}
		if call.extra != "" {
			sent["extra_content"] = json.RawMessage(call.extra)
		}
		calls = append(calls, sent)
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
	}
	if c.reasoningKey != "" {
		message[c.reasoningKey] = c.reasoning.String()
	}
	part, err := json.Marshal(message)
	reply.parts = []json.RawMessage{part}
	return err
}

func withoutReasoning(message json.RawMessage) json.RawMessage {
	for _, key := range reasoningKeys {
		message, _ = sjson.DeleteBytes(message, key) // Only a malformed path fails.
	}
	return message
}

var (
	taggedCall = regexp.MustCompile(`(?s)<tool_call>(.*?)</tool_call>`)
	bareCall   = regexp.MustCompile("(?s)^\\s*(?:```(?:json)?)?\\s*(\\{.*\\})\\s*(?:```)?\\s*$")
)

// callsInText finds the calls that a server left unparsed in the text, which
// would otherwise be taken for the stage's output.
func callsInText(text string, tools []Tool) (rest string, calls []*partialCall) {
	pattern := taggedCall
	if !pattern.MatchString(text) {
		pattern = bareCall
	}
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		if !gjson.Valid(found[1]) {
			return text, nil
		}
		for _, call := range gjson.Parse(found[1]).Array() {
			name, arguments := call.Get("name").Str, cmp.Or(call.Get("arguments").String(), call.Get("parameters").String())
			if arguments == "" || !slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name }) {
				return text, nil
			}
			calls = append(calls, &partialCall{Call: Call{Name: name, Arguments: arguments}})
		}
	}
	return pattern.ReplaceAllString(text, ""), calls
}
