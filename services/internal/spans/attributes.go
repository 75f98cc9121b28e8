package spans

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/story"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

const (
	maxListed = 50
	itemIndex = attribute.Key("agentloop.item.index")
)

type attributes []attribute.KeyValue

func (a *attributes) add(more ...attribute.KeyValue) { *a = append(*a, more...) }

// text and list leave out what is empty.
func (a *attributes) text(key attribute.Key, value string) {
	if value != "" {
		a.add(key.String(value))
	}
}

func (a *attributes) list(key attribute.Key, values []string) {
	if len(values) > 0 {
		a.add(key.StringSlice(values[:min(len(values), maxListed)]))
	}
}

func (t *traced) describe(a attributes, i *story.Interval) attributes {
	a.add(telemetry.LoopID.String(t.ref.ID))
	a.text("agentloop.stage", i.Stage)
	a.text("agentloop.outcome", string(i.Outcome))
	a.text("agentloop.cause", t.quote(i.Why))
	a.text(semconv.UserNameKey, i.By)
	a.list("agentloop.cases.consulted", t.caseNames(i.Consulted))
	if i.Item > 0 {
		a.add(itemIndex.Int(int(i.Item) - 1))
	}
	if i.Queued > 0 {
		a.add(attribute.Float64("agentloop.queue.seconds", i.Queued.Seconds()))
	}
	if i.Task != nil {
		a.text("agentloop.pool", i.Task.Pool)
	}
	a.addTotal(i.Usage)
	t.describeSaved(&a, i.Saved)
	switch i.Kind {
	case story.Loop:
		t.describeLoop(&a)
	case story.Cycle, story.Phase, story.Stage, story.Item:
		a.add(attribute.Int("agentloop.cycle", int(i.Cycle)))
	case story.Queue:
		a.addMessaging(i)
	case story.Service:
		a.addMessaging(i)
		a.add(semconv.MessagingOperationName("process"), semconv.MessagingOperationTypeProcess)
	case story.Agent, story.Run:
		t.describeAttempt(&a, i)
	case story.Gate:
		t.describeVerdict(&a, i.Verdict)
	case story.Person:
		a.text("agentloop.escalation.reason", story.Word(i.Reason))
	default:
	}
	return a
}

func (t *traced) describeLoop(a *attributes) {
	a.add(telemetry.Operation.String(telemetry.InvokeWorkflow), attribute.String("agentloop.namespace", t.ref.Namespace), attribute.Int("agentloop.cycles", int(t.Cycle)))
	a.text(telemetry.AgentName, t.Pipeline().GetName())
	a.text("agentloop.pipeline", t.Pipeline().GetName())
	a.text("agentloop.project", t.Request.GetProject())
	a.text(semconv.UserNameKey, t.Request.GetBy())
	for _, key := range slices.Sorted(maps.Keys(t.Request.GetLabels())) {
		a.text(attribute.Key("agentloop.label."+key), telemetry.Cut(t.Request.GetLabels()[key], maxText))
	}
}

func (a *attributes) addMessaging(i *story.Interval) {
	// Version 1.45 renamed messaging.system, which backends still read.
	a.add(semconv.MessagingSystemNameKey.String("nats"), attribute.String("messaging.system", "nats"), semconv.MessagingDestinationTemplate(destinationOf(i)))
}

// addTotal has keys of its own, so that summing the conventions' counts no token twice.
func (a *attributes) addTotal(usage *eventsv1.Usage) {
	if usage == nil {
		return
	}
	a.add(attribute.Int64("agentloop.total.input_tokens", usage.GetInputTokens()), attribute.Int64("agentloop.total.output_tokens", usage.GetOutputTokens()),
		attribute.Float64("agentloop.total.cost_usd", usage.GetCostUsd()))
	if unpriced := usage.GetUnpricedTokens(); unpriced > 0 {
		a.add(attribute.Int64("agentloop.total.unpriced_tokens", unpriced))
	}
}

// numbered matches a case's file, whose slug may be made of a goal or a finding.
var numbered = regexp.MustCompile(`(CASE-\d+)-.*`)

// caseNames leaves out the slugs, unless free text was asked for.
func (t *traced) caseNames(files []string) []string {
	if t.mask != nil {
		return files
	}
	var names []string
	for _, file := range files {
		names = append(names, numbered.ReplaceAllString(file, "$1"))
	}
	return names
}

func (t *traced) describeSaved(a *attributes, cases []*eventsv1.SavedCase) {
	var written, reinforced []string
	for _, saved := range cases {
		if saved.GetReinforced() {
			reinforced = append(reinforced, saved.GetFile())
		} else {
			written = append(written, saved.GetFile())
		}
	}
	a.list("agentloop.cases.written", t.caseNames(slices.Compact(slices.Sorted(slices.Values(written)))))
	a.list("agentloop.cases.reinforced", t.caseNames(reinforced))
}

func (t *traced) describeAttempt(a *attributes, i *story.Interval) {
	a.add(attribute.Int("agentloop.attempt", int(i.N)), attribute.String("agentloop.worker", i.Worker))
	if i.Kind == story.Run {
		a.text("agentloop.run.purpose", t.quote(i.Task.Check.GetPurpose()))
		if i.Result != nil {
			a.add(semconv.ProcessExitCode(int(i.Result.GetExitCode())), attribute.Bool("agentloop.run.timed_out", i.Result.GetTimedOut()))
		}
		return
	}
	a.add(telemetry.Operation.String(telemetry.InvokeAgent), telemetry.AgentName.String(i.Task.Role))
	if model := i.Task.Agent.GetModel(); model != nil {
		a.add(telemetry.Provider.String(model.GetProvider()), telemetry.Model.String(model.GetName()))
	} else {
		// Its calls are hidden in a program, so it stands for them.
		a.add(telemetry.Spent(i.Usage)...)
		a.text("agentloop.agent.cli", i.Task.Agent.GetCli().GetPreset())
		a.text(telemetry.Model, i.Task.Agent.GetCli().GetModel())
	}
	if summary := t.quote(i.Work.GetSummary()); summary != "" {
		a.add(telemetry.JSON(telemetry.OutputMessages, telemetry.Message{Role: "assistant", Parts: telemetry.TextParts(summary), FinishReason: "stop"}))
	}
}

func (t *traced) describeVerdict(a *attributes, verdict *eventsv1.Verdict) {
	label := "fail"
	if verdict.GetPassed() {
		label = "pass"
	}
	a.add(telemetry.EvaluationName.String(verdict.GetGate()), telemetry.EvaluationLabel.String(label))
	if verdict.Score != nil {
		a.add(telemetry.EvaluationScore.Float64(verdict.GetScore()))
	}
	if found := verdict.GetFindings(); len(found) > 0 {
		var findings []string
		for _, finding := range found[:min(len(found), maxListed)] {
			findings = append(findings, situation.Finding(finding))
		}
		a.add(attribute.Int("agentloop.gate.findings", len(found)))
		a.text(telemetry.EvaluationExplanation, t.quote(strings.Join(findings, "\n")))
	}
}
