package auto

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	pivotFile    = "pivot.yaml"
	pivotTimeout = 3 * time.Minute
)

// Pivot is a change of approach after a failure. It has no way to touch a gate.
type Pivot struct {
	// Rewind is an earlier stage to run again, if any.
	Rewind string
	// Prompts replace those of stages that run, by ID.
	Prompts map[string]string
	// Note says what came of asking, for a person.
	Note string
}

// Pivot returns what the loop's planner makes of the failed stages, or else the
// input that asks it. Without a usable answer, the stages simply run again.
func (p Planner) Pivot(ctx context.Context) (Pivot, loop.Input, error) {
	failed := p.failed()
	if p.State.Request.GetPlanner() == nil || len(failed) == 0 {
		return Pivot{}, nil, nil
	}
	key := fmt.Sprint("pivot ", p.State.Cycle)
	answer := p.State.Answer(key)
	if answer == nil {
		question := pipeline.Aside(p.State.Request.GetPlanner())
		question.Key, question.Name, question.Purpose, question.Role = key, "pivot", "asking whether to pivot", role
		question.Output, question.Timeout = pivotFile, durationpb.New(pivotTimeout)
		var err error
		question.Prompt, err = p.pivotPrompt(ctx, failed)
		return Pivot{}, loop.Ask{Step: p.Step, Question: question}, err
	}
	text, err := p.read(ctx, answer, pivotFile)
	var pivot Pivot
	if err == nil {
		pivot, err = p.readPivot(text, failed)
	}
	if _, refused := errors.AsType[refusedError](err); refused {
		return Pivot{Note: "no pivot: " + err.Error()}, nil, nil
	}
	return pivot, nil, err
}

func (p Planner) failed() []string {
	var ids []string
	for _, stage := range p.State.Stages {
		if stage.Status == loop.Failed {
			ids = append(ids, stage.Spec.GetId())
		}
	}
	return ids
}

func (p Planner) readPivot(text string, failed []string) (Pivot, error) {
	var problems yamlfile.Problems
	root, err := yamlfile.Parse(pivotFile, []byte(text), &problems)
	if err != nil {
		return Pivot{}, refusedError{err}
	}
	fields := root.Fields([]string{"why", "rewind", "prompts"})
	pivot := Pivot{Rewind: fields.Get("rewind").Word(""), Prompts: map[string]string{}}
	if slices.Contains(failed, pivot.Rewind) {
		pivot.Rewind = ""
	}
	if pivot.Rewind != "" && !slices.ContainsFunc(failed, func(id string) bool { return p.State.Needs(id, pivot.Rewind) }) {
		fields.Get("rewind").Problem("no failed stage needs %s", yamlfile.Quote(pivot.Rewind))
	}
	for _, pair := range fields.Get("prompts").Pairs() {
		if p.State.Stage(pair.Key) == nil {
			problems.Add(pair.KeyAt, "there is no stage %s, and a pivot cannot add one", yamlfile.Quote(pair.Key))
		} else if prompt := pair.Value.Word(""); prompt != "" {
			pivot.Prompts[pair.Key] = prompt
		}
	}
	why := fields.Get("why").Word("no reason was given")
	if err := problems.Err(); err != nil {
		return Pivot{}, refusedError{err}
	}
	var moves []string
	if pivot.Rewind != "" {
		moves = append(moves, "rewinds to "+pivot.Rewind)
	}
	if len(pivot.Prompts) > 0 {
		moves = append(moves, "rewords "+strings.Join(slices.Sorted(maps.Keys(pivot.Prompts)), ", "))
	}
	if pivot.Note = "no pivot: " + why; len(moves) > 0 {
		pivot.Note = fmt.Sprintf("the planner %s: %s", strings.Join(moves, " and "), why)
	}
	return pivot, nil
}
