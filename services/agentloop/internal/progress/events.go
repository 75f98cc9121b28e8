package progress

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	lineWidth     = 400
	findingsShown = 5
)

// Type returns an event's name, such as "stage_passed".
func Type(event *eventsv1.Event) string {
	message := event.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().ByName("kind")); field != nil {
		return string(field.Name())
	}
	return "unknown"
}

// Describe says in a line what an event tells beyond its type, or "".
func Describe(event *eventsv1.Event) string {
	var texts []string
	for _, line := range narrate(event) {
		texts = append(texts, line.text)
	}
	return Line(strings.Join(texts, "; "), lineWidth)
}

type line struct {
	style style
	text  string
	// minor lines are left out where the live view shows the same.
	minor bool
}

func narrate(event *eventsv1.Event) []line {
	stage, prefix := loop.Name(event.GetStage(), event.GetItem()), ""
	if stage != "" {
		prefix = stage + ": "
	}
	say := func(s style, format string, args ...any) []line {
		return []line{{style: s, text: fmt.Sprintf(format, args...)}}
	}
	switch kind := event.GetKind().(type) {
	case *eventsv1.Event_Learned:
		return narrateLearned(kind.Learned)
	case *eventsv1.Event_Planned:
		return narratePlan(kind.Planned)
	case *eventsv1.Event_FannedOut:
		if kind.FannedOut.GetFailure() == "" {
			return say(plain, "%s%s", prefix, Count(len(kind.FannedOut.GetItems()), "item"))
		}
	case *eventsv1.Event_QuestionAsked:
		return say(plain, "%s%s", prefix, kind.QuestionAsked.GetQuestion().GetPurpose())
	case *eventsv1.Event_QuestionAnswered:
		if failure := kind.QuestionAnswered.GetWork().GetFailure(); failure != "" && event.GetPhase() == eventsv1.Phase_PHASE_COMPRESS {
			return say(yellow, "the distiller failed, so the case is written without it: %s", failure)
		}
	case *eventsv1.Event_TaskStarted:
		if event.GetPhase() == eventsv1.Phase_PHASE_EXECUTE {
			return []line{{text: stage + " started", minor: true}}
		}
	case *eventsv1.Event_TaskPaused:
		if until := kind.TaskPaused.GetUntil(); until != nil {
			wait := until.AsTime().Sub(event.GetTime().AsTime()).Round(100 * time.Millisecond)
			return say(yellow, "%swaits %s, which spends no retry: %s", prefix, wait, kind.TaskPaused.GetCause())
		}
	case *eventsv1.Event_TaskHalted:
		return say(yellow, "%sstopped, because the budget is spent", prefix)
	case *eventsv1.Event_WorkDelivered:
		work := kind.WorkDelivered.GetWork()
		text := fmt.Sprintf("%s handed in %s", stage, Count(len(work.GetFiles()), "file"))
		if work.GetSummary() != "" {
			text += ": " + work.GetSummary()
		}
		return say(plain, "%s", text)
	case *eventsv1.Event_CheckRequested:
		if check := kind.CheckRequested.GetCheck(); check.GetRun() != "" {
			return []line{{text: fmt.Sprintf("%s%s runs %s", prefix, check.GetGate(), check.GetPurpose()), minor: true}}
		}
	case *eventsv1.Event_StagePassed:
		return narrateVerdicts(prefix, kind.StagePassed.GetVerdicts())
	case *eventsv1.Event_StageFailed:
		if blocked(kind.StageFailed.GetVerdicts()) && event.GetItem() == 0 {
			return nil // the escalation that follows says why
		}
		return narrateVerdicts(prefix, kind.StageFailed.GetVerdicts())
	case *eventsv1.Event_ApprovalRequested:
		return append(narrateVerdicts(prefix, kind.ApprovalRequested.GetVerdicts()), say(yellow, "%swaits for approval", prefix)...)
	case *eventsv1.Event_StageRejected:
		return say(red, "%s", strings.TrimSuffix(prefix+"rejected by "+kind.StageRejected.GetBy()+": "+kind.StageRejected.GetReason(), ": "))
	case *eventsv1.Event_StageApproved:
		if !kind.StageApproved.GetOverride() {
			return say(green, "%sapproved by %s", prefix, kind.StageApproved.GetBy())
		}
		return say(yellow, "%s: accepted by %s without passing its gates", stage, kind.StageApproved.GetBy())
	case *eventsv1.Event_Compressed:
		var lines []line
		for _, saved := range kind.Compressed.GetCases() {
			lines = append(lines, line{text: savedVerb(saved) + " " + saved.GetFile()})
		}
		return lines
	case *eventsv1.Event_StepDeferred:
		return say(yellow, "%scould not run, which spends no retry: %s", prefix, kind.StepDeferred.GetCause())
	case *eventsv1.Event_Escalated:
		return say(yellow, "a person is needed: %s", kind.Escalated.GetDetail())
	case *eventsv1.Event_Reminded:
		return say(yellow, "a person is still needed")
	case *eventsv1.Event_Resumed:
		if kind.Resumed.GetProbe() {
			return say(plain, "resumed, to see whether the outage has ended")
		}
		if kind.Resumed.GetSettings() != nil {
			return say(plain, "resumed, with the agents and environment now in agentloop.yaml")
		}
		return say(plain, "resumed")
	case *eventsv1.Event_Restored:
		return say(plain, "restored from a backup by %s", kind.Restored.GetBy())
	case *eventsv1.Event_CancelRequested:
		return say(yellow, "cancelled by %s", kind.CancelRequested.GetBy())
	case *eventsv1.Event_Ended:
		return []line{{text: etapas.Word(kind.Ended.GetStatus()), minor: true}}
	}
	return nil
}

