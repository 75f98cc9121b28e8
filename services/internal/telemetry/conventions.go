package telemetry

import (
	"context"
	"encoding/json"
	"unicode/utf8"

	"go.opentelemetry.io/otel/attribute"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Scope is the instrumentation scope of every span.
const Scope = "github.com/agentloop-dev/agentloop"

// The GenAI conventions, version 0.1.0, have no Go package and still change. All their names are here.
const (
	Operation      = attribute.Key("gen_ai.operation.name")
	Provider       = attribute.Key("gen_ai.provider.name")
	Model          = attribute.Key("gen_ai.request.model")
	FinishReasons  = attribute.Key("gen_ai.response.finish_reasons")
	AgentName      = attribute.Key("gen_ai.agent.name")
	ToolName       = attribute.Key("gen_ai.tool.name")
	ToolCallID     = attribute.Key("gen_ai.tool.call.id")
	ToolArguments  = attribute.Key("gen_ai.tool.call.arguments")
	ToolResult     = attribute.Key("gen_ai.tool.call.result")
	Instructions   = attribute.Key("gen_ai.system_instructions")
	InputMessages  = attribute.Key("gen_ai.input.messages")
	OutputMessages = attribute.Key("gen_ai.output.messages")

	EvaluationName        = attribute.Key("gen_ai.evaluation.name")
	EvaluationScore       = attribute.Key("gen_ai.evaluation.score.value")
	EvaluationLabel       = attribute.Key("gen_ai.evaluation.score.label")
	EvaluationExplanation = attribute.Key("gen_ai.evaluation.explanation")

	InvokeWorkflow = "invoke_workflow"
	InvokeAgent    = "invoke_agent"
	Chat           = "chat"
	ExecuteTool    = "execute_tool"
	Embeddings     = "embeddings"
)

// LoopID is on every span.
const LoopID = attribute.Key("agentloop.loop.id")

// LoopOf returns the LoopID of the loop that ctx is about, if any.
func LoopOf(ctx context.Context) []attribute.KeyValue {
	if loop, ok := ctx.Value(loopKey{}).([2]string); ok {
		return []attribute.KeyValue{LoopID.String(loop[1])}
	}
	return nil
}

// Spent describes usage on the one span that spent it, so that a sum over all spans is right.
func Spent(usage *eventsv1.Usage) []attribute.KeyValue {
	if usage == nil {
		return nil
	}
	spent := []attribute.KeyValue{
		attribute.Int64("gen_ai.usage.input_tokens", usage.GetInputTokens()), attribute.Int64("gen_ai.usage.output_tokens", usage.GetOutputTokens()),
	}
	if read := usage.GetCacheReadTokens(); read > 0 {
		spent = append(spent, attribute.Int64("gen_ai.usage.cache_read.input_tokens", read))
	}
	if written := usage.GetCacheWriteTokens(); written > 0 {
		spent = append(spent, attribute.Int64("gen_ai.usage.cache_write.input_tokens", written))
	}
	if usage.GetUnpricedTokens() == 0 {
		spent = append(spent, attribute.Float64("agentloop.cost_usd", usage.GetCostUsd()))
	}
	return spent
}

// Message is an element of InputMessages or OutputMessages.
type Message struct {
	Role         string `json:"role"`
	Parts        []Part `json:"parts"`
	FinishReason string `json:"finish_reason,omitempty"`
}

// Part is text, a tool_call or a tool_call_response.
type Part struct {
	Type      string `json:"type"`
	Content   string `json:"content,omitempty"`
	ID        string `json:"id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Response  string `json:"response,omitempty"`
}

// TextParts returns text as the parts of a message.
func TextParts(text string) []Part { return []Part{{Type: "text", Content: text}} }

// JSON returns an attribute that holds messages or parts.
func JSON[T Message | Part](key attribute.Key, values ...T) attribute.KeyValue {
	text, _ := json.Marshal(values) // strings always marshal
	return key.String(string(text))
}

// Cut shortens text to about limit bytes. Mask it first, or half a secret may stay.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
