package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// responsesAPI is the format of OpenAI's own service. Nothing is stored there, so
// reasoning comes back encrypted and is sent again.
type responsesAPI struct {
	endpoint
	service responses.ResponseService
	// withoutReasoning is for a model that has none to encrypt.
	withoutReasoning bool
}

func newResponses(at endpoint) *responsesAPI {
	return &responsesAPI{endpoint: at, service: responses.NewResponseService(openAIOptions(at, func(answer []byte) string {
		return event("response.completed", `,"response":`+string(answer))
	})...)}
}

func openAIOptions(at endpoint, asEvents func([]byte) string) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(at.base.String()), option.WithMaxRetries(0), option.WithHTTPClient(transport{at, asEvents})}
	if at.key != "" {
		options = append(options, option.WithAPIKey(at.key))
	}
	if at.organization != "" {
		options = append(options, option.WithOrganization(at.organization))
	}
	if at.project != "" {
		options = append(options, option.WithProject(at.project))
	}
	return options
}

func (r *responsesAPI) params(request Request) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: r.model, Store: param.NewOpt(false)}
	if !r.withoutReasoning {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if request.System != "" {
		params.Instructions = param.NewOpt(request.System)
	}
	if request.CacheKey != "" {
		params.PromptCacheKey = param.NewOpt(request.CacheKey)
	}
	if r.maxTokens > 0 {
		params.MaxOutputTokens = param.NewOpt(r.maxTokens)
	}
	for _, tool := range request.Tools {
		// Strict schemas allow no optional arguments.
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: param.NewOpt(tool.Description), Parameters: tool.Schema, Strict: param.NewOpt(false),
		}})
	}
	var items responses.ResponseInputParam
	for _, message := range request.Messages {
		switch {
		case message.Reply != nil:
			for _, part := range message.Reply.parts {
				items = append(items, param.Override[responses.ResponseInputItemUnionParam](part))
			}
		case len(message.Results) == 0:
			items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, responses.EasyInputMessageRoleUser))
		}
		for _, result := range message.Results {
			item := responses.ResponseInputItemParamOfFunctionCallOutput(result.marked())
			item.OfFunctionCallOutput.CallID = param.NewOpt(result.CallID)
			items = append(items, item)
		}
	}
	params.Input.OfInputItemList = items
	return params
}

// marked is for the formats that have no flag for a failed call.
func (r Result) marked() string {
	if r.Failed {
		return "Error: " + r.Text
	}
	return r.Text
}

func (r *responsesAPI) stream(ctx context.Context, request Request, reply *Reply, out io.Writer) error {
	events := r.service.NewStreaming(ctx, r.params(request))
	defer events.Close()
	streamed := false
	var done []responses.ResponseOutputItemUnion
	for events.Next() {
		switch next := events.Current(); next.Type {
		case "response.output_text.delta":
			streamed = true
			fmt.Fprint(out, next.Delta)
		case "response.output_item.done":
			done = append(done, next.Item)
		case "error":
			return newAPIError(0, nil, next.RawJSON())
		case "response.completed", "response.incomplete", "response.failed":
			if len(next.Response.Output) == 0 {
				next.Response.Output = done
			}
			err := readResponse(&next.Response, reply)
			if !streamed {
				fmt.Fprint(out, reply.Text)
			}
			return err
		}
	}
	if failed, ok := errors.AsType[*ssestream.StreamError](events.Err()); ok {
		return newAPIError(0, nil, string(failed.Event.Data))
	}
	return cmp.Or(events.Err(), errCut)
}

func readResponse(response *responses.Response, reply *Reply) error {
	used := response.Usage
	reply.Usage = &eventsv1.Usage{
		InputTokens: used.InputTokens, OutputTokens: used.OutputTokens,
		CacheReadTokens: used.InputTokensDetails.CachedTokens, CacheWriteTokens: used.InputTokensDetails.CacheWriteTokens,
	}
	if response.Status == responses.ResponseStatusFailed {
		return newAPIError(0, nil, response.Error.RawJSON())
	}
	// The API does not take back reasoning that led to nothing.
	whole := 0
	for i, item := range response.Output {
		reply.parts = append(reply.parts, json.RawMessage(item.RawJSON()))
		switch item.Type {
		case "reasoning":
			continue
		case "function_call":
			reply.Calls = append(reply.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments.OfString})
		case "message":
			for _, content := range item.Content {
				reply.Text, reply.Refusal = reply.Text+content.Text, reply.Refusal+content.Refusal
			}
		}
		whole = i + 1
	}
	reply.parts = reply.parts[:whole]
	switch {
	case reply.Refusal != "" || response.IncompleteDetails.Reason == "content_filter":
		reply.Stop = Refused
	case response.Status == responses.ResponseStatusIncomplete:
		reply.Stop = Truncated
	}
	return nil
}

func (r *responsesAPI) adapt(message string) bool {
	if r.withoutReasoning || !mentions(message, "encrypted content is not supported") {
		return false
	}
	r.withoutReasoning = true
	return true
}
