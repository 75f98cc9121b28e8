package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// ingest makes a folder for each input that is declared as sources, and points
// paths at it. The caller calls remove once they are uploaded, whatever the error.
func (a *app) ingest(ctx context.Context, specs []*eventsv1.InputSpec, inputs map[string]*eventsv1.Input, paths map[string]string) (remove func(), err error) {
	var folders []string
	remove = func() {
		for _, folder := range folders {
			_ = os.RemoveAll(folder) // only a temporary copy
		}
	}
	fetcher := a.settings.Fetch
	fetcher.Reading = func(origin string) { a.display.Say("reading " + origin) }
	for _, spec := range specs {
		name, text := spec.GetName(), spec.GetDefault()
		if inputs[name] != nil {
			text = inputs[name].GetText()
		}
		if !spec.GetSources() || strings.TrimSpace(text) == "" {
			continue
		}
		folder, err := os.MkdirTemp("", "agentloop-sources-")
		if err != nil {
			return remove, err
		}
		folders = append(folders, folder)
		if location, isPath := paths[name]; isPath {
			err = fetcher.Ingest(ctx, location, folder)
		} else {
			err = fetcher.IngestURLs(ctx, text, folder)
		}
		if err != nil {
			return remove, fmt.Errorf("--input %s: %w", name, err)
		}
		paths[name] = folder
	}
	return remove, nil
}
