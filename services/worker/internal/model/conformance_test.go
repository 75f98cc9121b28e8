//nolint:thelper // What everyWire runs are tests, not helpers.
package model

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/sjson"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
)

const arguments = `{"path":"a.go"}`

func question() Request {
	return Request{
		System: "Be brief.", CacheKey: "stage", Messages: []Message{{Text: "What is in a.go?"}},
		Tools: []Tool{{Name: "read", Description: "Reads.", Schema: map[string]any{
			"type": "object", "properties": map[string]any{"path": map[string]any{"type": "string"}}, "required": []string{"path"},
		}}},
	}
}

func everyWire(t *testing.T, test func(*testing.T, wire)) {
	t.Helper()
	for _, w := range wires {
		t.Run(w.name, func(t *testing.T) { test(t, w) })
	}
}

func (s *standIn) answer(t *testing.T, request Request) *Reply {
	t.Helper()
	reply, err := s.Answer(t.Context(), request, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func wantOutage(t *testing.T, err error, permanent bool, words string) (retryAfter time.Duration) {
	t.Helper()
	got, ok := errors.AsType[*outage.Error](err)
	if !ok || got.Permanent != permanent || !strings.Contains(got.Cause, words) || strings.Contains(got.Cause, testKey) {
		t.Fatalf("got %#v, want an outage that says %q, with Permanent %v", err, words, permanent)
	}
	return got.RetryAfter
}

func TestAnAnswerIsStreamedAndCounted(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		s := serve(t, w, streams(w.answer(arguments, w.called)...))
		var out strings.Builder
		reply, err := s.Answer(t.Context(), question(), &out)
		equal(t, "error", err, nil)
		equal(t, "streamed", out.String(), "Let me look.")
		equal(t, "text", reply.Text, "Let me look.")
		equal(t, "stop", reply.Stop, Finished)
		equal(t, "call", reply.Calls[0], Call{"call_1", "read", arguments})
		if want := (&eventsv1.Usage{InputTokens: 100, OutputTokens: 7, CacheReadTokens: 60, CacheWriteTokens: 30}); !proto.Equal(reply.Usage, want) {
			t.Errorf("usage: got %v, want %v", reply.Usage, want)
		}
		equal(t, "key", s.requests[0].Header.Get("Authorization"), "Bearer "+testKey)
		for path, want := range map[string]string{"model": "small", "stream": "true", w.toolName: "read", w.maxLimit: "900"} {
			equal(t, path, s.bodies[0].Get(path).String(), want)
		}
	})
}

func TestHistoryOnlyGrowsAndThinkingGoesBackVerbatim(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		s := serve(t, w, streams(w.answer(arguments, w.called)...))
		request := question()
		for range 3 {
			request.Messages = append(request.Messages, Message{Reply: s.answer(t, request)}, Message{Results: []Result{{"call_1", "no such file", true}}})
		}
		for path, want := range w.resent {
			equal(t, path, s.bodies[1].Get(path).String(), want)
		}
		later := s.bodies[2].Get(w.history).Array()
		for i, earlier := range s.bodies[1].Get(w.history).Array() {
			unmarked, _ := sjson.Delete(earlier.Raw, "content.0.cache_control")
			equal(t, "an earlier message", later[i].Raw, unmarked)
		}
	})
}

func TestBrokenArgumentsAreKeptForTheToolAndTheTalkGoesOn(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		s := serve(t, w, streams(w.answer(`{"path":"a.`, w.truncated)...))
		request := question()
		reply := s.answer(t, request)
		equal(t, "stop", reply.Stop, Truncated)
		equal(t, "arguments", reply.Calls[0].Arguments, `{"path":"a.`)
		request.Messages = append(request.Messages, Message{Reply: reply}, Message{Results: []Result{{"call_1", "cut off", true}}})
		s.answer(t, request)
		equal(t, "the call and its result", strings.Count(s.bodies[1].Raw, `"call_1"`), 2)
	})
}

func TestARefusalIsAReply(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		s := serve(t, w, streams(w.answer(arguments, w.refused)...), sends(400, `{"error":{"code":"content_filter","message":"flagged"}}`))
		equal(t, "by its stop", s.answer(t, question()).Stop, Refused)
		equal(t, "by its status", s.answer(t, question()).Refusal, "flagged")
	})
}

func TestAWholeAnswerWithoutUsageIsReadAndEstimated(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		var out strings.Builder
		reply, err := serve(t, w, sends(200, "\n "+strings.ReplaceAll(w.whole, ",", ",\n"))).Answer(t.Context(), question(), &out)
		equal(t, "error", err, nil)
		equal(t, "text", reply.Text+out.String(), "Hello.Hello.")
		equal(t, "estimated", reply.Estimated, true)
		equal(t, "tokens out", reply.Usage.GetOutputTokens(), 2)
	})
}

