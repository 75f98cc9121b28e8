// Package compressor is the service that does Compress: after a failed cycle it
// saves the failures as interim negative cases, and at a loop's end it saves
// what worked.
package compressor

import (
	"context"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/compressor/internal/distil"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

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
	lessons, question, err := distil.Lessons(ctx, c.Blobs.Store(ref.Namespace), state, time.Now())
	if err != nil || question != nil {
		return loop.Ask{Step: step.ID, Question: question}, err
	}
	compressed := loop.Compressed{Step: step.ID}
	for _, lesson := range lessons {
		response, err := c.Memory.Save(ctx, &servicev1.SaveRequest{
			Namespace: ref.Namespace, LoopId: ref.ID, Domain: state.Pipeline().GetDomain(), Language: state.Request.GetLanguage(),
			Lesson: lesson.Lesson, Key: lesson.Key, Evidence: lesson.Evidence, AmendSha256: lesson.Amends,
		})
		if err != nil {
			return nil, err
		}
		response.Case.Failure, response.Case.Amended = lesson.Failure, lesson.Amends != ""
		response.Case.Generalised = lesson.Generalised && !response.GetCase().GetReinforced()
		compressed.Cases = append(compressed.Cases, response.GetCase())
	}
	return compressed, nil
}
