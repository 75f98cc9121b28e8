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
