package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Request asks for a loop.
type Request struct {
	// Give one: the name of a pipeline that the server has, or the YAML of your own.
	Pipeline, PipelineText string
	Goal                   string
	// ID makes the request safe to repeat: the same pipeline, goal and inputs join
	// that loop, and others get AlreadyExists. If it is empty, a new one is made.
	ID string
	// Inputs holds text by name.
	Inputs map[string]string
	// Files holds inputs that are files. The key NAME makes that input a file, and
	// NAME/PATH puts a file in that input's folder.
	Files  map[string][]byte
	Labels map[string]string
	// Extra may set any other field of the API, such as agents or a budget.
	Extra *servicev1.SubmitRequest
}

// Submit starts a loop, in the trace of ctx, and returns without waiting for it.
func (c *Client) Submit(ctx context.Context, request Request) (*servicev1.Loop, error) {
	named := &servicev1.SubmitRequest{
		// With an ID, a call whose answer was lost starts no second loop.
		Id:        cmp.Or(request.ID, request.Extra.GetId(), newID()),
		Namespace: c.namespace, Pipeline: request.Pipeline, PipelineText: request.PipelineText, Goal: request.Goal,
		Inputs: map[string]*eventsv1.Input{}, Files: map[string]string{}, Labels: request.Labels,
	}
	for name, text := range request.Inputs {
		named.Inputs[name] = &eventsv1.Input{Text: text, Private: request.Extra.GetInputs()[name].GetPrivate()}
	}
	for _, key := range slices.Sorted(maps.Keys(request.Files)) {
		stored, err := c.artifacts.Upload(ctx, request.Files[key])
		if err != nil {
			return nil, fmt.Errorf("uploading the input %q: %w", key, outcome(ctx, err))
		}
		named.Files[key] = stored.GetSha256()
	}
	whole := &servicev1.SubmitRequest{}
	proto.Merge(whole, request.Extra)
	proto.Merge(whole, named)
	response, err := call(traced(ctx), c.gateway.Submit, whole)
	return response.GetLoop(), err
}

func newID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:10])
}

func traced(ctx context.Context) context.Context {
	headers := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, headers)
	for key, value := range headers {
		ctx = metadata.AppendToOutgoingContext(ctx, key, value)
	}
	return ctx
}
