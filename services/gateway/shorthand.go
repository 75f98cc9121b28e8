package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func newID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:10])
}

// spellOutPipeline leaves the request as the CLI would have sent it, so that
// the fingerprint does not depend on how the pipeline came.
func spellOutPipeline(request *servicev1.SubmitRequest) error {
	name, text := request.GetPipeline(), request.GetPipelineText()
	auto := name == pipeline.Auto || request.GetPlanner() != ""
	ways := 0
	for _, given := range []bool{auto, name != "" && name != pipeline.Auto, text != "", len(request.GetPipelineSource()) > 0} {
		if given {
			ways++
		}
	}
	switch {
	case ways != 1:
		return rpc.BadField("pipeline", "give exactly one of pipeline (a built-in or shared one's name), pipeline_text, pipeline_source and planner")
	case auto:
		request.Planner = cmp.Or(request.GetPlanner(), pipeline.DefaultAgent)
	case text != "":
		request.PipelineSource, request.PipelineFile = []byte(text), cmp.Or(request.GetPipelineFile(), "pipeline_text")
	case tenancy.IsSharedName(name):
		return nil
	case name != "":
		source, known := builtin.Source(name)
		if !known {
			return rpc.BadField("pipeline", "there is no built-in pipeline %.60q; use one of %s, a shared one as NAME@VERSION, or send a file's text as pipeline_text", name, strings.Join(builtin.Names(), ", "))
		}
		if strings.TrimSpace(request.GetGoal()+request.GetInputs()["report"].GetText()) == "" && request.GetFiles()["report"] == "" {
			return rpc.BadField("goal", "%s needs a goal; say what to do", name)
		}
		request.PipelineSource, request.PipelineFile = source, name
	}
	request.Pipeline, request.PipelineText = "", ""
	return nil
}

// spellOutFiles turns files into the inputs that --input NAME=@PATH would make.
func (g *gateway) spellOutFiles(ctx context.Context, namespace string, request *servicev1.SubmitRequest) error {
	made := map[string]*eventsv1.Input{}
	for _, key := range slices.Sorted(maps.Keys(request.GetFiles())) {
		field, sha256 := keyed("files", key), request.GetFiles()[key]
		name, _, _ := strings.Cut(key, "/")
		if err := checkHash(field, sha256); err != nil {
			return err
		}
		size, err := g.Blobs.Size(ctx, namespace, sha256)
		if errors.Is(err, blob.ErrNotFound) {
			return neverUploaded(field, sha256)
		} else if err != nil {
			return err
		}
		given := request.GetInputs()[name]
		if given.GetText() != "" || len(given.GetFiles()) > 0 {
			return rpc.BadField(field, "inputs gives %.60q too; keep one", name)
		}
		if made[name] == nil {
			made[name] = &eventsv1.Input{Text: workspace.InputPath(name), Private: given.GetPrivate()}
		}
		content := &eventsv1.Content{Blob: &eventsv1.Blob{Sha256: sha256, Size: size}, Kind: eventsv1.FileKind_FILE_KIND_REGULAR}
		made[name].Files = append(made[name].Files, &eventsv1.FileChange{Path: workspace.InputPath(key), After: content})
	}
	for _, name := range slices.Sorted(maps.Keys(made)) {
		if err := workspace.CheckInput(name, made[name]); err != nil {
			return rpc.BadField("files", "%v", err)
		}
	}
	if request.Inputs == nil {
		request.Inputs = made
	}
	maps.Copy(request.GetInputs(), made)
	request.Files = nil
	return nil
}
