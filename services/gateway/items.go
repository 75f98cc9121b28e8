package gateway

import (
	"context"
	"errors"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/itemlist"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const itemsPerPage = 1000

func (g *gateway) ListItems(ctx context.Context, request *servicev1.ListItemsRequest) (*servicev1.ListItemsResponse, error) {
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	stage := state.Stage(request.GetStage())
	if stage == nil || !stage.FansOut() {
		return nil, status.Errorf(codes.NotFound, "loop %s has no fan-out %.80q; `agentloop status` lists its stages", ref.ID, request.GetStage())
	}
	index, err := offsetOf(request.GetPageToken(), stage.Fan.Len())
	if err != nil {
		return nil, err
	}
	private := state.Request.GetInputs()[stage.Spec.GetForEach().GetInput()].GetPrivate() && access.Require(ctx, ref.Namespace, tenancy.Submitter) != nil
	response := &servicev1.ListItemsResponse{}
	for size := 0; index < stage.Fan.Len() && len(response.GetItems()) < itemsPerPage && size < pageBytes; index++ {
		item := stage.Fan.At(index)
		view := &servicev1.Item{
			Index: int32(index), Item: item.Value, Status: statusOf(state, item), Attempts: item.Attempts, Evidence: item.Verdicts, Summary: item.Work.GetSummary(),
		}
		if private {
			view.Item = strconv.Quote(situation.PrivateMark)
		}
		response.Items, size = append(response.Items, view), size+len(view.GetItem())
	}
	if index < stage.Fan.Len() {
		response.NextPageToken = strconv.Itoa(index)
	}
	return response, nil
}

func offsetOf(token string, total int) (int, error) {
	if token == "" {
		return 0, nil
	}
	offset, err := strconv.Atoi(token)
	if err != nil || offset < 0 || offset > total {
		return 0, rpc.BadField("page_token", "%.40q belongs to no page of this list; give the next_page_token of the page before, or none", token)
	}
	return offset, nil
}

func itemCounts(stage *loop.Stage) *servicev1.ItemCounts {
	if !stage.FansOut() {
		return nil
	}
	return &servicev1.ItemCounts{Total: int32(stage.Fan.Len()), Completed: int32(stage.Fan.Count(loop.Passed)), Failed: int32(stage.Fan.Count(loop.Failed))}
}

// checkLists refuses an input that a fan-out cannot run over, since no agent could mend it.
func checkLists(ctx context.Context, blobs *blob.Store, submitted *eventsv1.Submitted) error {
	for _, stage := range submitted.GetPipeline().GetStages() {
		name := stage.GetForEach().GetInput()
		if name == "" {
			continue
		}
		items, err := itemlist.OfInput(ctx, blobs, stage, name, submitted.GetInputs()[name])
		if err == nil {
			err = itemlist.Check(items, stage, submitted.GetPipeline().GetAgents()[stage.GetAgent()], render.ValuesOf(submitted.GetGoal(), submitted.GetInputs()))
		}
		if _, unfit := errors.AsType[*itemlist.UnfitError](err); unfit {
			return invalid("%v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
