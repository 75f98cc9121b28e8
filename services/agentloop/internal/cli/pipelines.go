package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

type pipelineFile struct {
	*pipeline.Pipeline
	name    string
	source  []byte
	builtin bool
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
	for _, stage := range spec.GetStages() {
		described.Stages = append(described.Stages, stage.GetId())
	}
	return described
}

// loadPipeline reads a built-in pipeline, or else a file.
func (a *app) loadPipeline(name string) (file pipelineFile, err error) {
	if err := a.project(); err != nil {
		return file, err
	}
	if name == pipeline.Auto {
		return file, errors.New("auto is no file: `agentloop run auto GOAL` drafts a pipeline, and `agentloop plan` prints it")
	}
	limits := pipeline.Limits{FileBytes: a.settings.Limits.Pipeline, Stages: a.settings.Limits.Stages, Items: a.settings.Limits.Items}
	file.name = rpc.Text(name)
	if file.source, file.builtin = builtin.Source(name); !file.builtin {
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
	return &cobra.Command{
		Use:               "validate PIPELINE",
		Short:             "Check a pipeline, naming the line and cause of each problem",
		Args:              arguments(1, 1),
		ValidArgsFunction: completePipeline,
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := a.loadPipeline(args[0])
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
}

func (a *app) pipelinesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "pipelines [NAME]",
		Short:     "List the built-in pipelines, or print one to copy and edit",
		Args:      arguments(0, 1),
		ValidArgs: builtin.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listPipelines()
			}
			if _, known := builtin.Source(args[0]); !known && args[0] != pipeline.Auto {
				return fmt.Errorf("there is no built-in pipeline %q; there is: %s", args[0], strings.Join(builtin.Names(), ", "))
			}
			file, err := a.loadPipeline(args[0])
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

func (a *app) listPipelines() error {
	var all []pipelineJSON
	var rows [][]string
	for _, name := range builtin.Names() {
		file, err := a.loadPipeline(name)
		if err != nil {
			return err
		}
		all, rows = append(all, file.describe()), append(rows, []string{name, file.Spec().GetDescription()})
	}
	if a.json {
		return a.printJSON(all)
	}
	progress.Table(a.out, "", rows)
	return nil
}
