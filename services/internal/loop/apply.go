package loop

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Replay returns the state after events from the log.
func Replay(s *State, events []*eventsv1.Event) *State {
	next := s.clone()
	for _, event := range events {
		next.apply(event)
	}
	return next
}

func (s *State) apply(e *eventsv1.Event) {
	previous := s.Updated
	s.Seq, s.Updated = e.GetSeq(), e.GetTime().AsTime()
	s.lastPhase = cmp.Or(e.GetPhase(), s.lastPhase)
	s.compressed = false
	s.change(e.GetStage(), e.GetItem(), func(stage *Stage) { s.applyTo(stage, e, previous) })
}

// applyTo takes the stage or item that the event is about, if any.
func (s *State) applyTo(stage *Stage, e *eventsv1.Event, previous time.Time) {
	runs := s.runsOf(stage)
	s.trackWait(e)
	switch kind := e.GetKind().(type) {
	case *eventsv1.Event_Submitted:
		s.submit(kind.Submitted)
	case *eventsv1.Event_CycleStarted:
		s.Cycle, s.mayStart = e.GetCycle(), false
		if kind.CycleStarted.GetRetry() {
			s.retries++
		}
		s.open(Step{Kind: Learn})
	case *eventsv1.Event_Learned:
		s.Learned, s.Rates, s.learnedCycle = kind.Learned.GetCases(), kind.Learned.GetRates(), s.Cycle
		s.close(e.GetStep())
		s.open(Step{Kind: Plan})
	case *eventsv1.Event_Planned:
		s.close(e.GetStep())
		s.plan(kind.Planned)
	case *eventsv1.Event_StageReady:
		s.mayStart = false
		stage.read(s.Seq)
		s.begin(stage)
	case *eventsv1.Event_FannedOut:
		s.close(e.GetStep())
		s.fanOut(stage, kind.FannedOut)
	case *eventsv1.Event_TaskStarted:
		step, started := s.Step(e.GetStep()), kind.TaskStarted
		step.Attempt, step.Worker = started.GetAttempt(), started.GetWorker()
		step.Since, step.Deadline = s.Updated, started.GetDeadline().AsTime()
		step.Used, step.Printed, step.Pause = nil, 0, nil
	case *eventsv1.Event_TaskProgressed:
		step := s.Step(e.GetStep())
		step.Printed += kind.TaskProgressed.GetOutput().GetSize()
		s.spend(step, kind.TaskProgressed.GetUsage())
	case *eventsv1.Event_TaskPaused:
		s.pause(s.Step(e.GetStep()), kind.TaskPaused)
	case *eventsv1.Event_TaskHalted:
		s.spend(s.Step(e.GetStep()), kind.TaskHalted.GetUsage())
		// A question stays open for the escalation that follows to drop.
		if s.Step(e.GetStep()).Kind == AgentTask {
			s.close(e.GetStep())
			stage.Status = Pending
		}
	case *eventsv1.Event_WorkDelivered:
		stage.Work, stage.Delivered = kind.WorkDelivered.GetWork(), s.Seq
		stage.Digest = s.digest(stage)
		stage.Attempts++
		runs.Secrets = append(runs.Secrets, stage.Work.GetSecrets()...)
		s.spend(s.Step(e.GetStep()), stage.Work.GetUsage())
		s.close(e.GetStep())
		s.verify(stage)
	case *eventsv1.Event_CheckRequested:
		s.delegate(e.GetStep(), Step{Kind: CheckTask, Check: kind.CheckRequested.GetCheck()})
	case *eventsv1.Event_CheckFinished:
		runs.record(s.Step(e.GetStep()).Check.GetKey(), kind.CheckFinished.GetOutcome())
		s.returnToAsker(e.GetStep())
	case *eventsv1.Event_QuestionAsked:
		s.delegate(e.GetStep(), Step{Kind: QuestionTask, Question: kind.QuestionAsked.GetQuestion()})
	case *eventsv1.Event_QuestionAnswered:
		step, work := s.Step(e.GetStep()), kind.QuestionAnswered.GetWork()
		runs.answers = append(runs.answers, answer{step.Question.GetKey(), work})
		runs.Secrets = append(runs.Secrets, work.GetSecrets()...)
		s.spend(step, work.GetUsage())
		s.returnToAsker(e.GetStep())
	case *eventsv1.Event_StagePassed:
		s.settle(stage, e)
		s.pass(stage, kind.StagePassed.GetVerdicts())
	case *eventsv1.Event_StageFailed:
		s.settle(stage, e)
		s.fail(stage, kind.StageFailed.GetVerdicts())
	case *eventsv1.Event_ApprovalRequested:
		s.settle(stage, e)
		stage.Status, stage.Verdicts = Awaiting, kind.ApprovalRequested.GetVerdicts()
	case *eventsv1.Event_StageApproved:
		if stage.Status == Awaiting {
			s.pass(stage, append(slices.Clip(stage.Verdicts), approvedVerdict(kind.StageApproved)))
		}
		stage.Status, stage.Approval = Passed, kind.StageApproved
	case *eventsv1.Event_StageRejected:
		s.fail(stage, append(slices.Clip(stage.Verdicts), rejectedVerdict(kind.StageRejected)))
		stage.sentBack = s.Seq
	case *eventsv1.Event_CycleEnded:
		s.Ending = kind.CycleEnded.GetEnding()
		s.open(Step{Kind: Compress})
	case *eventsv1.Event_Compressed:
		s.close(e.GetStep())
		s.Saved = append(s.Saved, kind.Compressed.GetCases()...)
		s.Unsaved, s.compressed = len(s.Failures), true
	case *eventsv1.Event_Ended:
		s.Status = kind.Ended.GetStatus()
	case *eventsv1.Event_StepDeferred:
		s.deferStep(s.Step(e.GetStep()), kind.StepDeferred)
	case *eventsv1.Event_StepDue:
		step := s.Step(e.GetStep())
		if step.Woken = s.Seq; step.BackingOff() {
			step.NotBefore, step.Since = time.Time{}, s.Updated
		}
	case *eventsv1.Event_Escalated:
		s.Status, s.Escalation = eventsv1.Status_STATUS_ESCALATED, kind.Escalated
		s.EscalatedSeq, s.EscalatedAt = s.Seq, s.Updated
		s.reported = AddUses(s.reported, kind.Escalated.GetUses())
		s.dropSteps()
	case *eventsv1.Event_Resumed:
		s.sendBackRefused()
		s.resume(kind.Resumed, previous)
	case *eventsv1.Event_Restored:
		s.restore(kind.Restored, previous)
	case *eventsv1.Event_CancelRequested:
		s.Status, s.Escalation, s.Cancelled = eventsv1.Status_STATUS_RUNNING, nil, true
		s.dropSteps()
	}
}

