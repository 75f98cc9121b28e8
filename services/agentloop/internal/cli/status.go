package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

func (a *app) statusCommand() *cobra.Command {
	var items bool
	command := &cobra.Command{
		Use:   "status [ID]",
		Short: "Show where a loop stands, and what it waits for",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			view, err := a.find(command.Context(), args)
			if err != nil {
				return err
			}
			if items {
				return a.statusWithItems(command.Context(), view)
			}
			if a.json {
				return a.printJSON(etapas.Of(view))
			}
			a.out.Status(view)
			a.out.Lessons(a.lessonsPlace(), view.GetCases())
			a.out.Next(a.nextCommands(view, false))
			return nil
		},
	}
	command.Flags().BoolVar(&items, "items", false, "list the items of its fan-outs")
	return command
}

// statusWithItems shows a loop, and each item of its fan-outs.
func (a *app) statusWithItems(ctx context.Context, view *servicev1.Loop) error {
	state, fansOut := etapas.Of(view), false
	if !a.json {
		a.out.Headline(view)
	}
	for i, stage := range view.GetStages() {
		if stage.GetItems() == nil {
			continue
		}
		fansOut = true
		items, err := a.items(ctx, view.GetId(), stage.GetId())
		if err != nil {
			return err
		}
		if state.Stages[i].Items.List = etapas.ItemsOf(items); !a.json {
			a.out.Items(stage, items)
		}
	}
	if !fansOut {
		a.display.Warn(fmt.Sprintf("loop %s has no stage with for_each, so it has no items", view.GetId()))
	}
	if a.json {
		return a.printJSON(state)
	}
	return nil
}

func (a *app) items(ctx context.Context, id, stage string) (items []*servicev1.Item, err error) {
	request := &servicev1.ListItemsRequest{Id: id, Stage: stage}
	for page, err := range rpc.Pages(ctx, a.engine.Gateway.ListItems, request, &request.PageToken) {
		if err != nil {
			return nil, err
		}
		items = append(items, page.GetItems()...)
	}
	return items, nil
}
