package cli

import (
	"context"
	"os"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// isShared lets a file of that name win.
func isShared(name string) bool {
	_, err := os.Lstat(name)
	return tenancy.IsSharedName(name) && err != nil
}

// sharedPipelines returns all that the server shares with the namespace, or one by name and with its source.
func (a *app) sharedPipelines(ctx context.Context, name string) ([]*servicev1.SharedPipeline, error) {
	if err := a.needServer("there is no file " + name + ", and a shared pipeline would be"); err != nil {
		return nil, err
	}
	operations, err := a.operations(ctx)
	if err != nil {
		return nil, err
	}
	response, err := operations.ListPipelines(ctx, &servicev1.ListPipelinesRequest{Name: name})
	return response.GetPipelines(), err
}
