package loop

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

type answer struct {
	key  string
	work *eventsv1.Work
}

// Answer returns what an agent made of the question with this key, or nil if it
// has not been asked.
func (r *runs) Answer(key string) *eventsv1.Work {
	if i := slices.IndexFunc(r.answers, func(given answer) bool { return given.key == key }); i >= 0 {
		return r.answers[i].work
	}
	return nil
}

// Ask is the outcome of a Plan, Verify or Compress step that wants an agent's answer first.
type Ask struct {
	Step     uint64
	Question *eventsv1.Question
}

func (in Ask) decide(t *transition) error {
	asked := &eventsv1.QuestionAsked{Question: in.Question}
	return t.finish(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_QuestionAsked{QuestionAsked: asked}}, nil)
}

func (t *transition) answer(task *Step, work *eventsv1.Work) {
	answered := &eventsv1.QuestionAnswered{Attempt: task.Attempt, Work: work}
	t.emit(&eventsv1.Event{Step: task.ID, Kind: &eventsv1.Event_QuestionAnswered{QuestionAnswered: answered}})
}

// NoPlan is the outcome of a Plan step that got no draft worth running. A
// person is called, and resuming plans again.
type NoPlan struct {
	Step   uint64
	Reason eventsv1.Reason
	Detail string
}

func (in NoPlan) decide(t *transition) error {
	if step := t.Step(in.Step); step == nil || step.Kind != Plan {
		return ErrStale
	}
	t.escalate(in.Reason, in.Detail)
	return nil
}

// With returns the loop as it would be with a draft's stages, none of them begun.
func (s *State) With(draft *eventsv1.Draft) *State {
	next := s.clone()
	next.adopt(draft)
	return next
}

// adopt leaves the budget alone: it is the person's, not the planner's.
func (s *State) adopt(draft *eventsv1.Draft) {
	s.Draft, s.Request = draft, proto.CloneOf(s.Request)
	s.Request.Pipeline, s.Request.Inputs = draft.GetPipeline(), draft.GetInputs()
	if draft.GetPipeline().GetWorkspace() != eventsv1.Workspace_WORKSPACE_PROJECT {
		s.Request.Snapshot = nil
	}
	s.takeStages()
}
