// Package tasklog finds what a loop's agents and gates printed among its events.
package tasklog

import (
	"cmp"
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Task is one attempt at running an agent or a gate's command.
type Task struct {
	// Source is "agent", a gate's kind, or the name of a question such as "draft-plan".
	Source, Command string
	// printed is how much of its log has come in pieces.
	printed int64
}

// Piece is a part of a task's log. A task that runs for long has several.
type Piece struct {
	Task *Task
	log  *eventsv1.Blob
	// skip is how much of log the earlier pieces held.
	skip int64
}

// Size returns the piece's length in bytes.
func (p *Piece) Size() int64 { return p.log.GetSize() - p.skip }

// Text reads the piece.
func (p *Piece) Text(ctx context.Context, blobs *blob.Store) (string, error) {
	text, err := blobs.Bytes(ctx, p.log)
	if err != nil {
		return "", err
	}
	return string(text[p.skip:]), nil
}

// Tasks takes events in order: all of a loop's, or all of some stages or items. The zero value is ready.
type Tasks struct{ byStep map[uint64]*Task }

// Add returns what an event adds to a log, or nil.
func (t *Tasks) Add(event *eventsv1.Event) *Piece {
	if t.byStep == nil {
		t.byStep = map[uint64]*Task{}
	}
	task := cmp.Or(t.byStep[event.GetStep()], &Task{Source: "agent"})
	switch {
	case event.GetCheckRequested() != nil:
		check := event.GetCheckRequested().GetCheck()
		t.byStep[event.GetSeq()] = &Task{Source: check.GetGate(), Command: check.GetPurpose()}
	case event.GetQuestionAsked() != nil:
		t.byStep[event.GetSeq()] = &Task{Source: event.GetQuestionAsked().GetQuestion().GetName()}
	case event.GetTaskStarted() != nil:
		t.byStep[event.GetStep()] = &Task{Source: task.Source, Command: task.Command}
	}
	if output := event.GetTaskProgressed().GetOutput(); output.GetSize() > 0 {
		task.printed += output.GetSize()
		return &Piece{Task: task, log: output}
	}
	whole := cmp.Or(event.GetWorkDelivered().GetWork().GetLog(), event.GetCheckFinished().GetOutcome().GetLog(),
		event.GetStepDeferred().GetLog(), event.GetTaskHalted().GetLog(), event.GetQuestionAnswered().GetWork().GetLog())
	if whole.GetSize() <= task.printed {
		return nil
	}
	return &Piece{task, whole, task.printed}
}
