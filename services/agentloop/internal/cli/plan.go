package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

// pipelineToRun is loadPipeline, but for auto. Planning stands there as a stage
// in the project, so that it gets the checks and the environment that one would.
func (a *app) pipelineToRun(ctx context.Context, name string) (pipelineFile, error) {
	if name != pipeline.Auto {
		return a.loadPipeline(ctx, name)
	}
	if err := a.project(); err != nil {
		return pipelineFile{}, err
	}
	file := pipelineFile{name: name, builtin: true, planner: cmp.Or(a.settings.Planner, pipeline.DefaultAgent)}
	stage := fmt.Appendf(nil, "{workspace: project, stages: [{id: plan, role: Planner, agent: %q, gates: [file: {path: plan}]}]}", file.planner)
	var err error
	file.Pipeline, err = pipeline.Parse(name, stage, pipeline.Limits{})
	return file, err
}

func (a *app) planCommand() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "plan [ID]",
		Short: "Print the pipeline that `run auto` picked or drafted",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			view, err := a.find(command.Context(), args)
			switch source := view.GetDraft(); {
			case err != nil:
				return err
			case source == "" && view.GetPipeline() == pipeline.Auto:
				return fmt.Errorf("loop %s has no plan yet; `%s` says why", view.GetId(), a.command("status", view.GetId()))
			case source == "":
				return fmt.Errorf("loop %s was given its pipeline, %s; only `run auto` drafts one", view.GetId(), view.GetPipeline())
			case out != "":
				return savePlan(out, source)
			case a.json:
				return a.printJSON(map[string]string{"name": view.GetPipeline(), "source": source})
			case a.out.Terminal:
				_, err = io.WriteString(a.out, progress.Clean(source))
			default:
				_, err = io.WriteString(a.out, source)
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "save it as this new `file`")
	return command
}

func savePlan(path, source string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("--out %s: the file exists; name a new one", path)
	} else if err != nil {
		return fmt.Errorf("--out %s: %w; name a file in a folder that you can write to", path, errors.Unwrap(err))
	}
	_, err = file.WriteString(source)
	return errors.Join(err, file.Close())
}
