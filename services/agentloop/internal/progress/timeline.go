package progress

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

const (
	nameWidth   = 30
	outputShown = 3
)

func (o Output) timeline(cycle account.Cycle, start time.Time) {
	title := fmt.Sprintf("Cycle %d, from %s: %s", cycle.Cycle, cycle.Start.Local().Format(time.DateTime), length(cycle.Seconds))
	if cycle.Usage != (account.Usage{}) {
		title += ", " + spent(cycle.Usage)
	}
	fmt.Fprintf(o, "\n%s\n", o.paint(bold, title))
	width := 0
	for _, step := range cycle.Steps {
		width = max(width, ansi.StringWidth(Line(step.Name, nameWidth)))
	}
	for _, step := range cycle.Steps {
		mark, s := markOf(step)
		name := Line(step.Name, nameWidth)
		head := fmt.Sprintf("  %s  %s %7s", o.paint(faint, fmt.Sprintf("%8s", "+"+length(step.Start.Sub(start).Seconds()))),
			o.paint(s, mark+" "+name+strings.Repeat(" ", width-ansi.StringWidth(name))), length(step.Seconds))
		lines := notes(step)
		if len(lines) == 0 {
			fmt.Fprintln(o, head)
		}
		for _, note := range lines {
			fmt.Fprintf(o, "%s  %s\n", head, o.paint(note.style, Line(note.text, lineWidth)))
			head = strings.Repeat(" ", ansi.StringWidth(head))
		}
	}
}

func markOf(step account.Step) (string, style) {
	switch step.Outcome {
	case string(story.Passed):
		return "✓", green
	case string(story.Failed):
		return "✗", red
	case string(story.Stopped):
		return "■", yellow
	case account.Running:
		return "…", cyan
	default:
		return "·", plain
	}
}

func notes(step account.Step) (lines []line) {
	say := func(s style, format string, args ...any) {
		lines = append(lines, line{style: s, text: fmt.Sprintf(format, args...)})
	}
	if step.Kind == account.Pause {
		if step.Detail != "" {
			say(yellow, "%s", step.Detail)
		}
		if step.By != "" {
			say(plain, "answered by %s", step.By)
		}
		return lines
	}
	var summary []string
	if step.Outcome == string(story.Stopped) {
		summary = append(summary, "stopped")
	}
	if text := uses(step.Share, false); text != "" && (step.Kind == account.Stage || step.Seconds >= 1) {
		summary = append(summary, text)
	}
	if step.Usage != (account.Usage{}) {
		summary = append(summary, spent(step.Usage))
	}
	if len(summary) > 0 {
		say(plain, "%s", strings.Join(summary, "; "))
	}
	if items := step.Items; items != nil {
		say(plain, "%s; in this cycle %d passed, %d failed and %d are unfinished", Count(int(items.Total), "item"), items.Passed, items.Failed, items.Running)
		say(plain, "median %s, slowest %s (index %d)", length(items.MedianSeconds), length(items.SlowestSeconds), items.SlowestIndex)
	}
	for _, file := range step.Consulted {
		if step.Kind == account.Stage {
			say(faint, "given %s", file)
		} else if step.Name == story.Word(eventsv1.Phase_PHASE_LEARN) {
			say(faint, "read %s", file)
		}
	}
	for _, fault := range step.Faults {
		say(yellow, "held up %s: %s", Count(fault.Count, "time"), fault.Cause)
	}
	var passed []string
	for _, verdict := range step.Judged {
		if verdict.GetPassed() && !warns(verdict) {
			passed = append(passed, verdict.GetGate())
		}
	}
	if len(passed) > 0 {
		say(green, "passed %s", strings.Join(passed, ", "))
	}
	for _, verdict := range slices.DeleteFunc(slices.Clone(step.Judged), func(verdict *eventsv1.Verdict) bool { return verdict.GetPassed() && !warns(verdict) }) {
		lines = append(lines, narrateVerdicts("", []*eventsv1.Verdict{verdict})...)
		for _, text := range endOfOutput(verdict) {
			say(faint, "| %s", text)
		}
	}
	for _, saved := range step.Saved {
		say(faint, "%s %s", savedVerb(saved), saved.GetFile())
	}
	return lines
}

// endOfOutput returns the last lines of a gate's command, where a failure is usually summed up.
func endOfOutput(verdict *eventsv1.Verdict) []string {
	output := verdict.GetDetails().GetFields()["output"].GetStringValue()
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(text string) bool { return strings.TrimSpace(text) == "" })
	return lines[max(0, len(lines)-outputShown):]
}
