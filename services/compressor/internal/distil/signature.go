package distil

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// The end of a command's output counts even if it does not look like a complaint.
const keyLines = 5

var complaint = regexp.MustCompile(`(?i)\b(fail|error|fatal|panic|exception|must|missing|invalid|cannot|not ok)|\w\.[a-z]{1,4}:|エラー|失敗`)

// signature is equal for failures that have the same reasons, in any order,
// whatever the goal and however the attempt was worded.
func (d distiller) signature(failure *loop.Failure, output string) string {
	given := []string{d.state.Request.GetGoal()}
	for _, input := range d.state.Request.GetInputs() {
		given = append(given, input.GetText())
	}
	if unit := d.state.Unit(failure.Stage, failure.Item); unit != nil && unit.Item > 0 {
		if item, err := strconv.Unquote(unit.Value); err == nil {
			given = append(given, item)
		}
	}
	return reasons(situation.Refusals(failure), output, given, d.mask)
}

// reasons spells refusals so that two sightings of one failure come out the same.
// given holds the values that this run was given, and another would have others.
func reasons(refusals []*eventsv1.Verdict, output string, given []string, mask func(string) string) string {
	general := generaliser(given)
	var lines []string
	for _, refusal := range refusals {
		for _, finding := range refusal.GetFindings() {
			text := mask(situation.Finding(&eventsv1.Finding{Message: finding.GetMessage(), Path: finding.GetPath()}))
			switch refusal.GetGate() {
			case "test_report", "red", "red_green":
				// A test's name may be any text, and all of it counts.
				text = withoutIDs(text)
			case "readability":
				// Its other findings quote the worst sentences.
				if strings.HasPrefix(text, `"`) {
					continue
				}
				fallthrough
			default:
				text = steady(general(text))
			}
			lines = append(lines, refusal.GetGate()+": "+text)
		}
	}
	// An exit status alone is no reason, so the output counts too.
	printed := strings.Split(ansi.Strip(output), "\n")
	for i, line := range printed {
		switch gate, left := refusals[0].GetGate(), len(printed)-i; {
		case gate == "command" && (left <= keyLines || complaint.MatchString(line)),
			gate == loop.AgentVerdict && left == 1 && !strings.HasPrefix(line, "(tokens: "):
			lines = append(lines, steady(general(line)))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

// generaliser blanks given values. A single word may be in any message by chance, so it must be quoted.
func generaliser(given []string) func(string) string {
	slices.SortFunc(given, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, value := range given {
		if value = strings.TrimSpace(value); len(value) >= 12 && strings.ContainsFunc(value, func(r rune) bool { return r == ' ' || r > unicode.MaxASCII }) {
			pairs = append(pairs, value, blank)
		} else if value != "" {
			for _, quote := range []string{"`", `"`, "'"} {
				pairs = append(pairs, quote+value+quote, quote+blank+quote)
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace
}
