package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const testKey = "made-up-for-this-test"

// standIn is a loopback server that gives its answers in order, and the last one ever after.
type standIn struct {
	*Client
	mu       sync.Mutex
	requests []*http.Request
	bodies   []gjson.Result
}

func serve(t *testing.T, w wire, answers ...http.HandlerFunc) *standIn {
	t.Helper()
	s := &standIn{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+w.path, func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.requests, s.bodies = append(s.requests, r), append(s.bodies, gjson.ParseBytes(body))
		answer := answers[min(len(s.bodies), len(answers))-1]
		s.mu.Unlock()
		answer(out, r)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	at, err := locate(&eventsv1.ModelAgent{Provider: w.provider, Name: "small", BaseUrl: server.URL, MaxTokens: 900, ApiKeyEnv: "KEY"}, env("KEY", testKey))
	if err != nil {
		t.Fatal(err)
	}
	s.Client = &Client{at, w.format(at)}
	return s
}

func env(pairs ...string) func(string) string {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func sends(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

// streams sends events, each named for its type if it has one.
func streams(events ...string) http.HandlerFunc {
	var body strings.Builder
	for _, data := range events {
		if kind := gjson.Get(data, "type"); kind.Exists() {
			fmt.Fprintf(&body, "event: %s\n", kind)
		}
		fmt.Fprintf(&body, "data: %s\n\n", data)
	}
	return sends(http.StatusOK, body.String(), "Content-Type", "text/event-stream")
}

func quoted(text string) string {
	out, _ := json.Marshal(text)
	return string(out)
}

// wire is how one format says the same things.
type wire struct {
	name, provider, path string
	format               func(endpoint) format
	// answer thinks, says "Let me look.", calls read with these arguments, and stops
	// for this reason. It uses 100 tokens in, 60 of them cached, and 7 out.
	answer                      func(arguments, stop string) []string
	called, truncated, refused  string
	whole, overloaded           string
	history, toolName, maxLimit string
	// resent holds, by path, what the request after answer must hold.
	resent map[string]string
}

var wires = []wire{messagesWire, responsesWire, chatWire}

var messagesWire = wire{
	name: "Messages", provider: "anthropic", path: "/v1/messages", format: func(at endpoint) format { return newMessages(at) },
	answer: func(arguments, stop string) []string {
		return []string{
			`{"type":"message_start","message":{"id":"msg_1","type":"message","role":"assistant","content":[],"usage":{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"a < b & c"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"ping"}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Let me "}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"look."}}`,
			`{"type":"content_block_stop","index":1}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"call_1","name":"read","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":` + quoted(arguments[:3]) + `}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":` + quoted(arguments[3:]) + `}}`,
			`{"type":"content_block_stop","index":2}`,
			`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":7}}`,
			`{"type":"message_stop"}`,
		}
	},
	called: "tool_use", truncated: "max_tokens", refused: "refusal",
	whole:      `{"type":"message","role":"assistant","content":[{"type":"text","text":"Hello."}],"stop_reason":"end_turn"}`,
	overloaded: `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
	history:    "messages", toolName: "tools.0.name", maxLimit: "max_tokens",
	resent: map[string]string{
		"system.0.text": "Be brief.", "system.0.cache_control.type": "ephemeral", "tools.0.input_schema.required.0": "path",
		"messages.1.role": "assistant", "messages.1.content.0.thinking": "a < b & c", "messages.1.content.0.signature": "c2ln",
		"messages.1.content.2.input.path": "a.go", "messages.2.content.0.tool_use_id": "call_1", "messages.2.content.0.is_error": "true",
		"messages.2.content.0.content.0.text": "no such file", "messages.2.content.0.cache_control.type": "ephemeral",
		"temperature": "", "tool_choice": "",
	},
}

var responsesWire = wire{
	name: "Responses", provider: "openai", path: "/v1/responses", format: func(at endpoint) format { return newResponses(at) },
	answer: func(arguments, stop string) []string {
		status, details := "completed", "null"
		if stop != "" {
			status, details = "incomplete", `{"reason":"`+stop+`"}`
		}
		return []string{
			`{"type":"response.created","response":{"id":"resp_1","status":"in_progress","error":null,"output":[]}}`,
			`{"type":"response.output_item.added","output_index":1,"item":{"type":"message","id":"msg_1","role":"assistant","content":[]}}`,
			`{"type":"response.output_text.delta","output_index":1,"delta":"Let me "}`,
			`{"type":"response.output_text.delta","output_index":1,"delta":"look."}`,
			`{"type":"response.function_call_arguments.delta","output_index":2,"delta":` + quoted(arguments) + `}`,
			`{"type":"response.` + status + `","response":{"id":"resp_1","status":"` + status + `","error":null,"incomplete_details":` + details + `,"output":[` +
				`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2ln"},` +
				`{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"Let me look.","annotations":[]}]},` +
				`{"type":"function_call","id":"fc_1","call_id":"call_1","name":"read","arguments":` + quoted(arguments) + `}],` +
				`"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":30},"output_tokens":7}}}`,
		}
	},
	truncated: "max_output_tokens", refused: "content_filter",
	whole:      `{"status":"completed","error":null,"output":[{"type":"message","content":[{"type":"output_text","text":"Hello."}]}]}`,
	overloaded: `{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"Overloaded"}}}`,
	history:    "input", toolName: "tools.0.name", maxLimit: "max_output_tokens",
	resent: map[string]string{
		"instructions": "Be brief.", "store": "false", "include.0": "reasoning.encrypted_content", "prompt_cache_key": "stage",
		"tools.0.strict": "false", "tools.0.parameters.required.0": "path",
		"input.1.encrypted_content": "c2ln", "input.2.phase": "commentary", "input.3.arguments": `{"path":"a.go"}`,
		"input.4.type": "function_call_output", "input.4.call_id": "call_1", "input.4.output": "Error: no such file", "temperature": "",
	},
}

func delta(members string) string { return `{"choices":[{"index":0,"delta":{` + members + `}}]}` }

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}`
}

var chatWire = wire{
	name: "Chat", provider: "openai", path: "/v1/chat/completions", format: func(at endpoint) format { return newChat(at) },
	answer: func(arguments, stop string) []string {
		return []string{
			delta(`"role":"assistant","content":null,"reasoning_content":"a < b & c"`), delta(`"content":"Let me "`), delta(`"content":"look."`),
			delta(`"tool_calls":[{"index":0,"id":"call_1","type":"function","extra_content":{"signature":"c2ln"},"function":{"name":"read","arguments":""}}]`),
			delta(`"tool_calls":[{"index":0,"function":{"arguments":` + quoted(arguments[:3]) + `}}]`),
			delta(`"tool_calls":[{"index":0,"function":{"arguments":` + quoted(arguments[3:]) + `}}]`),
			finish(stop),
			`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`,
			"[DONE]",
		}
	},
	called: "tool_calls", truncated: "length", refused: "content_filter",
	whole:      `{"choices":[{"index":0,"message":{"role":"assistant","content":"Hello."},"finish_reason":"stop"}]}`,
	overloaded: `{"error":{"type":"server_error","message":"Overloaded"}}`,
	history:    "messages", toolName: "tools.0.function.name", maxLimit: "max_tokens",
	resent: map[string]string{
		"messages.0.role": "system", "messages.0.content": "Be brief.", "stream_options.include_usage": "true",
		"tools.0.function.parameters.required.0": "path", "messages.2.reasoning_content": "a < b & c",
		"messages.2.tool_calls.0.function.arguments": `{"path":"a.go"}`, "messages.2.tool_calls.0.extra_content.signature": "c2ln",
		"messages.3.role": "tool", "messages.3.tool_call_id": "call_1", "messages.3.content": "Error: no such file",
	},
}