func (s *State) submit(request *eventsv1.Submitted) {
	s.Request, s.Pool, s.Created = request, request.GetPool(), s.Updated
	s.Status, s.mayStart = eventsv1.Status_STATUS_RUNNING, true
	s.budget = s.Pipeline().GetBudget()
	s.takeStages()
}

func (s *State) takeStages() {
	s.graph = newGraph(s.Pipeline().GetStages())
	for _, spec := range s.Pipeline().GetStages() {
		s.Stages = append(s.Stages, Stage{Spec: spec})
	}
}

func (s *State) plan(planned *eventsv1.Planned) {
	s.plannedCycle, s.Bans, s.Guards = s.Cycle, planned.GetBans(), planned.GetGuards()
	if planned.GetDraft() != nil {
		s.adopt(planned.GetDraft())
	}
	cases := map[string]*eventsv1.Case{}
	for _, given := range planned.GetCases() {
		cases[given.GetFile()] = given
	}
	for _, plan := range planned.GetStages() {
		stage := s.Stage(plan.GetId())
		*stage = Stage{
			Spec: stage.Spec, Attempts: stage.Attempts, Feedback: plan.GetFeedback(), Prompt: cmp.Or(plan.GetPrompt(), stage.Prompt),
			Fan: stage.Fan.replanned(plan), planned: readingsOf(plan, cases), readings: stage.readings, sentBack: stage.sentBack,
		}
		for _, file := range plan.GetCases() {
			stage.Cases = append(stage.Cases, cases[file])
		}
	}
}

