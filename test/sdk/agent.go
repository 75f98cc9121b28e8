package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/worker"
)

func act(ctx context.Context, task *worker.Task) (worker.Result, error) {
	note(task, "started", task.IdempotencyKey)
	switch task.Stage {
	case "hold":
		return hold(ctx, task)
	case "fail":
		return fail(task)
	case "double":
		content, err := task.ReadFile(ctx, task.Inputs["data"])
		return out(bytes.Repeat(content, 2)), err
	case "scatter":
		result := out([]byte(`["a", {"鍵": 2}]`))
		for i := range 800 {
			result.Files[fmt.Sprintf("parts/%d", i)] = fmt.Appendf(nil, "%4000d", i)
		}
		return result, nil
	case "ask":
		if !strings.Contains(task.Feedback, "account 12") {
			return worker.Result{Blocked: "which account?"}, nil
		}
	}
	return describe(ctx, task)
}

func out(content []byte) worker.Result {
	return worker.Result{Files: map[string][]byte{"out": content}, Usage: &eventsv1.Usage{InputTokens: 7}}
}

func boxed(task *worker.Task, name string) string {
	return filepath.Join(os.Getenv("BOX"), task.LoopID+"."+name)
}

func note(task *worker.Task, name, line string) {
	if file, err := os.OpenFile(boxed(task, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		_ = file.Close()
	}
}

func hold(ctx context.Context, task *worker.Task) (worker.Result, error) {
	for {
		if _, err := os.Stat(boxed(task, "go")); err == nil {
			return out([]byte("held")), nil
		}
		select {
		case <-ctx.Done():
			note(task, "stopped", "stopped")
			return out([]byte("stopped")), nil
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func fail(task *worker.Task) (worker.Result, error) {
	_, err := os.Stat(boxed(task, "feedback"))
	note(task, "feedback", task.Feedback)
	result := out([]byte("at last"))
	switch {
	case err != nil:
		return result, fmt.Errorf("the database is down: %w", worker.ErrTryAgain)
	case task.Cycle == 1:
		return result, errors.New("no luck \xff")
	case task.Cycle == 2:
		panic("oh dear")
	case task.Cycle == 3:
		result.Files["out/../stray"] = nil
	}
	result.Lessons = []*eventsv1.Lesson{{Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: "Luck is no plan", Dont: []string{"count on it"}}}
	return result, nil
}

func describe(ctx context.Context, task *worker.Task) (worker.Result, error) {
	files, paths := map[string]string{}, task.Files()
	for _, path := range paths[max(0, len(paths)-20):] {
		content, err := task.ReadFile(ctx, path)
		if err != nil {
			return worker.Result{}, err
		}
		files[path] = strings.TrimSpace(string(content))
	}
	var cases []string
	for _, given := range task.Cases {
		cases = append(cases, given.Type+" "+files[given.Path])
	}
	told, err := json.Marshal(map[string]any{
		"role": task.Role, "goal": task.Goal, "prompt": task.Prompt, "feedback": task.Feedback, "inputs": task.Inputs, "item": task.Item, "index": task.Index,
		"files": files, "cases": cases, "trace": trace.SpanContextFromContext(ctx).TraceID().String(),
	})
	return out(told), err
}
