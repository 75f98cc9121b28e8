//nolint:thelper // What everyWire runs are tests, not helpers.
package model

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestChatFindsTwoCallsHoweverAServerSendsThem(t *testing.T) {
	piece := func(members, name, arguments string) string {
		return delta(`"tool_calls":[{` + members + `"function":{"name":"` + name + `","arguments":` + quoted(arguments) + `}}]`)
	}
	for name, events := range map[string][]string{
		"interleaved":       {piece(`"index":0,"id":"a",`, "read", `{"n"`), piece(`"index":1,"id":"b",`, "read", `{"n"`), piece(`"index":0,`, "", `:1}`), piece(`"index":1,`, "", `:2}`)},
		"no index":          {piece(`"id":"a",`, "read", `{"n"`), piece(``, "", `:1}`), piece(`"id":"b",`, "read", `{"n":2}`)},
		"no ID or index":    {piece(``, "read", `{"n":1}`), piece(``, "read", `{"n":2}`)},
		"one ID and index":  {piece(`"index":0,"id":"a",`, "read", `{"n":1}`), piece(`"index":0,"id":"a",`, "read", `{"n":2}`)},
		"the name repeated": {piece(`"index":0,"id":"a",`, "read", `{"n"`), piece(`"index":0,"id":"a",`, "read", `:1}`), piece(`"index":1,"id":"b",`, "read", `{"n":2}`)},
		"objects":           {delta(`"tool_calls":[{"function":{"name":"read","arguments":{"n":1}}},{"function":{"name":"read","arguments":{"n":2}}}]`)},
		"tags in the text":  {delta(`"content":` + quoted(`<tool_call>{"name":"read","arguments":{"n":1}}</tool_call><tool_call>{"name":"read","arguments":{"n":2}}</tool_call>`))},
	} {
		t.Run(name, func(t *testing.T) {
			reply := serve(t, chatWire, streams(append(events, finish("stop"))...)).answer(t, question())
			if len(reply.Calls) != 2 || reply.Calls[0].ID == "" || reply.Calls[0].ID == reply.Calls[1].ID {
				t.Fatalf("got %v, want two calls with their own IDs", reply.Calls)
			}
			equal(t, "arguments", reply.Calls[0].Arguments+reply.Calls[1].Arguments, `{"n":1}{"n":2}`)
			equal(t, "text", reply.Text, "")
		})
	}
}

func TestChatTakesJSONForACallOnlyIfItNamesATool(t *testing.T) {
	for text, want := range map[string]int{
		"```json\n{\"name\": \"read\", \"parameters\": {\"path\": \"a\"}}\n```": 1,
		`{"name": "Ada", "arguments": {"for": 1}}`:                              0,
		`{"name": "read"}`: 0,
	} {
		reply := serve(t, chatWire, streams(delta(`"content":`+quoted(text)), finish("stop"))).answer(t, question())
		equal(t, text, len(reply.Calls), want)
	}
}

func TestChatNeedsOnlyOneSignOfTheEnd(t *testing.T) {
	const text = `data: {"error":null,"choices":[{"delta":{"content":"Hello."}}]}` + "\n\n: a comment\n\n"
	for _, end := range []string{"data: [DONE]", "data: " + finish("stop")} {
		equal(t, end, serve(t, chatWire, sends(200, text+end)).answer(t, question()).Text, "Hello.")
	}
}

func TestChatSendsBackOnlyArgumentsThatAServerCanParse(t *testing.T) {
	s := serve(t, chatWire, streams(chatWire.answer(`{"path":`, "stop")...))
	request := question()
	request.Messages = append(request.Messages, Message{Reply: s.answer(t, request)})
	s.answer(t, request)
	equal(t, "arguments", s.bodies[1].Get("messages.2.tool_calls.0.function.arguments").Str, "{}")
}

