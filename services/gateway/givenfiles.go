package gateway

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const maxGivenBytes = 1 << 20

// checkGivenFiles refuses an input, such as a brand guide, that a gate cannot use.
// No agent could mend it, so it would otherwise spend every retry and leave false lessons.
func (g *gateway) checkGivenFiles(ctx context.Context, request namespaced, submitted *eventsv1.Submitted) error {
	namespace, err := namespaceOf(request)
	if err != nil {
		return err
	}
	values, checked := render.ValuesOf(submitted.GetGoal(), submitted.GetInputs()), map[string]bool{}
	for _, stage := range submitted.GetPipeline().GetStages() {
		for _, spec := range stage.GetGates() {
			if given, needed := gate.GivenTo(spec, values.ForAnyItem()); needed && !checked[given.Path] && !render.NamesItem(given.Path) {
				checked[given.Path] = true
				if err := checkGiven(ctx, g.Blobs.Store(namespace), submitted, given); err != nil {
					return err
				}
			}
		}
	}
	return checkLists(ctx, g.Blobs.Store(namespace), submitted)
}

func checkGiven(ctx context.Context, blobs *blob.Store, submitted *eventsv1.Submitted, given gate.Given) error {
	what, path := given.Option, given.Path
	content := inputFile(submitted, path)
	environment := submitted.GetPipeline().GetEnvironment()
	switch {
	case content == nil && (submitted.GetSnapshot() != nil || environment.GetSetup() != "" || len(environment.GetShare()) > 0):
		return nil // only a worker can tell
	case content == nil:
		return invalid("the %s %.80q is no file among the inputs; pass a file with an @, as in --input %[1]s=@%.80[2]s", what, path)
	case content.GetSize() > maxGivenBytes:
		return invalid("the %s %s is over %d MiB; shorten it", what, path, maxGivenBytes>>20)
	}
	source, err := blobs.Bytes(ctx, content)
	if err != nil {
		return fmt.Errorf("reading the %s %s: %w", what, path, err)
	}
	text, err := textfile.Decode(source)
	if err != nil {
		return invalid("the %s %s cannot be read: %v; save it as YAML or Markdown", what, path, err)
	}
	if err := given.Check(text); err != nil {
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
