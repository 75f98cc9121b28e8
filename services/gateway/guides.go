package gateway

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const maxGuideBytes = 1 << 20

// checkGuides refuses an input that is no usable brand guide. No agent could
// mend it, so it would otherwise spend every retry and leave false lessons.
func (g *gateway) checkGuides(ctx context.Context, request namespaced, submitted *eventsv1.Submitted) error {
	namespace, err := namespaceOf(request)
	if err != nil {
		return err
	}
	values, checked := render.ValuesOf(submitted.GetGoal(), submitted.GetInputs()), map[string]bool{"": true}
	for _, stage := range submitted.GetPipeline().GetStages() {
		for _, spec := range stage.GetGates() {
			if path := gate.GuideOf(spec, values); !checked[path] {
				checked[path] = true
				if err := checkGuide(ctx, g.Blobs.Store(namespace), submitted, path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkGuide(ctx context.Context, blobs *blob.Store, submitted *eventsv1.Submitted, path string) error {
	content := inputFile(submitted, path)
	environment := submitted.GetPipeline().GetEnvironment()
	switch {
	case content == nil && (submitted.GetSnapshot() != nil || environment.GetSetup() != "" || len(environment.GetShare()) > 0):
		return nil // only a worker can tell
	case content == nil:
		return invalid("the guide %.80q is no file among the inputs; pass a file with an @, as in --input guide=@brand.yaml", path)
	case content.GetSize() > maxGuideBytes:
		return invalid("the guide %s is over %d MiB; pass only its rules", path, maxGuideBytes>>20)
	}
	source, err := blobs.Bytes(ctx, content)
	if err != nil {
		return fmt.Errorf("reading the guide %s: %w", path, err)
	}
	text, err := textfile.Decode(source)
	if err != nil {
		return invalid("the guide %s cannot be read: %v; save it as YAML or Markdown", path, err)
	}
	if _, err := brand.Parse(path, text); err != nil {
		return invalid("%v", err)
	}
	return nil
}

func inputFile(submitted *eventsv1.Submitted, path string) *eventsv1.Blob {
	for _, input := range submitted.GetInputs() {
		for _, file := range input.GetFiles() {
			if file.GetPath() == path {
				return file.GetAfter().GetBlob()
			}
		}
	}
	return nil
}