func (r *runs) record(key string, outcome *eventsv1.Outcome) {
	r.checks, r.Secrets = append(r.checks, finishedCheck{key, outcome}), append(r.Secrets, outcome.GetSecrets()...)
}

func (s *State) begin(stage *Stage) {
	if stage.Status == Held {
		s.verify(stage)
		return
	}
	stage.Status = Executing
	switch {
	case !stage.FansOut():
		s.open(Step{Kind: AgentTask, Stage: stage.Spec.GetId(), Item: stage.Item})
	case stage.Fan == nil || stage.Fan.base != s.base(stage):
		// Verdicts on work that stood on other files count for nothing.
		stage.Fan = nil
		s.open(Step{Kind: Split, Stage: stage.Spec.GetId()})
	}
}

func (s *State) verify(stage *Stage) {
	stage.Status, stage.Verified = Verifying, s.Seq
	s.open(Step{Kind: Verify, Stage: stage.Spec.GetId(), Item: stage.Item})
}

// settle ends the wait for a stage's verdicts.
func (s *State) settle(stage *Stage, e *eventsv1.Event) {
	s.close(e.GetStep())
	if stage.Fan != nil {
		s.gather(stage)
	}
}

func (s *State) pass(stage *Stage, verdicts []*eventsv1.Verdict) {
	stage.Status, stage.Verdicts = Passed, verdicts
	stage.judgeReadings()
	for _, given := range stage.Cases {
		if given.GetType() == eventsv1.CaseType_CASE_TYPE_NEGATIVE && !slices.Contains(s.Avoided, given.GetFile()) {
			s.Avoided = append(s.Avoided, given.GetFile())
		}
	}
}

func (s *State) fail(stage *Stage, verdicts []*eventsv1.Verdict) {
	stage.Status, stage.Verdicts = Failed, verdicts
	stage.judgeReadings()
	failure := Failure{s.Seq, s.Cycle, stage.Spec.GetId(), stage.Item, stage.Work, verdicts}
	if stage.Item > 0 {
		stage.Last = &failure
	}
	if stage.Item == 0 || s.teachesMore(failure) {
		s.Failures, s.Secrets = append(s.Failures, failure), append(s.Secrets, stage.own.Secrets...)
	}
}

func (s *State) deferStep(step *Step, deferred *eventsv1.StepDeferred) {
	s.spend(step, deferred.GetUsage())
	step.Fault, step.Worker, step.Since = deferred.GetCause(), "", s.Updated
	if deferred.GetHandedBack() {
		step.Woken = s.Seq
		return
	}
	step.Faults++
	if deferred.GetNotBefore() != nil {
		step.NotBefore, step.Woken = deferred.GetNotBefore().AsTime(), s.Seq
	}
}

// pause moves the deadline, since a time-out measures the work and not the provider.
func (s *State) pause(step *Step, paused *eventsv1.TaskPaused) {
	step.Pause, step.Since = nil, s.Updated
	if paused.GetUntil() != nil {
		step.Pause = paused
	}
	if step.Pause != nil && !step.Question.GetOptional() {
		step.Deadline = step.Deadline.Add(paused.GetUntil().AsTime().Sub(s.Updated))
	}
}

func (s *State) open(step Step) {
	step.ID, step.Woken, step.Since = s.Seq, s.Seq, s.Updated
	s.Steps = append(s.Steps, step)
}

func (s *State) close(id uint64) {
	if i, open := s.stepIndex(id); open {
		s.Steps = slices.Delete(s.Steps, i, i+1)
	}
}

// delegate closes a step in favour of a task that it needs done.
func (s *State) delegate(asker uint64, task Step) {
	asking := s.Step(asker)
	task.Asker, task.Stage, task.Item = asking.Kind, asking.Stage, asking.Item
	s.close(asker)
	s.open(task)
}

func (s *State) returnToAsker(task uint64) {
	done := s.Step(task)
	asker := Step{Kind: done.Asker, Stage: done.Stage, Item: done.Item}
	s.close(task)
	s.open(asker)
}