func TestRejectionsAreClassifiedAndNeverRetriedHere(t *testing.T) {
	cases := []struct {
		status    int
		body      string
		permanent bool
		words     string
		is        error
	}{
		{429, `{"error":{"code":"rate_limit_exceeded","message":"Slow down, or see your plan and billing details."}}`, false, "limiting the rate", nil},
		{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, false, "529: Overloaded", nil},
		{502, `<html>Bad gateway</html>`, false, "Bad gateway", nil},
		{503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, false, "Loading model", nil},
		{408, ``, false, "408", nil},
		{401, `{"error":{"message":"Incorrect API key: ` + testKey + `"}}`, true, "refused the API key in KEY", nil},
		{403, `{"error":{"type":"permission_error","message":"no"}}`, true, "denied access", nil},
		{429, `{"error":{"type":"insufficient_quota","message":"You exceeded your quota"}}`, true, "add credit", nil},
		{429, `{"error":{"type":"rate_limit_error","details":{"error_code":"contract_spend_limit_reached"}}}`, true, "add credit", nil},
		{400, `{"error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`, true, "add credit", nil},
		{404, `{"error":"model 'small' not found"}`, true, `does not have the model "small"`, nil},
		{404, `404 page not found`, true, "base_url", nil},
		{200, `<!doctype html>`, true, "base_url", nil},
		{200, `{"error":{"code":402,"message":"Pay first"}}`, true, "add credit", nil},
		{400, `{"error":{"message":"something new"}}`, true, "something new", nil},
		{status: 400, body: `{"error":{"type":"invalid_request_error","message":"prompt is too long: 9 tokens > 8 maximum"}}`, is: ErrContextFull},
		{status: 400, body: `{"object":"error","message":"This model's maximum context length is 8 tokens.","code":400}`, is: ErrContextFull},
		{status: 400, body: `{"error":{"code":400,"type":"exceed_context_size_error","message":"too much"}}`, is: ErrContextFull},
		{status: 413, is: ErrContextFull},
		{status: 400, body: `{"error":{"message":"small does not support tools"}}`, is: ErrNoTools},
		{status: 400, body: `{"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`, is: ErrNoTools},
		{status: 500, body: `{"error":{"message":"tools param requires --jinja flag"}}`, is: ErrNoTools},
	}
	everyWire(t, func(t *testing.T, w wire) {
		for _, c := range cases {
			s := serve(t, w, sends(c.status, c.body))
			_, err := s.Answer(t.Context(), question(), io.Discard)
			if c.is == nil {
				wantOutage(t, err, c.permanent, c.words)
			} else if !errors.Is(err, c.is) {
				t.Errorf("%s: got %v, want %v", c.body, err, c.is)
			}
			equal(t, "requests", len(s.requests), 1)
		}
	})
}

func TestAnOutageSaysHowLongToWait(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
		s := serve(t, w, sends(429, "", "Retry-After", "7"), sends(429, "", "Retry-After", "7", "retry-after-ms", "1500"),
			sends(429, "", "Retry-After", "soon"), sends(429, "", "Retry-After", inAnHour))
		wait := func() time.Duration {
			_, err := s.Answer(t.Context(), question(), io.Discard)
			return wantOutage(t, err, false, "429")
		}
		equal(t, "seconds", wait(), 7*time.Second)
		equal(t, "milliseconds", wait(), 1500*time.Millisecond)
		equal(t, "nonsense", wait(), 0)
		equal(t, "a date", wait().Round(time.Hour), time.Hour)
	})
}

func TestAStreamThatBreaksIsAnOutage(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		start := w.answer(arguments, w.called)[:3:3]
		for words, answer := range map[string]http.HandlerFunc{
			"broke off":       streams(start...),
			"Overloaded":      streams(append(start, w.overloaded)...),
			"no whole answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		} {
			_, err := serve(t, w, answer).Answer(t.Context(), question(), io.Discard)
			wantOutage(t, err, false, words)
		}
	})
}

func TestUsageIsKeptFromAStreamThatBreaks(t *testing.T) {
	reply, err := serve(t, messagesWire, streams(messagesWire.answer(arguments, "")[:3]...)).Answer(t.Context(), question(), io.Discard)
	wantOutage(t, err, false, "broke off")
	equal(t, "tokens in", reply.Usage.GetInputTokens(), 100)
}

func hangsAfter(events []string, then func()) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if len(events) > 0 {
			streams(events...)(w, r)
			_ = http.NewResponseController(w).Flush()
		}
		then()
		<-r.Context().Done()
	}
}

func TestASilentServerIsAnOutage(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		for _, sent := range []int{0, 3} {
			s := serve(t, w, hangsAfter(w.answer(arguments, w.called)[:sent], func() {}))
			s.patience = 100 * time.Millisecond
			s.format = w.format(s.endpoint)
			_, err := s.Answer(t.Context(), question(), io.Discard)
			wantOutage(t, err, false, "stopped answering")
		}
	})
}

func TestCancellingIsNoOutage(t *testing.T) {
	everyWire(t, func(t *testing.T, w wire) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := serve(t, w, hangsAfter(w.answer(arguments, w.called)[:3], cancel)).Answer(ctx, question(), io.Discard)
		equal(t, "error", err, context.Canceled)
	})
}

func TestAnUntrustedCertificateIsPermanent(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	client, err := New(&eventsv1.ModelAgent{Provider: "openai", Name: "small", BaseUrl: server.URL}, env())
	equal(t, "error", err, nil)
	_, err = client.Answer(t.Context(), question(), io.Discard)
	wantOutage(t, err, true, "SSL_CERT_FILE")
}
