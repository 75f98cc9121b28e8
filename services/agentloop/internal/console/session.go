package console

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

type sessionJSON struct {
	// Project is set for a folder's own engine.
	Project  string `json:"project"`
	Language string `json:"language"`
	// Grants has the namespace to open first.
	Grants []grantJSON `json:"grants"`
}

type grantJSON struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Roles is empty where no token is needed.
	Roles  []string        `json:"roles"`
	Groups []string        `json:"groups"`
	May    map[string]bool `json:"may"`
}

func (c *console) session(ctx context.Context, r request) (any, error) {
	caller, err := c.gateway.GetCaller(ctx, &servicev1.GetCallerRequest{})
	if err != nil {
		return nil, err
	}
	session, first := sessionJSON{Language: c.Settings.Language}, r.namespace
	if c.embedded() {
		session.Project, first = c.Settings.Project, tenancy.Default
	} else if c.Owner != nil {
		first = cmp.Or(r.Get("namespace"), c.Owner.Namespace)
	}
	grants := caller.GetGrants()
	if len(grants) == 0 {
		grants = []*servicev1.Grant{{Namespace: first, Name: c.by()}}
	}
	for _, grant := range grants {
		may := func(method string) bool {
			return len(grant.GetRoles()) == 0 || slices.ContainsFunc(grant.GetRoles(), func(role string) bool { return access.May(tenancy.Role(role), method) })
		}
		if !may(servicev1.GatewayService_ListLoops_FullMethodName) {
			continue
		}
		place := len(session.Grants)
		if grant.GetNamespace() == first {
			place = 0
		}
		session.Grants = slices.Insert(session.Grants, place, grantJSON{grant.GetNamespace(), grant.GetName(), etapas.List(grant.GetRoles()), etapas.List(grant.GetGroups()), map[string]bool{
			"resume": may(servicev1.GatewayService_Resume_FullMethodName), "cancel": may(servicev1.GatewayService_Cancel_FullMethodName),
			"approve": may(servicev1.GatewayService_Approve_FullMethodName), "reject": may(servicev1.GatewayService_Reject_FullMethodName),
		}})
	}
	if len(session.Grants) == 0 {
		return nil, status.Error(codes.PermissionDenied, "this token may not read loops; that takes the role viewer, submitter, approver or admin")
	}
	return session, nil
}

// embedded reports whether the loops are those of a folder's own engine.
func (c *console) embedded() bool { return c.Owner != nil && c.Owner.Pool != "" }

// by is the name to record where no token gives one.
func (c *console) by() string {
	if c.Owner == nil {
		return "console"
	}
	return c.Owner.Name
}
