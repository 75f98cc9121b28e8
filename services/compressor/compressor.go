// Package compressor is the service that does Compress: after a failed cycle it
// saves the failures as interim negative cases, and at a loop's end it saves
// what worked.
package compressor

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/compressor/internal/distil"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// harvestBytes of harvests go in one message.
const harvestBytes = 256 << 10

// Config is what a compressor needs.
type Config struct {
	Log    *eventlog.Log
	Blobs  *blob.Buckets
	Memory servicev1.MemoryServiceClient
}

// Run does every Compress step until ctx ends.
func Run(ctx context.Context, config Config) error {
	return config.Log.Serve(ctx, loop.Compress, config.compress)
}

// compress may be repeated: saving a lesson again writes nothing.
func (c Config) compress(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	distilled, err := distil.Distil(ctx, c.Blobs.Store(ref.Namespace), ref.ID, state, time.Now())
	if err != nil || distilled.Question != nil {
		return loop.Ask{Step: step.ID, Question: distilled.Question}, err
	}
	for len(distilled.Harvests) > 0 {
		request := &servicev1.KeepHarvestsRequest{Namespace: ref.Namespace}
		for size := 0; len(distilled.Harvests) > 0 && size < harvestBytes; distilled.Harvests = distilled.Harvests[1:] {
			request.Harvests, size = append(request.Harvests, distilled.Harvests[0]), size+proto.Size(distilled.Harvests[0])
		}
		if _, err := c.Memory.KeepHarvests(ctx, request); err != nil {
			return nil, err
		}
	}
	compressed := loop.Compressed{Step: step.ID}
	for _, lesson := range distilled.Lessons {
		saved, err := c.save(ctx, ref, state, lesson)
		if err != nil {
			return nil, err
		}
		saved.Failure, saved.Amended, saved.Generalised = lesson.Failure, lesson.Amends != "", lesson.Generalised && !saved.GetReinforced()
		compressed.Cases = append(compressed.Cases, saved)
	}
	return compressed, nil
}

func (c Config) save(ctx context.Context, ref eventlog.Ref, state *loop.State, lesson distil.Lesson) (*eventsv1.SavedCase, error) {
	if holder := lesson.Holder; holder != nil {
		return &eventsv1.SavedCase{File: holder.GetFile(), Type: holder.GetType(), Title: holder.GetTitle(), Reinforced: true}, nil
	}
	response, err := c.Memory.Save(ctx, &servicev1.SaveRequest{
		Namespace: ref.Namespace, LoopId: ref.ID, Domain: state.Pipeline().GetDomain(), Language: state.Request.GetLanguage(),
		Lesson: lesson.Lesson, Key: lesson.Key, Evidence: lesson.Evidence, AmendSha256: lesson.Amends, ProposedGuard: lesson.Guard,
	})
	return response.GetCase(), err
}
