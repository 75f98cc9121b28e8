package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/story"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Notice is a webhook's body. Its keys are a promise.
type Notice struct {
	// ID is the same however often the notice is made.
	ID        string    `json:"-"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Data has a loop for the types that start with "loop.", and a detail for the others.
type Data struct {
	Namespace string `json:"namespace"`
	*Loop
	Trigger  string `json:"trigger,omitempty"`
	Delivery string `json:"delivery,omitempty"`
	Detail   string `json:"detail,omitempty"`
}

// Loop is a loop as it was at the event. It has none of its inputs, which may be private.
type Loop struct {
	ID           string            `json:"loop_id"`
	Pipeline     string            `json:"pipeline"`
	Goal         string            `json:"goal"`
	Labels       map[string]string `json:"labels"`
	Language     string            `json:"language"`
	Status       string            `json:"status"`
	Escalation   *Escalation       `json:"escalation"`
	Repository   *Repository       `json:"repository"`
	Cycles       int32             `json:"total_cycles"`
	Tokens       int64             `json:"tokens"`
	KnownCostUSD float64           `json:"known_cost_usd"`
	TraceID      string            `json:"trace_id"`
}

// Escalation says why a person is needed.
type Escalation struct {
	Reason string    `json:"reason"`
	Cause  string    `json:"cause"`
	Detail string    `json:"detail"`
	Since  time.Time `json:"since"`
}

// Repository is where a loop's workspace came from.
type Repository struct {
	URL    string `json:"url"`
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// Of returns the notices for the events of a transition.
func Of(settled eventlog.Settled, events []*eventsv1.Event) (notices []Notice) {
	// A submission never settles at once, so this is a history from a backup.
	if len(events) == 0 || events[0].GetSubmitted() != nil || events[len(events)-1].GetSeq() > uint64(len(settled.History)) {
		return nil
	}
	for _, event := range events {
		if event.GetEscalated() == nil && event.GetReminded() == nil && event.GetEnded() == nil {
			continue
		}
		state := settled.State
		if state.Seq != event.GetSeq() {
			state = loop.Replay(&loop.State{}, settled.History[:event.GetSeq()])
		}
		kind := "loop." + story.Word(state.Status)
		if event.GetReminded() != nil {
			kind = tenancy.LoopReminded
		} else if event.GetEscalated() != nil && state.Probes > 0 {
			continue // the same outage goes on
		}
		notices = append(notices, Notice{
			ID: books.Key(settled.Ref, event.GetSeq(), state.Updated.UnixNano()), Type: kind, Timestamp: state.Updated,
			Data: Data{Namespace: settled.Ref.Namespace, Loop: loopOf(settled.Ref.ID, state)},
		})
	}
	return notices
}

func loopOf(id string, state *loop.State) *Loop {
	request := state.Request
	outward := func(text string) string {
		return books.Brief(secret.Own().Text(situation.WithoutPrivateValues(text, request.GetInputs())))
	}
	told := &Loop{
		ID: id, Pipeline: cmp.Or(request.GetShared(), state.Pipeline().GetName()), Goal: outward(request.GetGoal()), Labels: request.GetLabels(),
		Language: request.GetLanguage(), Status: story.Word(state.Status), Cycles: state.Cycle, TraceID: telemetry.TraceID(request.GetTraceparent()),
		Tokens: state.Usage.GetInputTokens() + state.Usage.GetOutputTokens(), KnownCostUSD: state.Usage.GetCostUsd(),
	}
	if told.Labels == nil {
		told.Labels = map[string]string{}
	}
	if stopped := state.Escalation; stopped != nil {
		told.Escalation = &Escalation{story.Word(stopped.GetReason()), escalation.Cause(id, stopped), outward(stopped.GetDetail()), state.Unanswered}
	}
	if from := request.GetRepository(); from != nil {
		told.Repository = &Repository{from.GetUrl(), from.GetRef(), from.GetCommit()}
	}
	return told
}

var headlines = map[string][2]string{
	tenancy.LoopEscalated: {"Loop %s (%s) needs a person", "ループ %s（%s）は人の判断が必要です"},
	tenancy.LoopReminded:  {"Loop %s (%s) still needs a person", "ループ %s（%s）はまだ人の判断を待っています"},
	tenancy.LoopCompleted: {"Loop %s (%s) completed", "ループ %s（%s）が完了しました"},
	tenancy.LoopFailed:    {"Loop %s (%s) failed", "ループ %s（%s）は失敗しました"},
	tenancy.LoopCancelled: {"Loop %s (%s) was cancelled", "ループ %s（%s）は中止されました"},
}

// Slack reads the first three as markup. Servers that copy its format read a bare @ as a mention, and ]( as a link.
var inert = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@\u200b", "](", "]\u200b(")

// slack returns the notice as a chat message.
func (n Notice) slack() map[string]any {
	var lines []string
	switch about := n.Data.Loop; {
	case about != nil:
		headline := headlines[n.Type][0]
		if about.Language == "ja" {
			headline = headlines[n.Type][1]
		}
		lines = []string{fmt.Sprintf(headline, about.ID, about.Pipeline), fmt.Sprintf("%.200s", about.Goal)}
		if about.Escalation != nil {
			lines = append(lines, about.Escalation.Detail)
		}
	case n.Type == tenancy.TriggerFailed:
		lines = []string{fmt.Sprintf("Delivery %s to trigger %s started no loop", n.Data.Delivery, n.Data.Trigger), n.Data.Detail}
	default:
		lines = []string{"Tasks are waiting: " + n.Data.Detail}
	}
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	text := "[" + n.Data.Namespace + "] " + strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	return map[string]any{"text": inert.Replace(text), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
}
