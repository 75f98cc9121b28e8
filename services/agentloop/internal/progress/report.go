package progress

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

// Status writes where a loop stands, stage by stage.
func (o Output) Status(view *servicev1.Loop) {
	o.Headline(view)
	if goal := Line(view.GetGoal(), 100); goal != "" {
		fmt.Fprintf(o, "Goal: %s\n", goal)
	}
	if waiting := view.GetWaiting(); waiting != nil && view.GetEscalation() == nil {
		fmt.Fprintf(o, "Waiting %s for %s\n", age(waiting), Line(waiting.GetFor(), lineWidth))
	}
	fmt.Fprintln(o)
	Table(o, "  ", o.stageRows(view.GetStages(), "…"))
	o.Failures(view)
}

// Headline writes a loop's status in a sentence.
func (o Output) Headline(view *servicev1.Loop) {
	name, cycles := fmt.Sprintf("Loop %s (%s)", view.GetId(), view.GetPipeline()), Count(int(view.GetCycle()), "cycle")
	var text string
	switch status := view.GetStatus(); {
	case status == eventsv1.Status_STATUS_COMPLETED:
		text = o.paint(green, fmt.Sprintf("%s completed in %s.", name, cycles))
	case status == eventsv1.Status_STATUS_ESCALATED:
		text = o.paint(yellow, fmt.Sprintf("%s is escalated and needs a person: %s", name, Line(view.GetEscalation().GetDetail(), lineWidth)))
	case view.GetInterrupted():
		text = o.paint(yellow, fmt.Sprintf("%s was interrupted in cycle %d.", name, view.GetCycle()))
	case status == eventsv1.Status_STATUS_RUNNING:
		text = o.paint(plain, fmt.Sprintf("%s is running: cycle %d, %s.", name, view.GetCycle(), etapas.Word(view.GetPhase())))
	case status == eventsv1.Status_STATUS_CANCELLED:
		text = o.paint(red, fmt.Sprintf("%s was cancelled in cycle %d.", name, view.GetCycle()))
	default:
		text = o.paint(red, fmt.Sprintf("%s failed after %s.", name, cycles))
	}
	fmt.Fprintln(o, text)
	if usage := view.GetUsage(); usage != nil {
		fmt.Fprintf(o, "Used %s tokens in and %s out. %s\n", humanize.Comma(usage.GetInputTokens()), humanize.Comma(usage.GetOutputTokens()), cost(usage))
	}
}

// Dollars keeps a small cost from showing as none.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return "$" + humanize.FtoaWithDigits(max(amount, 1e-6), 6)
	}
	return fmt.Sprintf("$%.2f", amount)
}

func cost(usage *eventsv1.Usage) string {
	switch known := Dollars(usage.GetCostUsd()); {
	case usage.GetUnpricedTokens() == 0:
		return "Cost: " + known + "."
	case usage.GetCostUsd() == 0:
		return "Cost: unknown; set a price in agentloop.yaml."
	default:
		return fmt.Sprintf("Cost: unknown, but over %s; %s tokens have no price in agentloop.yaml.", known, humanize.Comma(usage.GetUnpricedTokens()))
	}
}

// Failures writes why each failed stage was refused.
func (o Output) Failures(view *servicev1.Loop) {
	for _, stage := range view.GetStages() {
		if stage.GetStatus() == servicev1.StageStatus_STAGE_STATUS_FAILED && (view.GetEscalation() == nil || !blocked(stage.GetEvidence())) {
			fmt.Fprintln(o)
			o.Verdicts(stage.GetId()+": ", stage.GetEvidence()...)
		}
	}
}

// Verdicts writes verdicts with their findings.
func (o Output) Verdicts(prefix string, verdicts ...*eventsv1.Verdict) {
	for _, said := range narrateVerdicts(prefix, verdicts) {
		fmt.Fprintln(o, o.paint(said.style, Line(said.text, lineWidth)))
	}
}

// Diff writes a patch for reading, in colour where that shows.
func (o Output) Diff(patch string) {
	for text := range strings.Lines(patch) {
		s := plain
		switch {
		case strings.HasPrefix(text, "+++"), strings.HasPrefix(text, "---"):
			s = bold
		case strings.HasPrefix(text, "+"):
			s = green
		case strings.HasPrefix(text, "-"):
			s = red
		case strings.HasPrefix(text, "@@"):
			s = cyan
		}
		fmt.Fprintln(o, o.paint(s, strings.TrimSuffix(text, "\n")))
	}
}

// Lessons writes the cases that a loop wrote or strengthened, and where they are.
func (o Output) Lessons(place string, cases []*eventsv1.SavedCase) {
	if len(cases) > 0 {
		fmt.Fprintf(o, "\n%s\n", o.paint(bold, "Lessons, in "+place+":"))
	}
	for _, saved := range cases {
		fmt.Fprintf(o, "  %s %s\n    %s\n", savedVerb(saved), Line(saved.GetFile(), lineWidth), o.paint(faint, Line(saved.GetTitle(), lineWidth)))
	}
}

// Next writes commands to type, each with what it does.
func (o Output) Next(commands [][2]string) {
	if len(commands) == 0 {
		return
	}
	fmt.Fprintf(o, "\n%s\n", o.paint(bold, "Next:"))
	var rows [][]string
	for _, command := range commands {
		rows = append(rows, []string{o.paint(cyan, command[0]), o.paint(faint, "# "+command[1])})
	}
	Table(o, "  ", rows)
}

func (o Output) stageRows(stages []*servicev1.StageState, busy string) [][]string {
	var rows [][]string
	for _, stage := range stages {
		mark, s := "·", faint
		switch stage.GetStatus() {
		case servicev1.StageStatus_STAGE_STATUS_IN_PROGRESS:
			mark, s = busy, cyan
		case servicev1.StageStatus_STAGE_STATUS_COMPLETED:
			mark, s = "✓", green
		case servicev1.StageStatus_STAGE_STATUS_FAILED:
			mark, s = "✗", red
		default:
		}
		var gates []string
		for _, verdict := range stage.GetEvidence() {
			switch {
			case warns(verdict):
				gates = append(gates, o.paint(yellow, verdict.GetGate()+" !"))
			case verdict.GetPassed():
				gates = append(gates, o.paint(green, verdict.GetGate()+" ✓"))
			default:
				gates = append(gates, o.paint(red, verdict.GetGate()+" ✗"))
			}
		}
		if stage.GetItems().GetTotal() > 0 {
			gates = append(gates, counted(stage.GetItems()))
		}
		if stage.GetAwaitsApproval() {
			mark, s, gates = "?", yellow, append(gates, o.paint(yellow, "waits for approval"))
		}
		if stage.GetApproval().GetOverride() {
			gates = append(gates, o.paint(yellow, "overridden by "+stage.GetApproval().GetBy()))
		}
		rows = append(rows, []string{
			o.paint(s, mark) + " " + stage.GetId(), o.paint(s, etapas.Word(stage.GetStatus())),
			o.paint(faint, Line(stage.GetRole(), 40)), strings.Join(gates, "  "),
		})
	}
	return rows
}
