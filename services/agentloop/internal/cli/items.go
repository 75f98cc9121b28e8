package cli

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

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
