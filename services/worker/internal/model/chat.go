package model

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
)

// chat is Chat Completions, as compatible servers speak it.
type chat struct {
	endpoint
	service openai.ChatCompletionService
	// What this server has objected to.
	noMaxTokens, noStreamOptions, noReasoning bool
}

func newChat(at endpoint) *chat {
	return &chat{endpoint: at, service: openai.NewChatCompletionService(openAIOptions(at, func(answer []byte) string {
		return "data: " + string(answer) + "\n\n"
	})...)}
}

func (c *chat) params(request Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.model}
	if !c.noStreamOptions {
		params.StreamOptions.IncludeUsage = param.NewOpt(true)
	}
	// The older name goes first: a server that lacks the newer one ignores it in silence.
	if c.maxTokens > 0 && c.noMaxTokens {
		params.MaxCompletionTokens = param.NewOpt(c.maxTokens)
	} else if c.maxTokens > 0 {
		params.MaxTokens = param.NewOpt(c.maxTokens)
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: param.NewOpt(tool.Description), Parameters: tool.Schema,
		}))
	}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	for _, message := range request.Messages {
		switch {
		case message.Reply != nil:
			part := message.Reply.parts[0]
			if c.noReasoning {
				part = withoutReasoning(part)
			}
			params.Messages = append(params.Messages, param.Override[openai.ChatCompletionMessageParamUnion](part))
		case len(message.Results) == 0:
			params.Messages = append(params.Messages, openai.UserMessage(message.Text))
		}
		for _, result := range message.Results {
			params.Messages = append(params.Messages, openai.ToolMessage(result.marked(), result.CallID))
		}
	}
	return params
}

func (c *chat) stream(ctx context.Context, request Request, reply *Reply, out io.Writer) error {
	// The SDK's own stream hides whether [DONE] came, which is all the end that some servers give.
	var response *http.Response
	_, err := c.service.New(ctx, c.params(request), option.WithJSONSet("stream", true), option.WithResponseBodyInto(&response))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer chunks
	events := ssestream.NewDecoder(response)
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if data == "[DONE]" {
			answer.ended = true
			break
		}
		if gjson.Get(data, "error").Type != gjson.Null {
			return newAPIError(0, nil, data)
		}
		if data != "" && !gjson.Valid(data) {
			return errCut
		}
		answer.add(data, out)
		reply.Usage = answer.usage
	}
	if events.Err() != nil || answer.finish == "" && !answer.ended {
		return cmp.Or(events.Err(), errCut)
	}
	if answer.finish == "error" || answer.finish == "abort" {
		return errCut
	}
	return answer.read(request, reply)
}

func (c *chat) adapt(message string) bool {
	for _, quirk := range []struct {
		learnt *bool
		sign   string
	}{{&c.noMaxTokens, "max_completion_tokens"}, {&c.noStreamOptions, "stream_options"}, {&c.noReasoning, "reasoning"}} {
		if !*quirk.learnt && mentions(message, quirk.sign) {
			*quirk.learnt = true
			return true
		}
	}
	return false
}
