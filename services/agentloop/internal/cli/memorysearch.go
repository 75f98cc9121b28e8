package cli

import (
	"context"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/memory"
)

// connectToSearch makes the folder's store if there are embeddings to keep in it, and it can be made.
func (a *app) connectToSearch(ctx context.Context) error {
	if err := a.project(); err != nil {
		return err
	}
	if !a.onServer() && a.settings.Embeddings.Model != "" && a.store.Create() == nil {
		return a.connect(ctx)
	}
	return a.connectToRead(ctx)
}

// searchOnceEmbedded waits for the cases that are being embedded, and says how far that has come.
func (a *app) searchOnceEmbedded(ctx context.Context, request *servicev1.SearchCasesRequest) (*servicev1.SearchCasesResponse, error) {
	for {
		response, err := a.engine.Gateway.SearchCases(ctx, request)
		if !slices.ContainsFunc(response.GetWarnings(), func(warning string) bool {
			progress, underWay := memory.Backlog(warning)
			if underWay {
				a.display.Say(progress + ". Ctrl-C keeps what is done.")
			}
			return underWay
		}) {
			return response, err
		}
	}
}
