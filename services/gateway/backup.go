package gateway

import (
	"cmp"
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	// parallelImports are enough to share their writes.
	parallelImports = 64
	// partBytes of a history go in one record. A wide fan-out's may be longer than any message.
	partBytes = 8 << 20
)

type backups struct {
	servicev1.UnimplementedBackupServiceServer
	gateway *gateway
}

func (b backups) Export(request *servicev1.ExportRequest, stream grpc.ServerStreamingServer[servicev1.ExportResponse]) error {
	ctx, log := stream.Context(), b.gateway.Log
	namespace, err := namespaceOf(request)
	if err != nil {
		return err
	}
	send := func(record *servicev1.Record) error { return stream.Send(&servicev1.ExportResponse{Record: record}) }
	expired, err := log.Export(ctx, namespace, func(id string, events []*eventsv1.Event) error {
		for fit := fitting(events); fit < len(events); fit = fitting(events) {
			if err := send(&servicev1.Record{Kind: &servicev1.Record_Part{Part: &servicev1.LoopHistory{Id: id, Events: events[:fit]}}}); err != nil {
				return err
			}
			events = events[fit:]
		}
		return send(&servicev1.Record{Kind: &servicev1.Record_Loop{Loop: &servicev1.LoopHistory{Id: id, Events: events}}})
	})
	if errors.Is(err, eventlog.ErrTrimmed) {
		return status.Errorf(codes.Aborted, "%v; try again", err)
	}
	if err == nil && len(expired) > 0 {
		err = send(&servicev1.Record{Kind: &servicev1.Record_Expired{Expired: &servicev1.ExpiredUses{Origin: log.Origin(namespace), Uses: expired}}})
	}
	if err != nil {
		return err
	}
	entries, err := b.gateway.Memory.ExportLedger(ctx, &servicev1.ExportLedgerRequest{Namespace: namespace})
	for err == nil {
		var next *servicev1.ExportLedgerResponse
		if next, err = entries.Recv(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = send(&servicev1.Record{Kind: &servicev1.Record_Ledger{Ledger: next.GetEntry()}})
		}
	}
	return err
}

// fitting returns how many of the events fill a part.
func fitting(events []*eventsv1.Event) (count int) {
	for size := 0; count < len(events) && size < partBytes; count++ {
		size += proto.Size(events[count])
	}
	return count
}

func (b backups) Import(ctx context.Context, request *servicev1.ImportRequest) (*servicev1.ImportResponse, error) {
	who, err := b.gateway.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	namespace, response := who.namespace.Name, &servicev1.ImportResponse{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelImports)
	for _, record := range request.GetRecords() {
		switch kind := record.GetKind().(type) {
		case *servicev1.Record_Loop:
			result := &servicev1.ImportedLoop{Id: kind.Loop.GetId()}
			response.Loops = append(response.Loops, result)
			group.Go(func() error { return b.importLoop(ctx, who, who.by(request), kind.Loop, result) })
		case *servicev1.Record_Expired:
			err = b.gateway.Log.ImportUses(ctx, namespace, kind.Expired.GetOrigin(), kind.Expired.GetUses())
		case *servicev1.Record_Ledger:
			_, err = b.gateway.Memory.ImportLedger(ctx, &servicev1.ImportLedgerRequest{Namespace: namespace, Entry: kind.Ledger})
		case *servicev1.Record_Part:
			err = rpc.BadField("records", "one is part of a history; join the parts in an artifact, and name it as spilled")
		default:
			err = rpc.BadField("records", "one is of a kind that this server does not know; upgrade the server")
		}
		if err != nil {
			break
		}
	}
	return response, cmp.Or(group.Wait(), err)
}

// importLoop puts a fault of the loop's own in result, so that the others go through.
func (b backups) importLoop(ctx context.Context, who caller, by string, history *servicev1.LoopHistory, result *servicev1.ImportedLoop) error {
	if spilled := history.GetSpilled(); spilled != nil {
		whole, err := b.gateway.Blobs.Store(who.namespace.Name).Bytes(ctx, spilled)
		if err != nil {
			return err
		}
		if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal(whole, history); err != nil {
			return rpc.BadField("spilled", "it holds no LoopHistory: %v", err)
		}
	}
	state, err := loop.Audit(history.GetEvents())
	if err = cmp.Or(checkID(history.GetId()), err, blob.CheckInline(history)); err != nil {
		result.Refusal = rpc.Text(status.Convert(err).Message() + "; the backup is damaged")
		return nil
	}
	home := &eventsv1.Restored{By: by}
	if !state.Ended() {
		if err := b.house(who, state, home); err != nil {
			result.Refusal = rpc.Text(err.Error() + ", and restore again")
			return nil //nolint:nilerr // it is in result
		}
	}
	state, result.Added, err = b.gateway.Log.Import(ctx, eventlog.Ref{Namespace: who.namespace.Name, ID: history.GetId()}, history.GetEvents(), state, loop.Restore{Request: home})
	switch {
	case errors.Is(err, eventlog.ErrOtherLoop), errors.Is(err, eventlog.ErrWentFurther):
		result.Refusal = err.Error() + "; restore into another namespace or folder"
	case err != nil:
		return err
	default:
		result.Status = state.Status
	}
	return nil
}

// house admits an unfinished loop as if it were submitted here. A laptop's pool was one command's, and has gone.
func (b backups) house(who caller, state *loop.State, home *eventsv1.Restored) error {
	request := proto.CloneOf(state.Request)
	home.Pool, home.ByPool = tenancy.Default, b.gateway.PoolAlive == nil
	if home.GetByPool() && request.GetByPool() {
		home.Pool = state.Pool
	}
	if !admission.IsShared(who.namespace, request) {
		request.Shared = ""
	}
	settings, err := admission.Rebind(who.namespace, request, pipeline.Request{})
	if err != nil {
		return err
	}
	if settings != nil {
		request.Pipeline.Agents, request.Pipeline.Environment = settings.GetAgents(), settings.GetEnvironment()
		request.Planner, request.Distiller = settings.GetPlanner(), settings.GetDistiller()
	}
	request.Pool, request.Allowance, request.Pipeline.Budget = home.GetPool(), nil, state.Budget()
	err = admission.Admit(who.namespace, request)
	home.Settings, home.Allowance, home.Budget = admission.SettingsOf(request), request.GetAllowance(), request.GetPipeline().GetBudget()
	return err
}
