package loop

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// Learnt is the outcome of a Learn step.
type Learnt struct {
	Step    uint64
	Learned *eventsv1.Learned
}

func (in Learnt) decide(t *transition) error {
	return t.finish(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_Learned{Learned: in.Learned}}, nil)
}

// Planned is the outcome of a Plan step.
type Planned struct {
	Step uint64
	Plan *eventsv1.Planned
}

func (in Planned) decide(t *transition) error {
	return t.finish(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_Planned{Planned: in.Plan}}, t.advance)
}

// NeedsCheck is the outcome of a Verify or Plan step that cannot judge without a run.
type NeedsCheck struct {
	Step  uint64
	Check *eventsv1.Check
}

func (in NeedsCheck) decide(t *transition) error {
	requested := &eventsv1.CheckRequested{Check: in.Check}
	return t.finish(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_CheckRequested{CheckRequested: requested}}, nil)
}

// Judged is the outcome of a Verify step: the verdicts on the files with this digest,
// from every gate but a person's.
type Judged struct {
	Step     uint64
	Digest   string
	Verdicts []*eventsv1.Verdict
}

func (in Judged) decide(t *transition) error {
	step := t.Step(in.Step)
	if step == nil {
		return ErrStale
	}
	return t.finish(in.event(t.Unit(step.Stage, step.Item)), t.advance)
}

func (in Judged) event(stage *Stage) *eventsv1.Event {
	for _, verdict := range in.Verdicts {
		if !verdict.GetPassed() {
			failed := &eventsv1.StageFailed{Digest: in.Digest, Verdicts: in.Verdicts}
			return &eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_StageFailed{StageFailed: failed}}
		}
	}
	if stage != nil && stage.NeedsApproval() {
		requested := &eventsv1.ApprovalRequested{Digest: in.Digest, Verdicts: in.Verdicts}
		return &eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_ApprovalRequested{ApprovalRequested: requested}}
	}
	passed := &eventsv1.StagePassed{Digest: in.Digest, Verdicts: in.Verdicts}
	return &eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_StagePassed{StagePassed: passed}}
}

// Compressed is the outcome of a Compress step.
type Compressed struct {
	Step  uint64
	Cases []*eventsv1.SavedCase
}

func (in Compressed) decide(t *transition) error {
	compressed := &eventsv1.Compressed{Cases: in.Cases}
	return t.finish(&eventsv1.Event{Step: in.Step, Kind: &eventsv1.Event_Compressed{Compressed: compressed}}, t.afterCompress)
}

// finish closes a step with its result, and then does what follows, if anything.
func (t *transition) finish(result *eventsv1.Event, then func()) error {
	if t.Step(result.GetStep()) == nil {
		return ErrStale
	}
	t.emit(result)
	if then != nil {
		then()
	}
	return nil
}
