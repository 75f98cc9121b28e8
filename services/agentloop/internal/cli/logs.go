package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/tasklog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// logJSON is a piece of one task's output. A task that runs for long has several.
type logJSON struct {
	Seq   uint64 `json:"seq"`
	Cycle int32  `json:"cycle"`
	Stage string `json:"stage"`
	Index *int32 `json:"index,omitempty"`
	// Source is "agent", a gate's kind, or the name of a question such as "draft-plan".
	Source  string `json:"source"`
	Command string `json:"command,omitempty"`
	Text    string `json:"text"`
}

func (a *app) logsCommand() *cobra.Command {
	var stage string
	var follow bool
	command := &cobra.Command{
		Use:   "logs [ID]",
		Short: "Print what a loop's agents and gates have printed",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.logs(command.Context(), args, stage, follow)
		},
	}
	command.Flags().StringVar(&stage, "stage", "", "only the stage with this `name`, or one item of it as NAME[INDEX]")
	bindFollow(command, &follow)
	return command
}

func (a *app) logs(ctx context.Context, args []string, stage string, follow bool) error {
	view, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	id, _, _ := strings.Cut(stage, "[")
	if stage != "" && !slices.ContainsFunc(view.GetStages(), func(known *servicev1.StageState) bool { return known.GetId() == id }) {
		return fmt.Errorf("loop %s has no stage %q; `%s` lists its stages", view.GetId(), stage, a.command("status", view.GetId()))
	}
	printer := logPrinter{app: a}
	return a.eachEvent(ctx, view.GetId(), follow, func(event *eventsv1.Event) error {
		if stage != "" && stage != event.GetStage() && stage != loop.Name(event.GetStage(), event.GetItem()) {
			return nil
		}
		return printer.visit(ctx, event)
	})
}

// logPrinter prints the logs in a loop's events, with a heading wherever the task changes.
type logPrinter struct {
	*app
	tasks tasklog.Tasks
	last  *tasklog.Task
}

func (p *logPrinter) visit(ctx context.Context, event *eventsv1.Event) error {
	piece := p.tasks.Add(event)
	if piece == nil {
		return nil
	}
	text, err := piece.Text(ctx, p.engine.Blobs)
	if err != nil {
		return err
	}
	return p.print(piece.Task, event.GetItem(), logJSON{event.GetSeq(), event.GetCycle(), event.GetStage(), indexOf(event), piece.Task.Source, piece.Task.Command, text})
}

func (p *logPrinter) print(task *tasklog.Task, item int32, log logJSON) error {
	if p.json {
		return p.printJSONLine(log)
	}
	text := strings.TrimSuffix(log.Text, "\n") + "\n"
	if log.Command != "" {
		text = testreport.Readable(text)
	}
	if p.out.Terminal {
		text = progress.Clean(text)
	}
	if task != p.last {
		heading := progress.Line(fmt.Sprintf("cycle %d, %s, %s: %s", log.Cycle, cmp.Or(loop.Name(log.Stage, item), "loop"), log.Source, log.Command), 200)
		text, p.last = "==> "+strings.TrimSuffix(heading, ":")+"\n"+text, task
	}
	_, err := io.WriteString(p.out, text)
	return err
}
