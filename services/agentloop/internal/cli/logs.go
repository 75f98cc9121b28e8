package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type logJSON struct {
	Seq   uint64 `json:"seq"`
	Cycle int32  `json:"cycle"`
	Stage string `json:"stage"`
	// Source is "agent", or a gate's kind.
	Source  string `json:"source"`
	Command string `json:"command,omitempty"`
	Text    string `json:"text"`
}

func (a *app) logsCommand() *cobra.Command {
	var stage string
	var follow bool
	command := &cobra.Command{
		Use:   "logs [ID]",
		Short: "Print what a loop's finished agents and gates printed",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.logs(command.Context(), args, stage, follow)
		},
	}
	command.Flags().StringVar(&stage, "stage", "", "only the stage with this `name`")
	bindFollow(command, &follow)
	return command
}

func (a *app) logs(ctx context.Context, args []string, stage string, follow bool) error {
	view, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	if stage != "" && !slices.ContainsFunc(view.GetStages(), func(known *servicev1.StageState) bool { return known.GetId() == stage }) {
		return fmt.Errorf("loop %s has no stage %q; `%s` lists its stages", view.GetId(), stage, a.command("status", view.GetId()))
	}
	checks := map[uint64]*eventsv1.Check{}
	return a.eachEvent(ctx, view.GetId(), follow, func(event *eventsv1.Event) error {
		if requested := event.GetCheckRequested(); requested != nil {
			checks[event.GetSeq()] = requested.GetCheck()
		}
		log := cmp.Or(event.GetWorkDelivered().GetWork().GetLog(), event.GetCheckFinished().GetOutcome().GetLog(), event.GetStepDeferred().GetLog())
		if log.GetSize() == 0 || stage != "" && stage != event.GetStage() {
			return nil
		}
		text, err := a.engine.Blobs.Bytes(ctx, log)
		if err != nil {
			return err
		}
		check := checks[event.GetStep()]
		return a.printLog(logJSON{event.GetSeq(), event.GetCycle(), event.GetStage(), cmp.Or(check.GetGate(), "agent"), check.GetRun(), string(text)})
	})
}

func (a *app) printLog(log logJSON) error {
	if a.json {
		return a.printJSONLine(log)
	}
	if a.out.Terminal {
		log.Text = progress.Clean(log.Text)
	}
	heading := progress.Line(fmt.Sprintf("cycle %d, %s, %s: %s", log.Cycle, log.Stage, log.Source, log.Command), 200)
	_, err := fmt.Fprintf(a.out, "==> %s\n%s\n", strings.TrimSuffix(heading, ":"), strings.TrimSuffix(log.Text, "\n"))
	return err
}
