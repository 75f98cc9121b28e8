package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/trigger"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// operations is the service for those who run a namespace.
type operations struct {
	servicev1.UnimplementedOperationsServiceServer
	gateway  *gateway
	triggers trigger.Triggers
}

func (o operations) ListNamespaces(ctx context.Context, _ *servicev1.ListNamespacesRequest) (*servicev1.ListNamespacesResponse, error) {
	if o.gateway.Tenants.IsOpen() {
		names, err := o.gateway.Log.Namespaces(ctx)
		slices.Sort(names)
		return &servicev1.ListNamespacesResponse{Namespaces: names, Writable: names}, err
	}
	response := &servicev1.ListNamespacesResponse{}
	for _, namespace := range o.gateway.Tenants.Declared() {
		grant, _ := access.Caller(ctx, namespace.Name)
		if grant.Has(tenancy.Viewer, tenancy.Submitter, tenancy.Approver) {
			response.Namespaces = append(response.Namespaces, namespace.Name)
		}
		if grant.Has(tenancy.Submitter) {
			response.Writable = append(response.Writable, namespace.Name)
		}
	}
	return response, nil
}

func (o operations) ListPipelines(ctx context.Context, request *servicev1.ListPipelinesRequest) (*servicev1.ListPipelinesResponse, error) {
	who, err := o.gateway.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(who.namespace.Pipelines))
	if request.GetName() != "" {
		names = []string{request.GetName()}
	}
	response := &servicev1.ListPipelinesResponse{}
	for _, name := range names {
		shared, err := who.namespace.Shared(name)
		if err != nil {
			return nil, status.Error(codes.NotFound, err.Error())
		}
		spec := shared.Parsed.Spec()
		listed := &servicev1.SharedPipeline{Name: name, Description: spec.GetDescription(), Domain: spec.GetDomain(), Inputs: shared.Inputs}
		for _, stage := range spec.GetStages() {
			listed.Stages = append(listed.Stages, stage.GetId())
		}
		if request.GetName() != "" {
			listed.Source = shared.Source
		}
		response.Pipelines = append(response.Pipelines, listed)
	}
	return response, nil
}

func (o operations) Pause(ctx context.Context, request *servicev1.PauseRequest) (*servicev1.PauseResponse, error) {
	who, err := o.gateway.callerOf(ctx, request)
	if err == nil {
		err = o.apply(ctx, who, request, &servicev1.Action{Kind: "pause", Reason: books.Brief(request.GetReason())})
	}
	return &servicev1.PauseResponse{}, err
}

func (o operations) Unpause(ctx context.Context, request *servicev1.UnpauseRequest) (*servicev1.UnpauseResponse, error) {
	// The pool may have left the config since it was paused.
	who, err := o.gateway.callerOf(ctx, &servicev1.ListPoolsRequest{Namespace: request.GetNamespace()})
	if err == nil {
		err = o.apply(ctx, who, request, &servicev1.Action{Kind: "unpause"})
	}
	if err != nil {
		return nil, err
	}
	holds, err := o.gateway.Holds.Why(ctx, eventlog.Pool{Namespace: who.namespace.Name, Name: request.GetPool()})
	return &servicev1.UnpauseResponse{Holds: holds}, err
}

type pausing interface {
	message
	GetPool() string
	GetBy() string
}

func (o operations) apply(ctx context.Context, who caller, request pausing, action *servicev1.Action) error {
	if err := cmp.Or(o.needServer(), checkFields(request)); err != nil {
		return err
	}
	if action.By = who.by(request); action.GetBy() == "" {
		return rpc.BadField("by", "say who asks")
	}
	action.Id, action.Time, action.Pool = books.Key(rand.Text()), timestamppb.Now(), request.GetPool()
	return o.gateway.Holds.Apply(ctx, who.namespace.Name, action)
}

func (o operations) needServer() error {
	if o.gateway.Holds == nil {
		return status.Error(codes.FailedPrecondition, "only a server has pauses and triggers; start `agentloop serve`")
	}
	return nil
}
