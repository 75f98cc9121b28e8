package gateway

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func (g *gateway) GetLoop(ctx context.Context, request *servicev1.GetLoopRequest) (*servicev1.GetLoopResponse, error) {
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	return &servicev1.GetLoopResponse{Loop: g.view(ref, state)}, nil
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
	case state.Stage(id).Work != nil:
		all = state.Stage(id).Work.GetFiles()
	case state.LastFailure(id) != nil:
		all = state.LastFailure(id).Work.GetFiles()
	default:
		return nil, status.Errorf(codes.FailedPrecondition, "stage %s of loop %s has delivered no work yet", id, ref.ID)
	}
	files, notes := state.SplitNotes(all)
	return &servicev1.GetFilesResponse{Files: files, Notes: notes}, nil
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
