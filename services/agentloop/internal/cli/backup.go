package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/backup"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

func (a *app) backupCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the loops, artifacts, cases and outcomes to one file",
		Args:  arguments(1, 1),
		RunE:  func(command *cobra.Command, args []string) error { return a.backUp(command.Context(), args[0], force) },
	}
	command.Flags().BoolVar(&force, "force", false, "replace FILE, once the new backup is whole")
	return command
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Add a backup to this folder, or to a namespace at a server",
		Args:  arguments(1, 1),
		RunE:  func(command *cobra.Command, args []string) error { return a.restore(command.Context(), args[0]) },
	}
}

func (a *app) namespace() backup.Namespace {
	n := backup.Namespace{Name: a.remote.Namespace, History: servicev1.NewBackupServiceClient(a.engine.Conn), Blobs: a.engine.Blobs}
	if n.Cases = backup.Folder(filepath.Join(a.dir, embedded.MemoryDir)); a.onServer() {
		n.Cases = backup.Server{Client: a.cases()}
	}
	return n
}

func (a *app) backUp(ctx context.Context, path string, force bool) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is no plain file; name a new one, such as agentloop-backup.zip", path)
	} else if err == nil && !force {
		return fmt.Errorf("%s is there already; name a new file, or add --force", path)
	}
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	var manifest backup.Manifest
	var spared string
	// It holds private inputs, so it is for its owner alone.
	err := backup.Create(path, 0o600, func(file *os.File) (err error) {
		out := bufio.NewWriter(file)
		if manifest, err = a.namespace().Write(ctx, out); err != nil {
			return err
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if spared, err = backup.Spare(path, manifest); err == nil && spared != "" {
			a.display.Warn(fmt.Sprintf("the earlier %s may hold what this backup lacks, so it is kept as %s", path, spared))
		}
		return err
	})
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return fmt.Errorf("%s is not written: %s %s: %w; name a place that you can write to and that has room", path, failure.Op, filepath.Dir(failure.Path), failure.Err)
	} else if err != nil {
		return err
	}
	if !a.json {
		fmt.Fprintf(a.out, "Wrote %s, %s and %s to %s.\n",
			progress.Count(manifest.Loops, "loop"), progress.Count(manifest.Artifacts, "artifact"), progress.Count(manifest.Cases, "case"), path)
	}
	if !a.onServer() && a.amongProjectFiles(path) {
		a.display.Warn(path + " holds private inputs, and agents get a copy of this folder's files; move it out, or have git ignore it")
	}
	if err := a.concludeWithout(manifest, "the backup lacks ", manifest.Missing); err != nil || spared == "" {
		return err
	}
	return &exitError{code: exitFailed}
}

func (a *app) amongProjectFiles(path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.dir, path)
	}
	path, _ = filepath.EvalSymlinks(path) // it was just written
	inside, err := filepath.Rel(a.dir, path)
	return err == nil && filepath.IsLocal(inside)
}

func (a *app) restore(ctx context.Context, path string) error {
	archive, err := backup.Open(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := a.connectToWrite(ctx); err != nil {
		return err
	}
	for _, missing := range archive.Missing {
		a.display.Warn(progress.Line("the backup lacks "+missing, 400))
	}
	report, err := a.namespace().Restore(ctx, archive, person())
	if err != nil {
		return fmt.Errorf("%w; what was restored stays, so mend that and run this again for the rest", err)
	}
	if !a.json {
		fmt.Fprintf(a.out, "Added %s and %s; %d were here already.\n", progress.Count(report.Loops, "loop"), progress.Count(report.Cases, "case"), report.Known)
		var next [][2]string
		if report.Running > 0 && !a.onServer() {
			next = append(next, [2]string{"agentloop " + a.globals + "resume --status running", "finish the " + progress.Count(report.Running, "interrupted loop")})
		}
		if report.Escalated > 0 {
			next = append(next, [2]string{"agentloop " + a.globals + "list --status escalated", "see what waits for a person"})
		}
		a.out.Next(next)
	}
	return a.concludeWithout(report, "left out ", report.Refused)
}

// concludeWithout fails a command that did the rest of its work.
func (a *app) concludeWithout(report any, preface string, omissions []string) error {
	for _, omission := range omissions {
		a.display.Warn(progress.Line(preface+omission, 600))
	}
	if a.json {
		if err := a.printJSON(report); err != nil {
			return err
		}
	}
	if len(omissions) > 0 {
		return &exitError{code: exitFailed}
	}
	return nil
}
