package loop

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// dropSteps withdraws all open work. What agents have delivered is kept.
func (s *State) dropSteps() {
	s.halted = 0
	for _, step := range s.Steps {
		switch kind := cmp.Or(step.Asker, step.Kind); kind {
		case AgentTask, Split:
			s.change(step.Stage, step.Item, func(stage *Stage) { stage.Status = Pending })
		case Verify:
			s.change(step.Stage, step.Item, func(stage *Stage) { stage.Status = Held })
		default:
			s.halted = kind
		}
	}
	for i := range s.Stages {
		if stage := &s.Stages[i]; stage.Fan != nil && stage.Status == Executing {
			stage.Status = Pending
		}
	}
	s.Steps = nil
}

func (s *State) resume(resumed *eventsv1.Resumed, idleSince time.Time) {
	s.Pool, s.budget = cmp.Or(resumed.GetPool(), s.Pool), raised(s.budget, resumed.GetBudget())
	if settings := resumed.GetSettings(); settings != nil {
		s.adoptSettings(settings)
	}
	if hint := resumed.GetFeedback(); hint != "" && !slices.Contains(s.Hints, hint) {
		s.Hints = append(s.Hints, hint)
	}
	s.wakeAll()
	if s.Escalation != nil {
		idleSince = s.EscalatedAt
		// Neither a verdict on waiting work nor a probe is a grant of retries.
		if s.Escalation.GetReason() != eventsv1.Reason_REASON_APPROVAL && !resumed.GetProbe() {
			s.retries, s.mayStart = 0, s.halted == 0
		}
		s.Status, s.Escalation = eventsv1.Status_STATUS_RUNNING, nil
		if s.halted != 0 {
			s.open(Step{Kind: s.halted})
		}
	}
	s.idle += s.Updated.Sub(idleSince)
}

func (s *State) adoptSettings(settings *eventsv1.Settings) {
	s.Request = proto.CloneOf(s.Request)
	s.Request.Pipeline.Agents, s.Request.Pipeline.Environment = settings.GetAgents(), settings.GetEnvironment()
	s.Request.Planner, s.Request.Distiller = settings.GetPlanner(), settings.GetDistiller()
}

// wakeAll offers every open step anew, whoever held it.
func (s *State) wakeAll() {
	for i := range s.Steps {
		step := &s.Steps[i]
		step.Worker, step.NotBefore, step.Woken, step.Since = "", time.Time{}, s.Seq, s.Updated
	}
}