func narratePlan(planned *eventsv1.Planned) []line {
	var lines []line
	if draft := planned.GetDraft(); draft.GetArchetype() != "" {
		lines = append(lines, line{text: "picked " + draft.GetArchetype()})
		if tests := draft.GetInputs()[gate.TestCommandInput].GetText(); tests != "" {
			lines = append(lines, line{text: "tests: " + tests})
		}
	} else {
		for _, stage := range draft.GetPipeline().GetStages() {
			lines = append(lines, line{text: fmt.Sprintf("drafted %s (%s): %s", stage.GetId(), stage.GetRole(), strings.Join(stage.GetPassCriteria(), "; "))})
		}
	}
	if planned.GetPivot() != "" {
		lines = append(lines, line{text: planned.GetPivot()})
	}
	var ids, withheld []string
	for _, plan := range planned.GetStages() {
		ids, withheld = append(ids, plan.GetId()), append(withheld, plan.GetWithheld()...)
	}
	slices.Sort(withheld)
	for _, file := range slices.Compact(withheld) {
		lines = append(lines, line{text: "goes without " + file + ", to see whether it helps"})
	}
	return append(lines, line{text: strings.Join(ids, ", ")})
}

func blocked(verdicts []*eventsv1.Verdict) bool {
	return len(verdicts) == 1 && verdicts[0].GetGate() == loop.AgentVerdict && verdicts[0].GetDetails().GetFields()["blocked"].GetBoolValue()
}

func narrateLearned(learned *eventsv1.Learned) []line {
	var lines []line
	for _, found := range learned.GetCases() {
		lines = append(lines, line{text: "read " + found.GetFile()})
	}
	if len(lines) == 0 {
		lines = append(lines, line{text: "no case bears on this yet"})
	}
	for _, rate := range learned.GetRates() {
		lines = append(lines, line{text: situation.Rate(rate)})
	}
	return lines
}

// warns reports whether a verdict is only that of proposed guards.
func warns(verdict *eventsv1.Verdict) bool {
	return verdict.GetPassed() && verdict.GetGate() == loop.GuardVerdict
}

func narrateVerdicts(prefix string, verdicts []*eventsv1.Verdict) []line {
	var lines []line
	for _, verdict := range verdicts {
		score := ""
		if verdict.Score != nil {
			score = fmt.Sprintf(" (score %.3g)", verdict.GetScore())
		}
		switch {
		case warns(verdict):
			lines = append(lines, line{style: yellow, text: prefix + "a proposed guard warns"})
		case verdict.GetPassed():
			lines = append(lines, line{style: green, text: prefix + verdict.GetGate() + " passed" + score})
			// A fan-out's tolerated failures are news all the same.
			if verdict.GetGate() != loop.FanVerdict {
				continue
			}
		default:
			lines = append(lines, line{style: red, text: prefix + verdict.GetGate() + " failed" + score})
		}
		for i, finding := range verdict.GetFindings() {
			if i == findingsShown {
				lines = append(lines, line{text: fmt.Sprintf("- and %d more", len(verdict.GetFindings())-i)})
				break
			}
			lines = append(lines, line{text: "- " + situation.Finding(finding)})
		}
	}
	return lines
}

func savedVerb(saved *eventsv1.SavedCase) string {
	switch {
	case saved.GetReinforced():
		return "strengthened"
	case saved.GetGeneralised():
		return "generalised"
	case saved.GetAmended():
		return "completed"
	default:
		return "wrote"
	}
}
