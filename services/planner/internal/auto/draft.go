// Package auto plans with an agent: it has the stages of a loop picked or
// drafted, and after a failure lets the agent pivot. It trusts no answer.
//
// Like a gate, it is replayed: an answer or a run that is not in the log yet
// comes back as the input that asks for it.
package auto

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	role         = "Planner"
	draftFile    = "agentloop-plan.yaml"
	draftTries   = 3
	draftTimeout = 20 * time.Minute
)

// Every drafted stage is paid for, so a draft is held to less than a person's file.
var draftLimits = pipeline.Limits{FileBytes: 64 << 10, Stages: 20}

// Planner plans for one open Plan step.
type Planner struct {
	Blobs *blob.Store
	State *loop.State
	Step  uint64
}

// refusedError says why an answer will not do, in words for its author.
type refusedError struct{ error }

// Draft returns the loop's stages, or else the input that moves towards them.
// cases is called only if a question must be asked.
func (p Planner) Draft(ctx context.Context, cases func() ([]*eventsv1.Case, error)) (*eventsv1.Draft, loop.Input, error) {
	var last, why string
	for try := range draftTries {
		// A person who resumes the loop grants fresh tries.
		key := fmt.Sprint("draft ", p.State.EscalatedSeq, try)
		answer := p.State.Answer(key)
		if answer == nil {
			input, err := p.askForDraft(key, last, why, cases)
			return nil, input, err
		}
		if answer.GetBlocked() != "" {
			return nil, p.noPlan(eventsv1.Reason_REASON_BLOCKED, "the planner is blocked: "+answer.GetBlocked()), nil
		}
		var draft *eventsv1.Draft
		var err error
		if last, err = p.read(ctx, answer, draftFile); err == nil {
			draft, err = p.accept(ctx, last)
		}
		if pending, ok := errors.AsType[*evidence.NotRunError](err); ok {
			return nil, pending.Input(p.Step), nil
		}
		if _, refused := errors.AsType[refusedError](err); !refused {
			return draft, nil, err
		}
		why = err.Error()
	}
	return nil, p.noPlan(eventsv1.Reason_REASON_RETRIES_EXHAUSTED, fmt.Sprintf("%d drafts of the plan were refused, the last because: %s", draftTries, why)), nil
}

func (p Planner) noPlan(reason eventsv1.Reason, detail string) loop.Input {
	return loop.NoPlan{Step: p.Step, Reason: reason, Detail: detail}
}

func (p Planner) askForDraft(key, last, why string, cases func() ([]*eventsv1.Case, error)) (loop.Input, error) {
	if spent := p.State.Spent(time.Now()); spent != "" {
		return p.noPlan(eventsv1.Reason_REASON_BUDGET, spent), nil
	}
	question := &eventsv1.Question{
		Key: key, Name: "draft-plan", Purpose: "drafting the plan", Agent: p.State.Request.GetPlanner(), Role: role,
		Output: draftFile, InProject: true, Timeout: durationpb.New(draftTimeout),
	}
	if why != "" {
		question.Purpose = "the draft was refused, so drafting again: " + why
	}
	var promptErr, casesErr error
	question.Prompt, promptErr = p.draftPrompt(last, why)
	question.Cases, casesErr = cases()
	return loop.Ask{Step: p.Step, Question: question}, errors.Join(promptErr, casesErr)
}

// read returns the YAML of an answer.
func (p Planner) read(ctx context.Context, answer *eventsv1.Work, file string) (string, error) {
	if answer.GetFailure() != "" {
		return "", refusedError{errors.New(answer.GetFailure())}
	}
	text, err := situation.Answer(ctx, p.Blobs, answer, file, draftLimits.FileBytes)
	if err == nil && text == "" {
		err = refusedError{fmt.Errorf("%s is missing, empty or over %d KiB; write it", file, draftLimits.FileBytes>>10)}
	}
	return text, err
}

func (p Planner) accept(ctx context.Context, text string) (*eventsv1.Draft, error) {
	draft, err := p.bind(text)
	if err != nil {
		return nil, refusedError{err}
	}
	if draft.GetArchetype() != "" {
		return draft, nil
	}
	return draft, requireWork(ctx, p.Blobs, p.State.With(draft))
}

// bind puts an answer through the validation that a person's file gets.
func (p Planner) bind(text string) (*eventsv1.Draft, error) {
	project := p.State.Pipeline()
	request := pipeline.Request{
		Goal: p.State.Request.GetGoal(), Language: p.State.Request.GetLanguage(), Inputs: map[string]*eventsv1.Input{},
		Agents: project.GetAgents(), Environment: project.GetEnvironment(), Budget: project.GetBudget(),
	}
	archetype, err := readArchetype(text, request.Inputs)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Inputs, p.State.Request.GetInputs())
	draft := &eventsv1.Draft{Source: text + "\n", Archetype: archetype}
	var parsed *pipeline.Pipeline
	if source, picked := builtin.Source(archetype); picked {
		draft.Source = string(source)
		parsed, err = pipeline.Parse(archetype, source, pipeline.Limits{})
	} else {
		parsed, err = pipeline.ParseDraft(draftFile, []byte(text), draftLimits)
	}
	if err != nil {
		return nil, err
	}
	if parsed.Spec().GetWorkspace() != eventsv1.Workspace_WORKSPACE_PROJECT {
		request.Environment = pipeline.WithoutProject(request.Environment)
	}
	if err := admission.Stages(p.State.Request.GetAllowance(), parsed.Spec().GetStages()); err != nil {
		return nil, err
	}
	draft.Pipeline, draft.Inputs, err = parsed.Bind(request)
	return draft, err
}

// readArchetype returns the built-in pipeline that an answer picks, if any, and
// adds the test command that it offers.
func readArchetype(text string, inputs map[string]*eventsv1.Input) (string, error) {
	var problems yamlfile.Problems
	root, err := yamlfile.Parse(draftFile, []byte(text), &problems)
	if err != nil || !root.IsMapping() {
		return "", err
	}
	for _, pair := range root.Pairs() {
		if pair.Key != "archetype" {
			continue
		}
		for _, input := range root.Fields([]string{"archetype", "inputs"}).Get("inputs").Pairs() {
			// Any other input is a fact, such as a recipient or their consent, which a model could only invent.
			if inputs[input.Key] = (&eventsv1.Input{Text: input.Value.Text("")}); input.Key != gate.TestCommandInput {
				problems.Add(input.KeyAt, "only the user can give the input %s; remove it, and if it is needed, draft stages that do without", yamlfile.Quote(input.Key))
			}
		}
		name := strings.ToLower(pair.Value.Word(""))
		if _, known := builtin.Source(name); !known {
			pair.Value.Problem("there is no archetype %s; %s", yamlfile.Quote(name), yamlfile.Suggest(name, builtin.Names()))
		}
		return name, problems.Err()
	}
	return "", nil
}
