package task

import (
	"go.opentelemetry.io/otel/attribute"

	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

// asked describes only a request's last message. Earlier spans hold the rest.
func asked(request model.Request, quote func(string) string) []attribute.KeyValue {
	last := request.Messages[len(request.Messages)-1]
	message := telemetry.Message{Role: "tool"}
	for _, result := range last.Results {
		message.Parts = append(message.Parts, telemetry.Part{Type: "tool_call_response", ID: quote(result.CallID), Response: quote(result.Text)})
	}
	if len(last.Results) == 0 {
		message = telemetry.Message{Role: "user", Parts: telemetry.TextParts(quote(last.Text))}
	}
	described := []attribute.KeyValue{telemetry.JSON(telemetry.InputMessages, message)}
	if len(request.Messages) == 1 {
		described = append(described, telemetry.JSON(telemetry.Instructions, telemetry.TextParts(quote(request.System))...))
	}
	return described
}

func answered(reply *model.Reply, quote func(string) string) telemetry.Message {
	message := telemetry.Message{Role: "assistant", Parts: []telemetry.Part{}, FinishReason: finishReason(reply)}
	if reply.Text != "" {
		message.Parts = telemetry.TextParts(quote(reply.Text))
	}
	for _, call := range reply.Calls {
		message.Parts = append(message.Parts, telemetry.Part{Type: "tool_call", ID: quote(call.ID), Name: quote(call.Name), Arguments: quote(call.Arguments)})
	}
	return message
}

func finishReason(reply *model.Reply) string {
	switch {
	case reply.Stop == model.Truncated:
		return "length"
	case reply.Stop == model.Refused:
		return "content_filter"
	case len(reply.Calls) > 0:
		return "tool_call"
	default:
		return "stop"
	}
}
