package model

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// BytesPerToken errs towards too many tokens for prose, and is about right for code.
const BytesPerToken = 3

// tokensIn estimates the size of a text. A character outside ASCII counts as one token.
func tokensIn(text string) int64 {
	var ascii, other int64
	for _, r := range text {
		if r < utf8.RuneSelf {
			ascii++
		} else {
			other++
		}
	}
	return (ascii+BytesPerToken-1)/BytesPerToken + other
}

// Tokens estimates the size of the request.
func (r Request) Tokens() int64 {
	total := tokensIn(r.System)
	for _, tool := range r.Tools {
		schema, _ := json.Marshal(tool.Schema) // It came from JSON.
		total += tokensIn(tool.Name + tool.Description + string(schema))
	}
	for _, message := range r.Messages {
		total += tokensIn(message.Text) + message.Reply.tokens()
		for _, result := range message.Results {
			total += tokensIn(result.Text)
		}
	}
	return total
}

func (r *Reply) tokens() int64 {
	if r == nil {
		return 0
	}
	total := tokensIn(r.Text)
	for _, call := range r.Calls {
		total += tokensIn(call.Name + call.Arguments)
	}
	return total
}

// estimateUsage keeps a budget in force on a server that counts nothing.
func (r *Reply) estimateUsage(request Request) {
	if r.Usage.GetInputTokens()+r.Usage.GetOutputTokens() == 0 {
		r.Usage, r.Estimated = &eventsv1.Usage{InputTokens: request.Tokens(), OutputTokens: r.tokens()}, true
	}
}
