package gateway

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

func TestAWatchResumesFromItsCursorAndEndsWithTheLoop(t *testing.T) {
	a := newAPI(t)
	a.post(map[string]any{"id": "x"}).next()
	watch := a.call("GET "+inDefault+"/loops/x/watch?after_seq=1", "")
	same(t, watch.header.Get("Content-Type"), "application/x-ndjson")
	same(t, watch.next().Get("result.events.#.seq").Raw, `["2"]`)
	a.call("POST "+inDefault+"/loops/x/cancel", "").next()
	same(t, watch.next().Get("result.events.#.seq").Raw, `["3","4"]`)
	a.play("x", nil)
	same(t, watch.next().Get("result.loop.status").Str, "STATUS_CANCELLED")
	same(t, watch.text(), "")
}

func TestTheFeedFiltersAndResumesFromItsCursor(t *testing.T) {
	a := newAPI(t)
	a.post(map[string]any{"id": "before"}).next()
	const events = "GET " + inDefault + "/events"
	const told = "result.events.#.[loop_id,type]"
	live, verify := a.call(events, ""), a.call(events+"?phases=verify", "")
	start := live.next()
	same(t, start.Get(told).Raw+verify.next().Get(told).Raw, "[][]")

	a.call("POST /v1/namespaces/other/loops", `{"pipeline_text": "{agents: {default: {template: {out.md: hi}}}, `+plainStage+`}"}`).next()
	// A goal that spills out of the log's message.
	a.post(map[string]any{"id": "請求/1.2", "goal": strings.Repeat("x", 1<<20)}).next()
	a.deliver("before", nil)
	first := live.next()
	same(t, first.Get(told).Raw, `[["請求/1.2","submitted"],["請求/1.2","cycle_started"]]`)
	same(t, verify.next().Get(told).Raw, `[["before","approval_requested"]]`)

	for query, want := range map[string]string{
		"?cursor=" + first.Get("result.cursor").Str:                      `[["before","learned"]]`,
		"?cursor=" + start.Get("result.cursor").Str + "&types=submitted": `[["請求/1.2","submitted"]]`,
		"?cursor=0&types=submitted&types=ended":                          `[["before","submitted"]]`,
	} {
		resumed := a.call(events+query, "")
		resumed.next()
		same(t, resumed.next().Get(told).Raw, want)
	}
}

func TestReadersAreNotShownPrivateInputs(t *testing.T) {
	t.Parallel()
	a := serve(newTenant(t).declare("limits: {}"))
	const secret = "lead@example.com"
	contract := a.as("submitter").upload("terms")
	a.as("submitter").post(map[string]any{"id": "x", "files": map[string]string{"contract": contract}, "inputs": map[string]any{
		"who": map[string]any{"text": secret}, "contract": map[string]any{"private": true}, "topic": map[string]any{"text": "tea"},
	}}).next()
	feed := a.as("admin").call("GET "+inDefault+"/events?cursor=0", "")
	feed.next()
	for _, shown := range []string{feed.next().Raw, a.as("viewer").get("/loops/x/watch").Raw, a.as("approver").get("/loops/x/watch").Raw} {
		if strings.Contains(shown, secret) || strings.Contains(shown, contract) || !strings.Contains(shown, `"tea"`) || !strings.Contains(shown, situation.PrivateMark) {
			t.Errorf("a reader sees %s", shown)
		}
	}
	same(t, a.as("submitter").get("/loops/x/watch").Get("result.events.0.submitted.inputs.who.text").Str, secret)

	drafted := withoutPrivate([]*eventsv1.Event{{Kind: &eventsv1.Event_Planned{Planned: &eventsv1.Planned{Draft: &eventsv1.Draft{Inputs: a.state("x").Request.GetInputs()}}}}})
	same(t, drafted[0].GetPlanned().GetDraft().GetInputs()["who"].GetText(), situation.PrivateMark)
}

func TestEveryTypeOfEventIsDocumented(t *testing.T) {
	page := eventsPage(t)
	for _, name := range eventTypes() {
		if !strings.Contains(page, "\n| `"+name+"` |") {
			t.Errorf("docs/events.md has no row for %s", name)
		}
	}
}

func TestTheDocumentedConsumerGetsTheEvents(t *testing.T) {
	t.Parallel()
	js := natstest.JetStream(t)
	a := serve(tenantOn(t, js, 1))
	a.post(map[string]any{"id": "a.b"}).next()
	_, example, _ := strings.Cut(eventsPage(t), "```json")
	var config jetstream.ConsumerConfig
	a.want(json.NewDecoder(strings.NewReader(example)).Decode(&config), codes.OK)
	consumer, err := js.CreateConsumer(t.Context(), "loops", config)
	a.want(err, codes.OK)
	message, err := consumer.Next()
	a.want(err, codes.OK)
	var entry eventsv1.Entry
	a.want(proto.Unmarshal(message.Data(), &entry), codes.OK)
	same(t, message.Subject(), "loops.learn.-.default.a%2Eb")
	same(t, message.Headers().Get("traceparent"), entry.GetEvents()[0].GetSubmitted().GetTraceparent())
}

func eventsPage(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/events.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}
