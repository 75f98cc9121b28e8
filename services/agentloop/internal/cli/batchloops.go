package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/batch"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

// batchLoops runs a batch's loops as `run` would.
type batchLoops struct {
	*app
	specs []*eventsv1.InputSpec
	// shared is the request of a row with no cells.
	shared *servicev1.SubmitRequest
}

func (l batchLoops) Find(ctx context.Context, id string) (*servicev1.Loop, error) {
	response, err := l.engine.Gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Id: id})
	if status.Code(err) == codes.NotFound {
		return nil, nil
	}
	return response.GetLoop(), err
}

func (l batchLoops) Start(ctx context.Context, id string, cells map[string]string) (*servicev1.Loop, error) {
	request := proto.CloneOf(l.shared)
	own := l.inputsOf(cells)
	request.Id, request.Wait, request.Inputs = id, l.patience(), map[string]*eventsv1.Input{}
	maps.Copy(request.GetInputs(), l.shared.GetInputs())
	maps.Copy(request.GetInputs(), own)
	request.Goal = cmp.Or(own[goalInput].GetText(), request.GetGoal(), request.GetInputs()[goalInput].GetText())

	paths := map[string]string{}
	filled := slices.DeleteFunc(slices.Clone(l.specs), func(spec *eventsv1.InputSpec) bool { return own[spec.GetName()] == nil })
	removeCopies, err := l.ingest(ctx, filled, own, paths)
	defer removeCopies()
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), &batch.RefusedError{Why: err.Error()})
	}
	if err := l.upload(ctx, request, paths, eventsv1.Workspace_WORKSPACE_NONE); err != nil {
		return nil, err
	}
	response, err := l.submit(ctx, request)
	for rpc.Again(ctx, err) {
		response, err = l.submit(ctx, request)
	}
	if status.Code(err) == codes.InvalidArgument {
		return nil, &batch.RefusedError{Why: blameCells(status.Convert(err).Message(), cells)}
	}
	return response.GetLoop(), err
}

// badInput matches a problem that starts with a place in the pipeline, and a flag or a gate's option.
var badInput = lazy.Regexp(`^(?:\S+:\d+:\d+: )?(?:--input )?(\S+)(: .*)`)

// blameCells says once what is wrong with each input that the row gave, however many stages read it.
func blameCells(refusal string, cells map[string]string) string {
	var problems []string
	for problem := range strings.SplitSeq(refusal, "\n") {
		if parts := badInput().FindStringSubmatch(problem); parts != nil {
			if _, own := cells[parts[1]]; own {
				problem = "its " + parts[1] + parts[2]
			}
		}
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	return strings.Join(problems, "\n")
}

// inputsOf takes every cell as text, even one that starts with an @. A blank one yields to --input or a default.
func (l batchLoops) inputsOf(cells map[string]string) map[string]*eventsv1.Input {
	inputs := map[string]*eventsv1.Input{}
	for name, text := range cells {
		hasDefault := slices.ContainsFunc(l.specs, func(spec *eventsv1.InputSpec) bool { return spec.GetName() == name && spec.Default != nil })
		if strings.TrimSpace(text) != "" || !hasDefault && l.shared.GetInputs()[name] == nil {
			inputs[name] = &eventsv1.Input{Text: text}
		}
	}
	return inputs
}

func (l batchLoops) Await(ctx context.Context, view *servicev1.Loop) (*servicev1.Loop, error) {
	return l.await(ctx, view)
}

func (l batchLoops) Files(ctx context.Context, id string) ([]*eventsv1.FileChange, error) {
	change, err := l.allFiles(ctx, &servicev1.GetFilesRequest{Id: id})
	return slices.DeleteFunc(slices.Concat(change.GetFiles(), change.GetNotes()), func(file *eventsv1.FileChange) bool { return file.GetAfter() == nil }), err
}