func TestARejectedParameterIsChangedOnceAndForAll(t *testing.T) {
	for _, c := range []struct {
		wire                wire
		message, path, want string
	}{
		{chatWire, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", "[max_tokens,max_completion_tokens]", "[900]"},
		{chatWire, "Unrecognized request argument: stream_options", "stream_options", ""},
		{chatWire, "messages.2.reasoning_content is unsupported", "messages.2.reasoning_content", ""},
		{messagesWire, "max_tokens: 900 > 512, which is the maximum allowed", "max_tokens", "512"},
		{responsesWire, "Encrypted content is not supported with this model.", "include", ""},
	} {
		rejects, answers := sends(400, `{"error":{"message":`+quoted(c.message)+`}}`), streams(c.wire.answer(arguments, c.wire.called)...)
		s := serve(t, c.wire, answers, rejects, answers, rejects)
		request := question()
		request.Messages = append(request.Messages, Message{Reply: s.answer(t, request)})
		s.answer(t, request)
		equal(t, c.path, s.bodies[2].Get(c.path).Raw, c.want)
		_, err := s.Answer(t.Context(), request, io.Discard)
		wantOutage(t, err, true, "rejected the request")
		equal(t, "requests", len(s.requests), 4)
	}
}

func TestMessagesStopsAtTheEndOfItsContext(t *testing.T) {
	s := serve(t, messagesWire, streams(messagesWire.answer(arguments, "model_context_window_exceeded")...))
	reply, err := s.Answer(t.Context(), question(), io.Discard)
	equal(t, "full", errors.Is(err, ErrContextFull), true)
	equal(t, "tokens out", reply.Usage.GetOutputTokens(), 7)
}

func TestACompatibleServerNeedsNoKey(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		s := serve(t, w, sends(200, w.whole), sends(401, ""))
		s.key = ""
		s.format = w.format(s.endpoint)
		s.answer(t, question())
		equal(t, "header", s.requests[0].Header.Get("Authorization"), "")
		_, err := s.Answer(t.Context(), question(), io.Discard)
		wantOutage(t, err, true, "export KEY")
	})
}

// These clients are only made: none is asked anything.
func TestTheAddressChoosesTheFormat(t *testing.T) {
	for _, c := range []struct{ provider, base, variable, want string }{
		{"openai", "", "", "*model.responsesAPI https://api.openai.com/v1"},
		{"openai", "https://eu.api.openai.com/v1/", "", "*model.responsesAPI https://eu.api.openai.com/v1"},
		{"openai", "", "http://localhost:1", "*model.chat http://localhost:1/v1"},
		{"openai", "http://localhost:2/", "http://localhost:1", "*model.chat http://localhost:2/v1"},
		{"openai", "http://localhost:2/v1/", "", "*model.chat http://localhost:2/v1"},
		{"openai", "http://localhost:2/v1beta/openai", "", "*model.chat http://localhost:2/v1beta/openai"},
		{"openai", "http://localhost:2/chat/completions", "", "*model.chat http://localhost:2"},
		{"anthropic", "", "", "*model.messages https://api.anthropic.com"},
		{"anthropic", "", "http://localhost:1/v1/", "*model.messages http://localhost:1"},
	} {
		prefix := strings.ToUpper(c.provider)
		client, err := New(&eventsv1.ModelAgent{Provider: c.provider, BaseUrl: c.base}, env(prefix+"_API_KEY", testKey, prefix+"_BASE_URL", c.variable))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "client", fmt.Sprintf("%T %s", client.format, client.address()), c.want)
	}
}

func TestAMissingKeyOrABadAddressIsPermanent(t *testing.T) {
	_, err := New(&eventsv1.ModelAgent{Provider: "anthropic", Name: "small"}, env())
	wantOutage(t, err, true, "ANTHROPIC_API_KEY is not set")
	_, err = New(&eventsv1.ModelAgent{Provider: "openai", Name: "small"}, env("OPENAI_BASE_URL", "localhost:11434"))
	wantOutage(t, err, true, "OPENAI_BASE_URL")
}
