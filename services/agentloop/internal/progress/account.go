package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/account"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	waitsShown = 5
	partsShown = 3
)

// Account writes the answers first, and then the timeline that they come from.
func (o Output) Account(view *servicev1.Loop, a account.Account) {
	o.Headline(view)
	if goal := Line(view.GetGoal(), 100); goal != "" {
		fmt.Fprintf(o, "Goal: %s\n", goal)
	}
	fmt.Fprintln(o)
	var rows [][]string
	section := func(title string, s style, lines []string) {
		for _, text := range lines {
			rows, title = append(rows, []string{o.paint(bold, title), o.paint(s, Line(text, lineWidth))}), ""
		}
	}
	section("Now", yellow, waitLines(a.Waiting))
	section("Time", plain, timeLines(a))
	section("Money", plain, moneyLines(a))
	section("Refused", red, refusalLines(a))
	section("Trace", faint, []string{a.TraceID})
	Table(o, "", rows)
	for _, cycle := range a.Cycles {
		o.timeline(cycle, a.Start)
	}
}

func waitLines(waits []account.Wait) (lines []string) {
	for _, wait := range waits[:min(len(waits), waitsShown)] {
		if lines = append(lines, wait.Text); wait.Count > 1 {
			lines[len(lines)-1] += fmt.Sprintf(" (and %d more like it)", wait.Count-1)
		}
	}
	if more := len(waits) - waitsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func timeLines(a account.Account) []string {
	var longest []string
	for _, part := range a.Parts[:min(len(a.Parts), partsShown)] {
		if part.Seconds >= a.Seconds/20 {
			longest = append(longest, part.Name+" "+length(part.Seconds))
		}
	}
	lines := []string{length(a.Seconds) + ": " + uses(a.Share, true)}
	if len(longest) > 0 {
		lines = append(lines, "longest: "+strings.Join(longest, ", "))
	}
	return lines
}

func moneyLines(a account.Account) (lines []string) {
	// Cost ranks the parts only if all of it is known.
	weigh := func(u account.Usage) float64 { return float64(u.Tokens()) }
	if a.Usage.UnpricedTokens == 0 && a.Usage.KnownCostUSD > 0 {
		weigh = func(u account.Usage) float64 { return u.KnownCostUSD }
	}
	parts := slices.SortedStableFunc(slices.Values(a.Parts), func(a, b account.Part) int { return cmp.Compare(weigh(b.Usage), weigh(a.Usage)) })
	for _, part := range parts[:min(len(parts), partsShown)] {
		if weigh(part.Usage) > 0 {
			lines = append(lines, fmt.Sprintf("%s on %s: %s in %s", percent(weigh(part.Usage), weigh(a.Usage)), part.Name, spent(part.Usage), Count(part.Attempts, "attempt")))
		}
	}
	if weigh(a.Wasted) > 0 {
		lines = append(lines, fmt.Sprintf("%s of it all bought work that was refused or cut short", percent(weigh(a.Wasted), weigh(a.Usage))))
	}
	return lines
}

// refusalLines names each gate that failed, and in which cycles.
func refusalLines(a account.Account) (lines []string) {
	var gates []string
	cycles := map[string][]string{}
	for _, cycle := range a.Cycles {
		for _, step := range cycle.Steps {
			for _, verdict := range step.Verdicts {
				if gate := step.Name + " " + refusedBy(verdict.Gate); !verdict.Passed {
					if cycles[gate] == nil {
						gates = append(gates, gate)
					}
					cycles[gate] = slices.Compact(append(cycles[gate], fmt.Sprint(cycle.Cycle)))
				}
			}
		}
	}
	for _, gate := range gates[:min(len(gates), waitsShown)] {
		when := map[bool]string{false: "cycle", true: "cycles"}[len(cycles[gate]) > 1]
		lines = append(lines, fmt.Sprintf("%s, in %s %s", gate, when, strings.Join(cycles[gate], ", ")))
	}
	return lines
}

func refusedBy(gate string) string {
	switch gate {
	case "agent":
		return "as its agent failed"
	case loop.FanVerdict:
		return "as its items failed"
	default:
		return "by its " + gate + " gate"
	}
}

// uses lists what took a twentieth of the time or more, the most first.
func uses(share account.Share, withPercent bool) string {
	type use struct {
		name    string
		seconds float64
	}
	t := share.Time
	all := []use{
		{"agents", t.Agents},
		{"gate commands", t.Gates},
		{"engine", t.Engine},
		{"provider's cool-down", t.Provider},
		{"back-off", t.BackOff},
		{"queue", t.Queue},
		{"waiting for a person", t.Person},
		{"interrupted", t.Interrupted},
	}
	slices.SortStableFunc(all, func(a, b use) int { return cmp.Compare(b.seconds, a.seconds) })
	var texts []string
	for _, u := range all {
		switch {
		case u.seconds == 0 || u.seconds < share.Seconds/20 && (!withPercent || u.seconds < 1):
		case withPercent:
			texts = append(texts, fmt.Sprintf("%s %s (%s)", u.name, length(u.seconds), percent(u.seconds, share.Seconds)))
		default:
			texts = append(texts, u.name+" "+length(u.seconds))
		}
	}
	return strings.Join(texts, ", ")
}

func percent(part, whole float64) string { return fmt.Sprintf("%.0f%%", 100*part/whole) }

func spent(usage account.Usage) string {
	text := humanize.Comma(usage.Tokens()) + " tokens"
	if usage.KnownCostUSD == 0 {
		return text
	}
	if usage.UnpricedTokens > 0 {
		return text + ", over " + Dollars(usage.KnownCostUSD)
	}
	return text + ", " + Dollars(usage.KnownCostUSD)
}

// length writes seconds as 42ms, 3.1s, 4m05s or 2h07m.
func length(seconds float64) string {
	switch d := time.Duration(seconds * float64(time.Second)); {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Truncate(time.Second/10).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	default:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
}
