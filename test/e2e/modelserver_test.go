package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// modelServer stands in for a Chat Completions server, on loopback.
type modelServer struct {
	url string

	mu   sync.Mutex
	seen []modelRequest
}

// modelRequest is what the built-in agent sent.
type modelRequest struct {
	Model    string
	Messages []struct{ Role, Content string }
	Tools    []struct{ Function struct{ Name string } }
	// number counts the server's requests from 1.
	number int
	header http.Header
	body   string
}

// prompt returns the first user message, which starts with the stage's role.
func (r modelRequest) prompt() string {
	for _, message := range r.Messages {
		if message.Role == "user" {
			return message.Content
		}
	}
	return ""
}

// last returns the last message, such as a tool's result.
func (r modelRequest) last() string { return r.Messages[len(r.Messages)-1].Content }

// turn counts the answers so far in this conversation.
func (r modelRequest) turn() (answers int) {
	for _, message := range r.Messages {
		if message.Role == "assistant" {
			answers++
		}
	}
	return answers
}

// modelAnswer is text and tool calls, or with a status, an error whose message is text.
type modelAnswer struct {
	text   string
	calls  []toolCall
	finish string
	// in and out are the usage: 100 and 10 tokens by default.
	in, out, cached  int
	status           int
	code, retryAfter string
}

type toolCall struct{ name, arguments string }

func says(text string) modelAnswer { return modelAnswer{text: text} }

// calls answers with one tool call, whose arguments are names and values by turns.
func calls(tool string, arguments ...string) modelAnswer {
	object := map[string]string{}
	for pair := range slices.Chunk(arguments, 2) {
		object[pair[0]] = pair[1]
	}
	text, _ := json.Marshal(object)
	return modelAnswer{calls: []toolCall{{tool, string(text)}}}
}

// inOrder gives one answer to each request, and the last to all that remain.
func inOrder(answers ...modelAnswer) func(modelRequest) modelAnswer {
	return func(request modelRequest) modelAnswer { return answers[min(request.number, len(answers))-1] }
}

// newModelServer answers as script says. The script may block, and is called concurrently.
func newModelServer(tb testing.TB, script func(modelRequest) modelAnswer) *modelServer {
	tb.Helper()
	s := &modelServer{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := modelRequest{header: r.Header, body: string(body)}
		if err := json.Unmarshal(body, &request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.mu.Lock()
		request.number = len(s.seen) + 1
		s.seen = append(s.seen, request)
		s.mu.Unlock()
		script(request).write(w, request.number)
	})
	server := httptest.NewServer(routes)
	tb.Cleanup(server.Close)
	s.url = server.URL + "/v1"
	return s
}

// agent returns an agent for this server in YAML, with any more `key: value` options.
func (s *modelServer) agent(options ...string) string {
	return "{" + strings.Join(append([]string{"model: openai/stand-in", "base_url: '" + s.url + "'"}, options...), ", ") + "}"
}

func (s *modelServer) requests() []modelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func (a modelAnswer) write(w http.ResponseWriter, number int) {
	type object = map[string]any
	if a.status != 0 {
		if a.retryAfter != "" {
			w.Header().Set("Retry-After", a.retryAfter)
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(a.status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": a.text, "type": a.code, "code": a.code}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(usage any, choices ...object) {
		chunk, _ := json.Marshal(object{"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": append([]object{}, choices...), "usage": usage})
		fmt.Fprintf(w, "data: %s\n\n", chunk)
	}
	for word := range strings.SplitAfterSeq(a.text, " ") {
		send(nil, object{"index": 0, "delta": object{"role": "assistant", "content": word}})
	}
	finish := "stop"
	for i, call := range a.calls {
		finish = "tool_calls"
		send(nil, object{"index": 0, "delta": object{"tool_calls": []object{{
			"index": i, "id": fmt.Sprintf("call_%d_%d", number, i), "type": "function", "function": object{"name": call.name, "arguments": call.arguments},
		}}}})
	}
	send(nil, object{"index": 0, "delta": object{}, "finish_reason": cmp.Or(a.finish, finish)})
	send(object{"prompt_tokens": cmp.Or(a.in, 100), "completion_tokens": cmp.Or(a.out, 10), "prompt_tokens_details": object{"cached_tokens": a.cached}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}
