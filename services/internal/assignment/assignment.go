// Package assignment turns a loop's open task into what a worker is sent.
package assignment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Of returns all that a worker needs to do a task.
func Of(ctx context.Context, blobs *blob.Store, state *loop.State, step *loop.Step) (*servicev1.Task, error) {
	state = state.ForItem(step.Stage, step.Item)
	request := state.Request
	task := &servicev1.Task{
		Cycle: state.Cycle, Goal: request.GetGoal(), Inputs: request.GetInputs(), Language: request.GetLanguage(),
		Snapshot: request.GetSnapshot(), Environment: state.Pipeline().GetEnvironment(),
		Timeout: durationpb.New(state.Timeout(step)), MaxRedeliveries: request.GetMaxRedeliveries(),
	}
	var feedback []string
	stage := state.Stage(step.Stage)
	if stage != nil {
		task.Stage, task.Role, task.Cases = step.Stage, stage.Spec.GetRole(), stage.Cases
		task.Outputs, task.Notes, feedback = stage.Spec.GetOutputs(), stage.Spec.GetNotes(), []string{stage.Feedback}
	}
	if step.Item > 0 && stage.Last != nil {
		var refusals []*loop.Failure
		if len(stage.Last.Verdicts) > 0 {
			refusals = append(refusals, stage.Last)
		}
		own, err := situation.Feedback(ctx, blobs, state, step.Stage, refusals, stage.Last.Work)
		if err != nil {
			return nil, err
		}
		feedback = append(feedback, own)
	}
	for _, hint := range state.Hints {
		feedback = append(feedback, "A person says: "+hint)
	}
	task.Feedback = strings.TrimSpace(strings.Join(feedback, "\n\n"))
	switch step.Kind {
	case loop.CheckTask:
		describeCheck(task, state, step.Check)
	case loop.QuestionTask:
		Ask(task, step.Question)
	default:
		if err := describeStage(task, state, stage); err != nil {
			return nil, err
		}
	}
	if step.Item > 0 && step.Kind != loop.QuestionTask {
		giveItem(task, stage)
	}
	return task, nil
}

// IdempotencyKey counts the work that was handed in, and not cycles, since resuming after an outage starts a cycle too.
func IdempotencyKey(loopID string, state *loop.State, step *loop.Step) string {
	var delivered [2]int32
	if stage := state.Stage(step.Stage); stage != nil {
		delivered = [2]int32{stage.Attempts, state.Unit(step.Stage, step.Item).Attempts}
	}
	// A hash of the nanosecond would give away the gates' nonce.
	return blob.Hash(fmt.Appendf(nil, "%q %d %s %q %d %v %s%s",
		loopID, state.Created.Unix(), state.Request.GetFingerprint(), step.Stage, step.Item, delivered, step.Check.GetKey(), step.Question.GetKey()))[:32]
}

func describeStage(task *servicev1.Task, state *loop.State, stage *loop.Stage) error {
	for _, needed := range state.Upstream(stage.Spec.GetId()) {
		task.HandOffs = append(task.HandOffs, handOffs(needed)...)
	}
	values := situation.Values(state, stage)
	task.ResponseRates = situation.Rates(state)
	prompt, err := values.Text(stage.Spec.GetPrompt())
	task.Kind = &servicev1.Task_Agent{Agent: &servicev1.AgentTask{
		Agent: state.Pipeline().GetAgents()[stage.Spec.GetAgent()], Prompt: cmp.Or(stage.Prompt, rpc.Text(prompt)), PassCriteria: criteria(state, stage, values),
	}}
	return err
}

// criteria adds the guards and the phrases that cases ban, since they count whether or not Learn chose their case.
func criteria(state *loop.State, stage *loop.Stage, values render.Values) []string {
	const maxShown = 200
	own := slices.Clone(stage.Spec.GetPassCriteria())
	for i, criterion := range own {
		if stage.Item == 0 || !render.NamesItem(criterion) {
			continue
		}
		// The verifier refuses an item that does not fit.
		if built, err := gate.New(stage.Spec.GetGates()[i], values); err == nil {
			own[i] = built.Criterion()
		}
	}
	own = slices.Concat(own, boundCriteria(stage.Spec, values), guardCriteria(state.Guards))
	if len(state.Bans) == 0 || !slices.ContainsFunc(stage.Spec.GetGates(), gate.ReadsBans) {
		return own
	}
	var phrases []string
	for _, ban := range state.Bans[:min(len(state.Bans), maxShown)] {
		phrases = append(phrases, fmt.Sprintf("%.80q", ban.GetPhrase()))
	}
	return append(own, "none of these occurs, since cases ban them: "+strings.Join(phrases, ", "))
}

// boundCriteria says which files a stage may change.
func boundCriteria(spec *eventsv1.Stage, values render.Values) (criteria []string) {
	if len(spec.GetOnly()) > 0 {
		allowed := slices.Concat(spec.GetOutputs(), spec.GetNotes())
		for _, text := range spec.GetOnly() {
			// The verifier refuses an item that does not fit.
			if glob, err := values.Text(text); err == nil && !slices.Contains(allowed, glob) {
				allowed = append(allowed, rpc.Text(glob))
			}
		}
		criteria = append(criteria, "no file changes but "+strings.Join(allowed, ", "))
	}
	if len(spec.GetProtect()) > 0 {
		criteria = append(criteria, "none of these files changes: "+strings.Join(spec.GetProtect(), ", "))
	}
	return criteria
}

func guardCriteria(guards []*eventsv1.Guard) (criteria []string) {
	const maxShown = 20
	for _, guard := range guards {
		if guard.GetProposed() || len(criteria) == maxShown {
			continue
		}
		if _, err := casefile.CompileGuard(guard.GetPattern()); err == nil {
			criteria = append(criteria, fmt.Sprintf("no line that you add matches `%.200s`, which the case %.120q forbids", guard.GetPattern(), guard.GetCase().GetTitle()))
		}
	}
	return criteria
}

func describeCheck(task *servicev1.Task, state *loop.State, check *eventsv1.Check) {
	task.Kind = &servicev1.Task_Check{Check: check}
	if on := check.GetOnStage(); on != "" {
		task.HandOffs = []*servicev1.HandOff{{Stage: on, Files: state.Tree(on)}}
	}
	if check.GetBare() {
		task.Snapshot, task.Environment = nil, pipeline.WithoutProject(task.GetEnvironment())
	}
}

// Ask makes task that of answering a question.
func Ask(task *servicev1.Task, question *eventsv1.Question) {
	if task.GetStage() != "" {
		// A judge sees the work, and not how it came about.
		task.Notes, task.Feedback = nil, ""
	}
	task.Stage, task.Role, task.Cases, task.Outputs = question.GetName(), question.GetRole(), question.GetCases(), []string{question.GetOutput()}
	task.Kind = &servicev1.Task_Agent{Agent: &servicev1.AgentTask{Agent: question.GetAgent(), Prompt: question.GetPrompt(), Question: true}}
	if !question.GetInProject() {
		task.Snapshot, task.Inputs, task.Environment = nil, nil, pipeline.WithoutProject(task.GetEnvironment())
	}
	if question.GetOptional() {
		task.MaxRedeliveries = 0
	}
}
