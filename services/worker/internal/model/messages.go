package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// defaultMaxTokens is for Messages, which demands a limit. Thinking counts against it.
const defaultMaxTokens = 32_000

// messages is Anthropic's format.
type messages struct {
	endpoint
	service anthropic.MessageService
}

func newMessages(at endpoint) *messages {
	at.maxTokens = cmp.Or(at.maxTokens, defaultMaxTokens)
	options := []option.RequestOption{
		option.WithBaseURL(at.base.String()), option.WithMaxRetries(0), option.WithStreamIdleTimeout(0), option.WithoutOpenTelemetry(),
		option.WithHTTPClient(transport{at, func(answer []byte) string {
			return event("message_start", `,"message":`+string(answer)) + event("message_stop", "")
		}}),
	}
	if at.key != "" {
		options = append(options, option.WithAPIKey(at.key))
	}
	if at.key != "" && !at.official {
		// The SDK sends a bearer token, but compatible servers know the older header.
		options = append(options, option.WithHeader("X-Api-Key", at.key))
	}
	return &messages{at, anthropic.NewMessageService(options...)}
}

func (m *messages) params(request Request) anthropic.MessageNewParams {
	// One mark follows the conversation's end. The other keeps the tools cached for the next stage.
	cached := anthropic.NewCacheControlEphemeralParam()
	params := anthropic.MessageNewParams{Model: anthropic.Model(m.model), MaxTokens: m.maxTokens}
	if request.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: cached}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Schema),
		}})
	}
	for i, message := range request.Messages {
		var blocks []anthropic.ContentBlockParamUnion
		if message.Reply != nil {
			for _, part := range message.Reply.parts {
				blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](part))
			}
			if len(blocks) > 0 {
				params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
			}
			continue
		}
		for _, result := range message.Results {
			blocks = append(blocks, anthropic.NewToolResultBlock(result.CallID, result.Text, result.Failed))
		}
		if len(blocks) == 0 {
			blocks = append(blocks, anthropic.NewTextBlock(message.Text))
		}
		// Writing to the cache costs more, and without tools no turn follows to read it.
		if i == len(request.Messages)-1 && len(request.Tools) > 0 {
			*blocks[len(blocks)-1].GetCacheControl() = cached
		}
		params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
	}
	return params
}

func (m *messages) stream(ctx context.Context, request Request, reply *Reply, out io.Writer) error {
	events := m.service.NewStreaming(ctx, m.params(request))
	defer events.Close()
	var message anthropic.Message
	// The SDK empties arguments that are not JSON, and the tool must not run on those.
	arguments := map[int]string{}
	for events.Next() {
		next := events.Current()
		if err := message.Accumulate(next); err != nil {
			return err
		}
		used := message.Usage
		reply.Usage = &eventsv1.Usage{
			InputTokens: used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens, OutputTokens: used.OutputTokens,
			CacheReadTokens: used.CacheReadInputTokens, CacheWriteTokens: used.CacheCreationInputTokens,
		}
		for _, block := range next.Message.Content {
			fmt.Fprint(out, block.Text)
		}
		fmt.Fprint(out, next.ContentBlock.Text, next.Delta.Text)
		arguments[int(next.Index)] += next.Delta.PartialJSON
		if next.Type == "message_stop" {
			return readMessage(message, arguments, reply)
		}
	}
	if failed, ok := errors.AsType[*anthropic.Error](events.Err()); ok {
		return newAPIError(0, nil, failed.RawJSON())
	}
	return cmp.Or(events.Err(), errCut)
}

func readMessage(message anthropic.Message, arguments map[int]string, reply *Reply) error {
	for i, block := range message.Content {
		reply.Text += block.Text
		if block.Type == "tool_use" {
			reply.Calls = append(reply.Calls, Call{ID: block.ID, Name: block.Name, Arguments: cmp.Or(arguments[i], string(block.Input))})
		}
		// The API gives empty text and unsigned thinking, but does not take them back.
		if block.Type == "text" && strings.TrimSpace(block.Text) == "" || block.Type == "thinking" && block.Signature == "" {
			continue
		}
		reply.parts = append(reply.parts, json.RawMessage(block.RawJSON()))
	}
	switch message.StopReason {
	case anthropic.StopReasonMaxTokens:
		reply.Stop = Truncated
	case anthropic.StopReasonRefusal:
		reply.Stop, reply.Refusal = Refused, message.StopDetails.Explanation
	case anthropic.StopReasonModelContextWindowExceeded:
		return &apiError{message: "the answer reached the end of the context window"}
	default:
	}
	return nil
}

var allowedTokens = regexp.MustCompile(`max_tokens: \d+ > (\d+)`)

func (m *messages) adapt(message string) bool {
	found := allowedTokens.FindStringSubmatch(message)
	if found == nil {
		return false
	}
	allowed, _ := strconv.ParseInt(found[1], 10, 64)
	if allowed <= 0 || allowed >= m.maxTokens {
		return false
	}
	m.maxTokens = allowed
	return true
}
