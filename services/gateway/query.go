package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const eventsPerMessage = 100

func (g *gateway) GetLoop(ctx context.Context, request *servicev1.GetLoopRequest) (*servicev1.GetLoopResponse, error) {
	ref, state, err := g.load(ctx, request)
	if err != nil {
		return nil, err
	}
	return &servicev1.GetLoopResponse{Loop: g.view(ref, state)}, nil
}

func (g *gateway) ListLoops(ctx context.Context, request *servicev1.ListLoopsRequest) (*servicev1.ListLoopsResponse, error) {
	namespace, err := namespaceOf(request)
	if err != nil {
		return nil, err
	}
	refs, err := g.Log.Loops(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var loops []*servicev1.Loop
	for _, ref := range refs {
		state, err := g.Log.Load(ctx, ref)
		if err != nil {
			return nil, err
		}
		if selected(request, state) {
			loops = append(loops, g.summary(ref, state))
		}
	}
	slices.SortFunc(loops, func(a, b *servicev1.Loop) int {
		return cmp.Or(b.GetCreatedAt().AsTime().Compare(a.GetCreatedAt().AsTime()), strings.Compare(a.GetId(), b.GetId()))
	})
	return &servicev1.ListLoopsResponse{Loops: loops}, nil
}

func selected(filter *servicev1.ListLoopsRequest, state *loop.State) bool {
	for key, want := range filter.GetLabels() {
		if got, ok := state.Request.GetLabels()[key]; !ok || got != want {
			return false
		}
	}
	return (len(filter.GetStatuses()) == 0 || slices.Contains(filter.GetStatuses(), state.Status)) &&
		(len(filter.GetReasons()) == 0 || slices.Contains(filter.GetReasons(), state.Escalation.GetReason()))
}

func (g *gateway) WatchLoop(request *servicev1.WatchLoopRequest, stream grpc.ServerStreamingServer[servicev1.WatchLoopResponse]) error {
	ref, err := refOf(request)
	if err != nil {
		return err
	}
	sent := request.GetAfterSeq()
	var sendErr error
	err = g.Log.Watch(stream.Context(), ref, func(state *loop.State, events []*eventsv1.Event) bool {
		unsent := events[min(sent, state.Seq):]
		for ; len(unsent) > eventsPerMessage && sendErr == nil; unsent = unsent[eventsPerMessage:] {
			sendErr = stream.Send(&servicev1.WatchLoopResponse{Events: unsent[:eventsPerMessage]})
		}
		if sendErr == nil {
			sendErr = stream.Send(&servicev1.WatchLoopResponse{Events: unsent, Loop: g.view(ref, state)})
		}
		sent = max(sent, state.Seq)
		return sendErr == nil && !state.Ended()
	})
	return cmp.Or(sendErr, named(ref, err))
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
