package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

const causesShown = 10

// printCauses shows groups of escalated loops, each with the command that acts on it. Flags narrow that command.
func (a *app) printCauses(groups []escalation.Group, flags string) {
	if len(groups) == 0 {
		return
	}
	fmt.Fprintln(a.out, "\nEscalated, by cause (`cancel` takes the same flags):")
	for _, group := range groups[:min(len(groups), causesShown)] {
		fmt.Fprintf(a.out, "\n  %s, such as %s\n    %s\n    %s\n", progress.Count(group.Count, "loop"), progress.Line(group.Example, 200),
			progress.Line(group.Detail, 300), progress.Clean(a.commandFor(group.Cause, flags)))
	}
	rest := map[string]int{}
	for _, group := range groups[min(len(groups), causesShown):] {
		reason, _, _ := strings.Cut(group.Cause, ":")
		rest[reason] += group.Count
	}
	for _, reason := range slices.Sorted(maps.Keys(rest)) {
		fmt.Fprintf(a.out, "\n  %s with rarer causes, among those of\n    agentloop %slist --cause %s%s\n", progress.Count(rest[reason], "loop"), a.globals, reason, flags)
	}
}

func (a *app) commandFor(name, flags string) string {
	verb := "resume"
	switch reason, _, _ := strings.Cut(name, ":"); reason {
	case "approval":
		// A verdict is bound to the bytes shown, so it is given loop by loop.
		verb = "list"
	case "budget":
		flags += " --budget KEY=VALUE"
	}
	return fmt.Sprintf("agentloop %s%s --cause %s%s", a.globals, verb, name, flags)
}
