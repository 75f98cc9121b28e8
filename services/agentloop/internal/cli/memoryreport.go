package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/casesync"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type syncedJSON struct {
	File   string          `json:"file"`
	Action casesync.Action `json:"action"`
	Cause  string          `json:"cause,omitempty"`
	Copy   string          `json:"copy,omitempty"`
}

// reportSync prints what a push or pull did, and fails if it had to leave a file out.
func (a *app) reportSync(outcomes []casesync.Outcome, dryRun bool) error {
	all, counts := []syncedJSON{}, map[casesync.Action]int{}
	var rows [][]string
	for _, outcome := range outcomes {
		if outcome.Copy != "" {
			outcome.Copy = a.fromProject(outcome.Copy)
		}
		counts[outcome.Action]++
		all = append(all, syncedJSON(outcome))
		rows = append(rows, []string{string(outcome.Action), shownName(outcome.File)})
	}
	if !a.json {
		progress.Table(a.out, "", rows)
	} else if err := a.printJSON(all); err != nil {
		return err
	}
	for _, synced := range all {
		if note := a.syncNote(synced); note != "" {
			a.display.Say(note)
		}
	}
	if n := counts[casesync.Behind]; n > 0 {
		a.display.Say(fmt.Sprintf("The server is ahead in %s: %s", progress.Count(n, "case"), a.memoryLine("pull")))
	}
	if n := counts[casesync.Ahead]; n > 0 {
		a.display.Say(fmt.Sprintf("The folder is ahead in %s: %s", progress.Count(n, "case"), a.memoryLine("push")))
	}
	if len(all) == 0 {
		a.display.Say("Nothing to do: in step with namespace " + a.remote.Namespace + ".")
	} else if dryRun {
		a.display.Say("This was a dry run: nothing has changed.")
	}
	if counts[casesync.Conflict]+counts[casesync.Skipped] > 0 {
		return &exitError{code: exitFailed}
	}
	return nil
}

func (a *app) syncNote(synced syncedJSON) string {
	name := shownName(synced.File)
	switch {
	case synced.Action == casesync.Skipped:
		return fmt.Sprintf("Skipped %s: %s", name, synced.Cause)
	case synced.Action == casesync.Conflict:
		note := fmt.Sprintf("Conflict in %s: %s.\n", name, synced.Cause)
		if synced.Copy != "" {
			note += "  the server's text, to merge from:  " + progress.Quote(synced.Copy) + "\n"
		}
		settle := " --force " + progress.Quote(synced.File)
		return note + "  to keep the folder's:              " + a.memoryLine("push"+settle) + "\n  to take the server's:              " + a.memoryLine("pull"+settle)
	case synced.Copy != "":
		return fmt.Sprintf("The folder's text of %s is kept in %s", name, progress.Quote(synced.Copy))
	}
	return ""
}

func (a *app) memoryLine(rest string) string {
	return "agentloop " + a.globals + "memory " + rest
}

// shownName quotes a name that could pass for more output.
func shownName(file string) string {
	if file == "" || strings.ContainsAny(file, "\n\t") || progress.Clean(file) != file {
		return strconv.Quote(file)
	}
	return file
}
