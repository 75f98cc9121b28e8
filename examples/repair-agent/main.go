// Repair-agent is an example of a command agent. It does the five stages of the
// built-in bugfix pipeline for Go projects.
//
// It is not a language model. It needs an example in the bug report, such as
// "`Sum(2, 2)` returns 5, want 4", and it repairs only what one small edit can:
// it tries such edits until the example holds. Checking the rest of the suite is
// left to the gates, and what they refused reaches it only through the cases.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

const resultFile = ".agentloop/result.json"

// task is the part of the file at $AGENTLOOP_TASK that this agent uses.
type task struct {
	Stage  string            `json:"stage"`
	Goal   string            `json:"goal"`
	Inputs map[string]string `json:"inputs"`
	Cases  []givenCase       `json:"cases"`
}

type result struct {
	Summary string `json:"summary,omitempty"`
	Blocked string `json:"blocked,omitempty"`
}

// blockedError says why a task cannot honestly be done. It calls a person,
// where any other error fails the stage and spends a retry.
type blockedError string

func (e blockedError) Error() string { return string(e) }

// A stage works in the current folder, and returns a summary of what it did.
type stage func(context.Context, task, example) (string, error)

var stages = map[string]stage{
	"reproduce":  reproduce,
	"root_cause": findRootCause,
	"fix":        fix,
	"test":       runSuite,
	"document":   document,
}

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "repair-agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	given, err := readTask()
	if err != nil {
		return err
	}
	var outcome result
	outcome.Summary, err = work(ctx, given)
	if reason, ok := errors.AsType[blockedError](err); ok {
		outcome.Blocked = string(reason)
	} else if err != nil {
		return err
	}
	fmt.Println(outcome.Summary + outcome.Blocked)
	return writeJSON(resultFile, outcome)
}

func work(ctx context.Context, given task) (string, error) {
	do, ok := stages[given.Stage]
	if !ok {
		return "", blockedError(fmt.Sprintf("repair-agent knows only the stages of the bugfix pipeline, not %q", given.Stage))
	}
	reported, ok := findExample(given.Goal)
	if !ok {
		return "", blockedError("repair-agent reads no prose: the goal needs an example such as \"`Sum(2, 2)` returns 5, want 4\"")
	}
	return do(ctx, given, reported)
}

func readTask() (task, error) {
	path := os.Getenv("AGENTLOOP_TASK")
	if path == "" {
		return task{}, errors.New("AGENTLOOP_TASK is not set; name this program as an agent in agentloop.yaml, and agentloop will start it")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return task{}, err
	}
	var given task
	err = json.Unmarshal(text, &given)
	return given, err
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
