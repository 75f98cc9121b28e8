package metrics

import (
	"cmp"
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// spend counts what is new in an event's usage, which is all that its attempt has used.
func (t *tally) spend(ctx context.Context, event *eventsv1.Event) {
	now := cmp.Or(event.GetTaskProgressed().GetUsage(), event.GetWorkDelivered().GetWork().GetUsage(),
		event.GetQuestionAnswered().GetWork().GetUsage(), event.GetStepDeferred().GetUsage(), event.GetTaskHalted().GetUsage())
	if now == nil {
		return
	}
	was, again := t.used[event.GetStep()]
	if task := t.Before.Step(event.GetStep()); !again && task != nil {
		was = task.Used
	}
	if now.GetInputTokens()+now.GetOutputTokens() < was.GetInputTokens()+was.GetOutputTokens() {
		return
	}
	if t.used == nil {
		t.used = map[uint64]*eventsv1.Usage{}
	}
	t.used[event.GetStep()] = now
	model := t.model(event)
	add := func(counter metric.Float64Counter, more float64, labels ...attribute.KeyValue) {
		if more > 0 {
			counter.Add(ctx, more, t.with(append(labels, model)...))
		}
	}
	add(t.tokens, float64(now.GetInputTokens()-was.GetInputTokens()), typeKey.String("input"))
	add(t.tokens, float64(now.GetOutputTokens()-was.GetOutputTokens()), typeKey.String("output"))
	add(t.cached, float64(now.GetCacheReadTokens()-was.GetCacheReadTokens()))
	add(t.unpriced, float64(now.GetUnpricedTokens()-was.GetUnpricedTokens()))
	add(t.cost, now.GetCostUsd()-was.GetCostUsd(), t.pipeline())
}

// model names the agent of an event's task.
func (t *tally) model(event *eventsv1.Event) attribute.KeyValue {
	agent := t.History[event.GetStep()-1].GetQuestionAsked().GetQuestion().GetAgent()
	if stage := t.After.Stage(event.GetStage()); agent == nil && stage != nil {
		agent = t.After.Pipeline().GetAgents()[stage.Spec.GetAgent()]
	}
	switch {
	case agent.GetModel() != nil:
		return t.label(modelKey, agent.GetModel().GetProvider()+"/"+agent.GetModel().GetName())
	case agent.GetCli() != nil:
		return t.label(modelKey, strings.TrimSuffix(agent.GetCli().GetPreset()+"/"+agent.GetCli().GetModel(), "/"))
	default:
		return modelKey.String("command")
	}
}
