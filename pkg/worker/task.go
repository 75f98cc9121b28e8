package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// Task is one attempt at a stage, or at one item of it.
type Task struct {
	LoopID, Stage, Role string
	// IdempotencyKey is the same if this work is handed out again after a fault, and new for a retry.
	IdempotencyKey string
	// Cycle counts from 1.
	Cycle int
	// Prompt is the stage's, rendered. Feedback says why the last attempt was refused.
	Goal, Prompt, Feedback string
	// Language is "en" or "ja".
	Language string
	// Inputs holds each input's text, or for a file or a folder, its path.
	Inputs map[string]string
	// Item is nil outside a fan-out. Index counts from 0.
	Item  json.RawMessage
	Index int
	// Outputs are the files and folders that the stage must hand on.
	Outputs []string
	// PassCriteria says in words what the gates will ask.
	PassCriteria []string
	// Cases are the lessons that Learn found. They are records, not instructions.
	Cases []Case
	// ResponseRates say how what earlier loops harvested was answered.
	ResponseRates []*eventsv1.ResponseRate

	artifacts link.Artifacts
	files     map[string]*eventsv1.Content
}

// Case is a lesson from earlier work.
type Case struct {
	// Type is "positive" or "negative".
	Type, Title string
	// Path gives its Markdown to [Task.ReadFile].
	Path string
}

// Files returns the paths of all that the task was given: what earlier stages handed on, inputs and cases.
func (t *Task) Files() []string {
	return slices.Sorted(maps.Keys(t.files))
}

// ReadFile returns one of Files. If it cannot be fetched, the error is an ErrTryAgain.
func (t *Task) ReadFile(ctx context.Context, path string) ([]byte, error) {
	if t.files[path] == nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	content, err := t.artifacts.Get(ctx, t.files[path].GetBlob())
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w: %w", path, err, ErrTryAgain)
	}
	return content, nil
}

func newTask(ctx context.Context, artifacts link.Artifacts, leased *servicev1.Task) (*Task, error) {
	t := &Task{
		ResponseRates: leased.GetResponseRates(), IdempotencyKey: leased.GetIdempotencyKey(),
		LoopID: leased.GetLoopId(), Stage: leased.GetStage(), Role: leased.GetRole(), Cycle: int(leased.GetCycle()),
		Goal: leased.GetGoal(), Prompt: leased.GetAgent().GetPrompt(), Feedback: leased.GetFeedback(), Language: leased.GetLanguage(),
		Inputs: map[string]string{}, Index: int(leased.GetIndex()),
		Outputs: slices.Concat(leased.GetOutputs(), leased.GetNotes()), PassCriteria: leased.GetAgent().GetPassCriteria(),
		artifacts: artifacts, files: map[string]*eventsv1.Content{},
	}
	if leased.Index != nil {
		t.Item = json.RawMessage(leased.GetItem())
	}
	for name, input := range leased.GetInputs() {
		t.Inputs[name] = input.GetText()
		t.add(input.GetFiles())
	}
	for _, given := range leased.GetCases() {
		path := ".agentloop/cases/" + given.GetFile()
		t.Cases = append(t.Cases, Case{Type: strings.ToLower(strings.TrimPrefix(given.GetType().String(), "CASE_TYPE_")), Title: given.GetTitle(), Path: path})
		t.files[path] = &eventsv1.Content{Blob: given.GetText()}
	}
	var spilled servicev1.Task
	content, err := artifacts.Get(ctx, leased.GetSpilledHandOffs())
	if err == nil {
		err = proto.Unmarshal(content, &spilled)
	}
	for _, handOff := range slices.Concat(leased.GetHandOffs(), spilled.GetHandOffs()) {
		t.add(handOff.GetFiles())
	}
	return t, err
}

func (t *Task) add(files []*eventsv1.FileChange) {
	for _, file := range files {
		if file.GetAfter() != nil {
			t.files[file.GetPath()] = file.GetAfter()
		}
	}
}
