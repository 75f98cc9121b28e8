package gateway

import (
	"context"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
)

func (g *gateway) GetCaller(ctx context.Context, _ *servicev1.GetCallerRequest) (*servicev1.GetCallerResponse, error) {
	response, grants := &servicev1.GetCallerResponse{}, access.Grants(ctx)
	for _, namespace := range slices.Sorted(maps.Keys(grants)) {
		grant := grants[namespace]
		response.Grants = append(response.Grants, &servicev1.Grant{Namespace: namespace, Name: grant.Name, Roles: grant.RoleNames(), Groups: grant.Groups})
	}
	return response, nil
}
