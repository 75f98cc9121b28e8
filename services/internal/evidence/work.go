// Package evidence has gates judge a loop's work as the log and the artifacts
// have it. It runs nothing: a task that no worker has done yet is a *NotRunError.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Of returns a stage's work, for a gate of some kind. A stage that has not run
// shows the workspace with no work done.
func Of(blobs *blob.Store, state *loop.State, stage *loop.Stage, kind string) gate.Work {
	return work{blobs: blobs, state: state, stage: stage, gate: kind}
}

type work struct {
	blobs *blob.Store
	state *loop.State
	stage *loop.Stage
	// gate is the kind that is asking, and pool the one that it names.
	gate, pool string
}

func (w work) Tree() gate.Tree { return w.treeOf(w.stage) }

func (w work) Snapshot() gate.Tree { return tree{work: w} }

func (w work) treeOf(stage *loop.Stage) tree {
	return tree{work: w, of: stage, files: w.state.Tree(stage.Spec.GetId())}
}

func (w work) Earlier(id string) (gate.Tree, []*eventsv1.Verdict, bool) {
	if !w.state.Needs(w.stage.Spec.GetId(), id) {
		return nil, nil, false
	}
	earlier := w.state.Stage(id)
	return w.treeOf(earlier), earlier.Verdicts, true
}

func (w work) ChangesSince(id string) []gate.Change {
	byPath := map[string]*eventsv1.FileChange{}
	if id != "" {
		for _, file := range w.state.Tree(id) {
			byPath[file.GetPath()] = &eventsv1.FileChange{Path: file.GetPath(), Before: file.GetAfter(), After: file.GetBefore()}
		}
	}
	for _, file := range w.state.Tree(w.stage.Spec.GetId()) {
		if earlier, ok := byPath[file.GetPath()]; ok {
			earlier.After = file.GetAfter()
		} else {
			byPath[file.GetPath()] = file
		}
	}
	var files []*eventsv1.FileChange
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if file := byPath[path]; !loop.SameContent(file.GetBefore(), file.GetAfter()) {
			files = append(files, file)
		}
	}
	files, _ = w.state.SplitNotes(files)
	changes := make([]gate.Change, len(files))
	for i, file := range files {
		changes[i] = gate.Change{
			Path: file.GetPath(), Before: w.content(file.GetBefore()), After: w.content(file.GetAfter()),
			Symlink: file.GetAfter().GetKind() == eventsv1.FileKind_FILE_KIND_SYMLINK,
		}
	}
	return changes
}

// Nonce rests on the nanosecond of the submission, which no task is told.
func (w work) Nonce() string {
	return blob.Hash(fmt.Appendf(nil, "%d %d %s", w.state.Created.UnixNano(), w.stage.Delivered, w.stage.Digest))[:16]
}

func (w work) Bans(context.Context) ([]*eventsv1.Ban, error) { return w.state.Bans, nil }

func (w work) Ask(ctx context.Context, asked gate.Question) (gate.Answer, error) {
	question := pipeline.ForJudge(w.state.Pipeline().GetAgents()[asked.Agent], asked)
	question.Key = blob.Hash(fmt.Appendf(nil, "%d %v", w.stage.Verified, asked))[:32]
	question.Pool = w.pool
	answer := w.state.Answer(question.GetKey())
	if answer == nil {
		return gate.Answer{}, &NotRunError{Question: question}
	}
	return AnswerIn(ctx, w.blobs, question, answer)
}

// AnswerIn returns what an agent's work says to a gate's question.
func AnswerIn(ctx context.Context, blobs *blob.Store, question *eventsv1.Question, answer *eventsv1.Work) (gate.Answer, error) {
	const limit = 64 << 10
	text, err := situation.Answer(ctx, blobs, answer, question.GetOutput(), limit)
	return gate.Answer{Text: text, Failure: cmp.Or(answer.GetFailure(), answer.GetBlocked())}, err
}

func (w work) content(content *eventsv1.Content) gate.File {
	if content == nil {
		return nil
	}
	return storedFile{w.blobs, content.GetBlob()}
}
