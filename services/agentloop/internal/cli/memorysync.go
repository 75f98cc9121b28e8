package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/casesync"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type syncFunc = func(context.Context, casesync.Config) ([]casesync.Outcome, error)

func (a *app) pushCommand() *cobra.Command {
	return a.syncCommand("push", casesync.Push, "Send the folder's new, changed and deleted cases to the server", "folder's")
}

func (a *app) pullCommand() *cobra.Command {
	return a.syncCommand("pull", casesync.Pull, "Bring the server's new, changed and deleted cases into the folder", "server's")
}

func (a *app) syncCommand(verb string, sync syncFunc, short, winner string) *cobra.Command {
	var config casesync.Config
	command := &cobra.Command{
		Use:   verb + " [FILE...]",
		Short: short,
		Long: short + `.

A case that changed on both sides is a conflict: it is named and left as it is,
the others go through, and the exit status is 1.`,
		RunE: func(command *cobra.Command, files []string) error {
			if err := a.needServer("`memory " + verb + "` keeps " + embedded.MemoryDir + "/ in step with a namespace"); err != nil {
				return err
			}
			if config.Force && len(files) == 0 {
				return fmt.Errorf("--force needs the files whose conflict it settles; `agentloop %smemory %s --dry-run` names them", a.globals, verb)
			}
			return a.syncMemory(command.Context(), sync, config, files)
		},
	}
	command.Flags().BoolVar(&config.Force, "force", false, "let the "+winner+" version of each FILE replace the other")
	command.Flags().BoolVar(&config.DryRun, "dry-run", false, "say what would happen, and change nothing")
	return command
}

func (a *app) syncMemory(ctx context.Context, sync syncFunc, config casesync.Config, files []string) error {
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	if !config.DryRun {
		if err := a.store.Create(); err != nil {
			return err
		}
	}
	config.Cases, config.Server, config.Namespace = a.cases(), a.remote.Address(), a.remote.Namespace
	config.ProjectDir, config.MemoryDir, config.StateDir, config.Warn = a.dir, embedded.MemoryDir, a.store.Path("sync"), a.display.Warn
	for _, file := range files {
		// A shell completes the path from the project, and `memory list` shows it from the memory folder.
		config.Files = append(config.Files, strings.TrimPrefix(a.fromProject(file), embedded.MemoryDir+"/"))
	}
	outcomes, err := sync(ctx, config)
	if err != nil && len(outcomes) == 0 {
		return err
	}
	return cmp.Or(err, a.reportSync(outcomes, config.DryRun))
}

func (a *app) fromProject(path string) string {
	return strings.TrimPrefix(filepath.Clean(path), a.dir+"/")
}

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
