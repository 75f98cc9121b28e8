package gateway

import (
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// caller is who makes a request, and in which namespace.
type caller struct {
	tenancy.Grant
	namespace *tenancy.Namespace
	// authenticated is false where no token is needed.
	authenticated bool
}

// callerOf also refuses a pool that the request names and its namespace lacks.
func (g *gateway) callerOf(ctx context.Context, request namespaced) (caller, error) {
	name, err := namespaceOf(request)
	if err != nil {
		return caller{}, err
	}
	who := caller{namespace: g.Tenants.Namespace(name)}
	if who.namespace == nil {
		return who, status.Errorf(codes.PermissionDenied, "this token has no role in the namespace %q; check --namespace", name)
	}
	if pooled, names := request.(interface{ GetPool() string }); names {
		if err := admission.Pool(who.namespace, pooled.GetPool()); err != nil {
			return who, invalid("%v", err)
		}
	}
	who.Grant, who.authenticated = access.Caller(ctx, name)
	return who, nil
}

// by returns the name to record. A request's own word counts only where there are no tokens.
func (c caller) by(request interface{ GetBy() string }) string {
	if c.authenticated {
		return c.Name
	}
	return request.GetBy()
}

type verdict interface {
	aboutLoop
	GetStage() string
	GetBy() string
}

// judgeOf returns who gives a verdict, if they are in the group that the stage's approval gate names.
func (g *gateway) judgeOf(ctx context.Context, request verdict) (string, error) {
	who, err := g.callerOf(ctx, request)
	switch {
	case err != nil:
		return "", err
	case who.by(request) == "":
		return "", rpc.BadField("by", "a verdict must say who gives it")
	case !who.authenticated:
		return who.by(request), nil
	}
	_, state, err := g.load(ctx, request)
	if err != nil {
		return "", err
	}
	// Once a stage exists its gates never change, so this holds when the verdict is written.
	stage := state.Stage(request.GetStage())
	if stage == nil {
		return "", status.Errorf(codes.FailedPrecondition, "the loop has no stage %q", request.GetStage())
	}
	for _, spec := range stage.Spec.GetGates() {
		if group := gate.GroupOf(spec); group != "" && !slices.Contains(who.Groups, group) {
			return "", status.Errorf(codes.PermissionDenied, "stage %s wants a verdict from the group %q, and token %q is not in it; ask someone who is",
				request.GetStage(), group, who.Name)
		}
	}
	return who.Name, nil
}
