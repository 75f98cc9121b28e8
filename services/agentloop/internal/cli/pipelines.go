package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

type pipelineFile struct {
	*pipeline.Pipeline
	name    string
	source  []byte
	builtin bool
	// shared is set for a pipeline of the server's.
	shared *servicev1.SharedPipeline
	// planner is the agent that is to draft the stages, if any.
	planner string
}

type pipelineJSON struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Domain      string   `json:"domain"`
	Stages      []string `json:"stages"`
	Source      string   `json:"source,omitempty"`
}

func (f pipelineFile) describe() pipelineJSON {
	spec := f.Spec()
	described := pipelineJSON{Name: spec.GetName(), Description: spec.GetDescription(), Domain: spec.GetDomain()}
	if f.shared != nil {
		described.Name = f.name
	}
	for _, stage := range spec.GetStages() {
		described.Stages = append(described.Stages, stage.GetId())
	}
	return described
}

// loadPipeline reads a built-in pipeline, a file, or one that the server shares.
func (a *app) loadPipeline(ctx context.Context, name string) (file pipelineFile, err error) {
	if err := a.project(); err != nil {
		return file, err
	}
	if name == pipeline.Auto {
		return file, errors.New("auto is no file: `agentloop run auto GOAL` drafts a pipeline, and `agentloop plan` prints it")
	}
	limits := pipeline.Limits{FileBytes: a.settings.Limits.Pipeline, Stages: a.settings.Limits.Stages, Items: a.settings.Limits.Items}
	file.name = rpc.Text(name)
	if isShared(name) {
		found, err := a.sharedPipelines(ctx, name)
		if err != nil {
			return file, err
		}
		file.shared, file.source = found[0], found[0].GetSource()
	} else if file.source, file.builtin = builtin.Source(name); !file.builtin {
		// One byte over the limit is enough for Parse to refuse it.
		if file.source, err = readHead(name, limits.FileBytes+1); err != nil {
			return file, fmt.Errorf("%s: %w; give a pipeline file, or a built-in one: %s", name, errors.Unwrap(err), strings.Join(builtin.Names(), ", "))
		}
	}
	if file.Pipeline, err = pipeline.Parse(file.name, file.source, limits); err != nil {
		return file, err
	}
	for _, warning := range file.Warnings() {
		a.display.Warn(file.name + ": " + warning)
	}
	return file, nil
}

func readHead(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func completePipeline(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return builtin.Names(), cobra.ShellCompDirectiveDefault
}

func (a *app) validateCommand() *cobra.Command {
	var isConfig bool
	command := &cobra.Command{
		Use:               "validate PIPELINE",
		Short:             "Check a pipeline or a server's config, naming the line and cause of each problem",
		Example:           "  agentloop validate release-notes.yaml\n  agentloop validate --config namespaces.yaml",
		Args:              arguments(1, 1),
		ValidArgsFunction: completePipeline,
		RunE: func(command *cobra.Command, args []string) error {
			if isConfig {
				return a.validateConfig(args[0])
			}
			file, err := a.loadPipeline(command.Context(), args[0])
			if err != nil {
				return err
			}
			if err := file.CheckAgents(a.settings.Agents); err != nil {
				return err
			}
			if a.json {
				return a.printJSON(file.describe())
			}
			fmt.Fprintf(a.out, "%s is valid: %s.\n", progress.Clean(file.name), progress.Count(len(file.Spec().GetStages()), "stage"))
			return nil
		},
	}
	command.Flags().BoolVar(&isConfig, "config", false, "the file is one for serve --config; its tokens and secrets need not be here")
	return command
}

func (a *app) validateConfig(path string) error {
	namespaces, err := tenancy.Check(path)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string][]string{"namespaces": namespaces})
	}
	fmt.Fprintf(a.out, "%s is valid: %s.\n", progress.Clean(path), progress.Count(len(namespaces), "namespace"))
	return nil
}

func (a *app) pipelinesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "pipelines [NAME]",
		Short:     "List the built-in and shared pipelines, or print one to copy and edit",
		Args:      arguments(0, 1),
		ValidArgs: builtin.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listPipelines(command.Context())
			}
			if _, known := builtin.Source(args[0]); !known && args[0] != pipeline.Auto && !isShared(args[0]) {
				return fmt.Errorf("there is no built-in pipeline %q; there is: %s", args[0], strings.Join(builtin.Names(), ", "))
			}
			file, err := a.loadPipeline(command.Context(), args[0])
			if err != nil {
				return err
			}
			if !a.json {
				_, err = a.out.Write(file.source)
				return err
			}
			described := file.describe()
			described.Source = string(file.source)
			return a.printJSON(described)
		},
	}
}

func (a *app) listPipelines(ctx context.Context) error {
	var all []pipelineJSON
	var rows [][]string
	for _, name := range builtin.Names() {
		file, err := a.loadPipeline(ctx, name)
		if err != nil {
			return err
		}
		all, rows = append(all, file.describe()), append(rows, []string{name, file.Spec().GetDescription()})
	}
	if a.onServer() {
		shared, err := a.sharedPipelines(ctx, "")
		if err != nil {
			return err
		}
		for _, each := range shared {
			all = append(all, pipelineJSON{Name: each.GetName(), Description: each.GetDescription(), Domain: each.GetDomain(), Stages: each.GetStages()})
			rows = append(rows, []string{each.GetName(), progress.Line(each.GetDescription(), 200)})
		}
	}
	if a.json {
		return a.printJSON(all)
	}
	progress.Table(a.out, "", rows)
	return nil
}

// isShared lets a file of that name win.
func isShared(name string) bool {
	_, err := os.Lstat(name)
	return tenancy.IsSharedName(name) && err != nil
}

// sharedPipelines returns all that the server shares with the namespace, or one by name and with its source.
func (a *app) sharedPipelines(ctx context.Context, name string) ([]*servicev1.SharedPipeline, error) {
	if err := a.needServer("there is no file " + name + ", and a shared pipeline would be"); err != nil {
		return nil, err
	}
	operations, err := a.operations(ctx)
	if err != nil {
		return nil, err
	}
	response, err := operations.ListPipelines(ctx, &servicev1.ListPipelinesRequest{Name: name})
	return response.GetPipelines(), err
}
