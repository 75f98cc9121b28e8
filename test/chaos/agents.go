package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/worker"
)

// serveFunctions is a worker of functionPool.
func serveFunctions(ctx context.Context, server string) error {
	config := worker.Config{Server: server, Pool: functionPool, Concurrency: workerSlots}
	return worker.Serve(ctx, config, func(ctx context.Context, task *worker.Task) (worker.Result, error) {
		run := &entry{taskName: taskName{Loop: task.LoopID, Stage: task.Stage, Cycle: task.Cycle}, Key: task.IdempotencyKey}
		if task.Item != nil {
			run.Item = task.Index + 1
		}
		content, err := act(ctx, run, task.Inputs["order"], func(path string) ([]byte, error) { return task.ReadFile(ctx, path) })
		if err != nil {
			return worker.Result{}, fmt.Errorf("%w: %w", err, worker.ErrTryAgain)
		}
		result := worker.Result{Files: map[string][]byte{task.Stage + ".txt": content}}
		if title, rule := wording(run.Lesson); run.Lesson != "" {
			result.Lessons = []*eventsv1.Lesson{{Type: eventsv1.CaseType_CASE_TYPE_POSITIVE, Title: title, Do: []string{rule}}}
		}
		return result, nil
	})
}

// commandAgent is the agent of commandPool.
func commandAgent(ctx context.Context) error {
	const tryAgain = 75
	if err := doCommand(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(tryAgain)
	}
	return nil
}

func doCommand(ctx context.Context) error {
	var task struct {
		Loop   string `json:"loop_id"`
		Stage  string
		Cycle  int
		Index  *int
		Inputs map[string]string
	}
	text, err := os.ReadFile(os.Getenv("AGENTLOOP_TASK"))
	if err == nil {
		err = json.Unmarshal(text, &task)
	}
	if err != nil {
		return err
	}
	run := &entry{taskName: taskName{Loop: task.Loop, Stage: task.Stage, Cycle: task.Cycle}, Key: os.Getenv("AGENTLOOP_IDEMPOTENCY_KEY")}
	if task.Index != nil {
		run.Item = *task.Index + 1
	}
	content, err := act(ctx, run, task.Inputs["order"], os.ReadFile)
	if title, rule := wording(run.Lesson); err == nil && run.Lesson != "" {
		err = os.WriteFile(".agentloop/result.json", fmt.Appendf(nil, `{"lessons": [{"type": "positive", "title": %q, "do": [%q]}]}`, title, rule), 0o644)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(task.Stage+".txt", content, 0o644)
}
