package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func bindStage(command *cobra.Command, stage *string) {
	command.Flags().StringVar(stage, "stage", "", "the work of the stage with this `name` instead, or of an item as NAME[INDEX], even if it waits or was refused")
}

func (a *app) files(ctx context.Context, args []string, stage string) (*servicev1.GetFilesResponse, error) {
	view, err := a.find(ctx, args)
	if err != nil {
		return nil, err
	}
	request := &servicev1.GetFilesRequest{Id: view.GetId(), Stage: strings.ToValidUTF8(stage, "?")}
	if id, rest, found := strings.Cut(request.GetStage(), "["); found {
		if index, err := strconv.ParseInt(strings.TrimSuffix(rest, "]"), 10, 32); err == nil {
			request.Stage, request.Index = id, new(int32(index))
		}
	}
	return a.allFiles(ctx, request)
}

// allFiles joins the pages of a list of files.
func (a *app) allFiles(ctx context.Context, request *servicev1.GetFilesRequest) (*servicev1.GetFilesResponse, error) {
	all := &servicev1.GetFilesResponse{}
	for page, err := range rpc.Pages(ctx, a.engine.Gateway.GetFiles, request, &request.PageToken) {
		if err != nil {
			return nil, err
		}
		all.Files, all.Notes = append(all.Files, page.GetFiles()...), append(all.Notes, page.GetNotes()...)
	}
	return all, nil
}

func (a *app) diffCommand() *cobra.Command {
	var stage string
	command := &cobra.Command{
		Use:   "diff [ID]",
		Short: "Print a loop's verified change as a patch",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			change, err := a.files(command.Context(), args, stage)
			if err != nil {
				return err
			}
			files := change.GetFiles()
			if stage != "" {
				files = append(files, change.GetNotes()...)
			}
			return a.printDiff(command.Context(), files)
		},
	}
	bindStage(command, &stage)
	return command
}

func (a *app) printDiff(ctx context.Context, files []*eventsv1.FileChange) error {
	if !a.json && !a.out.Terminal {
		return patch.Write(ctx, a.out, a.engine.Blobs, files)
	}
	var text strings.Builder
	if err := patch.Write(ctx, &text, a.engine.Blobs, files); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]string{"diff": text.String()})
	}
	a.out.Diff(text.String())
	return nil
}

func (a *app) artifactsCommand() *cobra.Command {
	var stage, out string
	command := &cobra.Command{
		Use:   "artifacts [ID]",
		Short: "List a loop's files and notes, or copy them out",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			change, err := a.files(command.Context(), args, stage)
			if err != nil {
				return err
			}
			files := slices.DeleteFunc(slices.Concat(change.GetFiles(), change.GetNotes()), func(file *eventsv1.FileChange) bool { return file.GetAfter() == nil })
			if out != "" {
				if err := a.export(command.Context(), out, files); err != nil {
					return fmt.Errorf("--out %s: %w", out, err)
				}
			}
			var paths []string
			for _, file := range files {
				paths = append(paths, file.GetPath())
			}
			return a.printPaths(paths)
		},
	}
	bindStage(command, &stage)
	command.Flags().StringVar(&out, "out", "", "copy them into this `folder`, at their workspace paths")
	return command
}

func (a *app) applyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "apply [ID]",
		Short: "Put a loop's verified change in the working tree",
		Long:  "Put a loop's verified change in the working tree. If you have edited one of its files since, nothing is written.",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			view, err := a.find(command.Context(), args)
			if err != nil {
				return err
			}
			written, err := a.apply(command.Context(), view)
			if err != nil {
				return err
			}
			if len(written) == 0 {
				a.display.Say("The working tree already has this change.")
			}
			return a.printPaths(written)
		},
	}
}

func (a *app) apply(ctx context.Context, view *servicev1.Loop) ([]string, error) {
	change, err := a.allFiles(ctx, &servicev1.GetFilesRequest{Id: view.GetId()})
	if err != nil {
		return nil, err
	}
	// An interrupt must not leave half a change.
	written, err := workspace.Apply(context.WithoutCancel(ctx), a.engine.Blobs, a.dir, change.GetFiles())
	if _, outdated := errors.AsType[*workspace.Outdated](err); outdated {
		err = &exitError{exitFailed, fmt.Errorf("%w\nTo merge by hand: %s --out DIR", err, a.command("artifacts", view.GetId()))}
	}
	return written, err
}

func (a *app) printPaths(paths []string) error {
	if a.json {
		return a.printJSON(etapas.List(paths))
	}
	for _, path := range paths {
		fmt.Fprintln(a.out, progress.Clean(path))
	}
	return nil
}

// export replaces what an earlier export left, but leaves the project's own files to apply.
func (a *app) export(ctx context.Context, out string, files []*eventsv1.FileChange) error {
	project, projectErr := os.Stat(a.dir)
	if target, err := os.Stat(out); err == nil && projectErr == nil && os.SameFile(project, target) {
		for _, file := range files {
			if content, err := os.ReadFile(file.GetPath()); err == nil && blob.Hash(content) != file.GetAfter().GetBlob().GetSha256() {
				return fmt.Errorf("it would overwrite your %s; name another folder, or use `agentloop apply`", file.GetPath())
			}
		}
	}
	return workspace.Export(ctx, a.engine.Blobs, out, files)
}
