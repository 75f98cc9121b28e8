package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

type eventJSON struct {
	Seq    uint64 `json:"seq"`
	Time   string `json:"time"`
	Type   string `json:"type"`
	Phase  string `json:"phase"`
	Cycle  int32  `json:"cycle"`
	Stage  string `json:"stage"`
	Index  *int32 `json:"index,omitempty"`
	Detail string `json:"detail"`
}

func (a *app) eventsCommand() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "events [ID]",
		Short: "Print a loop's log",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			view, err := a.find(command.Context(), args)
			if err != nil {
				return err
			}
			return a.eachEvent(command.Context(), view.GetId(), follow, a.printEvent)
		},
	}
	bindFollow(command, &follow)
	return command
}

func bindFollow(command *cobra.Command, follow *bool) {
	command.Flags().BoolVarP(follow, "follow", "f", false, "go on until the loop ends or needs a person")
}

func (a *app) eachEvent(ctx context.Context, id string, follow bool, visit func(*eventsv1.Event) error) error {
	var visitErr error
	err := a.watch(ctx, id, 0, func(events []*eventsv1.Event, view *servicev1.Loop) bool {
		for _, event := range events {
			if visitErr = visit(event); visitErr != nil {
				return false
			}
		}
		return view == nil || follow && view.GetStatus() == eventsv1.Status_STATUS_RUNNING
	})
	return cmp.Or(visitErr, err)
}

// replay is find, with the state that the loop's events add up to.
func (a *app) replay(ctx context.Context, args []string) (*servicev1.Loop, *loop.State, error) {
	view, err := a.find(ctx, args)
	if err != nil {
		return nil, nil, err
	}
	var events []*eventsv1.Event
	err = a.eachEvent(ctx, view.GetId(), false, func(event *eventsv1.Event) error {
		events = append(events, event)
		return nil
	})
	return view, loop.Replay(&loop.State{}, events), err
}

func (a *app) printEvent(event *eventsv1.Event) error {
	at := event.GetTime().AsTime()
	e := eventJSON{
		Seq: event.GetSeq(), Time: at.Format("2006-01-02T15:04:05.000000Z07:00"), Type: progress.Type(event), Phase: etapas.Word(event.GetPhase()),
		Cycle: event.GetCycle(), Stage: event.GetStage(), Index: indexOf(event), Detail: progress.Describe(event),
	}
	if a.json {
		return a.printJSONLine(e)
	}
	line := fmt.Sprintf("%4d  %s  cycle %d  %-8s  %-16s  %s", e.Seq, at.Local().Format(time.TimeOnly+".000"), e.Cycle, e.Phase, e.Type, cmp.Or(e.Detail, loop.Name(e.Stage, event.GetItem())))
	_, err := fmt.Fprintln(a.out, strings.TrimRight(line, " "))
	return err
}

// indexOf returns the index of the item that an event is about, or nil.
func indexOf(event *eventsv1.Event) *int32 {
	if event.GetItem() == 0 {
		return nil
	}
	return new(event.GetItem() - 1)
}
