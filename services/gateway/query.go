package gateway

import (
	"context"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// pageBytes keeps a page within gRPC's usual 4 MiB.
const pageBytes = 3 << 20

func (g *gateway) GetLoop(ctx context.Context, request *servicev1.GetLoopRequest) (*servicev1.GetLoopResponse, error) {
	view, err := g.settle(ctx, request, nil)
	return &servicev1.GetLoopResponse{Loop: view}, err
}

func (g *gateway) GetFiles(ctx context.Context, request *servicev1.GetFilesRequest) (*servicev1.GetFilesResponse, error) {
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	var all []*eventsv1.FileChange
	switch id := request.GetStage(); {
	case id == "" && state.Status == eventsv1.Status_STATUS_COMPLETED:
		all = state.Change()
	case id == "":
		return nil, status.Errorf(codes.FailedPrecondition,
			"loop %s has not completed, so it has no verified change; `diff` and `artifacts` show one stage's work with --stage NAME", ref.ID)
	case state.Stage(id) == nil:
		return nil, status.Errorf(codes.NotFound, "loop %s has no stage %q; `agentloop status` lists its stages", ref.ID, id)
	case request.Index != nil:
		item := state.Unit(id, max(0, request.GetIndex())+1)
		if item == nil || request.GetIndex() < 0 || item.Work == nil && item.Last == nil {
			return nil, status.Errorf(codes.NotFound, "stage %s has no work for item %d; `agentloop status --items` lists its items", id, request.GetIndex())
		}
		if all = item.Work.GetFiles(); item.Work == nil {
			all = item.Last.Work.GetFiles()
		}
	case state.Stage(id).Work != nil:
		all = state.Stage(id).Work.GetFiles()
	case state.LastFailure(id) != nil:
		all = state.LastFailure(id).Work.GetFiles()
	default:
		return nil, status.Errorf(codes.FailedPrecondition, "stage %s of loop %s has delivered no work yet", id, ref.ID)
	}
	start, err := offsetOf(request.GetPageToken(), len(all))
	if err != nil {
		return nil, err
	}
	response, end := &servicev1.GetFilesResponse{}, start
	for size := 0; end < len(all) && size < pageBytes; end++ {
		size += proto.Size(all[end])
	}
	if end < len(all) {
		response.NextPageToken = strconv.Itoa(end)
	}
	if request.Index != nil {
		state = state.ForItem(request.GetStage(), request.GetIndex()+1)
	}
	response.Files, response.Notes = state.SplitNotes(all[start:end])
	return response, nil
}

func (g *gateway) ListCases(ctx context.Context, request *servicev1.ListCasesRequest) (*servicev1.ListCasesResponse, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	catalog, err := g.Memory.Catalog(ctx, &servicev1.CatalogRequest{Namespace: namespace})
	return &servicev1.ListCasesResponse{Cases: catalog.GetCases(), Warnings: catalog.GetWarnings()}, err
}

func (g *gateway) SearchCases(ctx context.Context, request *servicev1.SearchCasesRequest) (*servicev1.SearchCasesResponse, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	rank := &servicev1.RankRequest{Namespace: namespace, Limit: request.GetLimit()}
	for _, text := range request.GetQueries() {
		rank.Queries = append(rank.Queries, &servicev1.Query{Text: text})
	}
	ranked, err := g.Memory.Rank(ctx, rank)
	return &servicev1.SearchCasesResponse{Rankings: ranked.GetRankings(), Warnings: ranked.GetWarnings()}, err
}
