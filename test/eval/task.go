package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	pipelineFile = "pipeline.yaml"
	// memoryCap binds the loop and all that it starts, since some bugs eat memory without end.
	memoryCap = `ulimit -d 4194304 2>/dev/null; exec agentloop "$@"`
)

// task is one loop. It learns from others only if it is run in their folder.
type task struct {
	suite, name string
	// files is the project, with its pipelineFile.
	files map[string][]byte
	// arguments follow `run pipeline.yaml`.
	arguments []string
}

type state struct {
	Status     string
	Escalation *struct{ Reason, Detail string }
	Metrics    struct {
		Cycles int   `json:"total_cycles"`
		Input  int64 `json:"input_tokens"`
		Output int64 `json:"output_tokens"`
	}
}

// run returns an error if the loop says nothing of the model, as when its server is down.
func (t task) run(ctx context.Context, dir, settings string) (result, error) {
	t.files["agentloop.yaml"] = []byte(settings)
	for name, content := range t.files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return result{}, err
		}
	}
	started := time.Now()
	output, err := agentloop(ctx, dir, append([]string{"run", "--json", pipelineFile}, t.arguments...)...)
	var ended state
	if unread := json.Unmarshal(output, &ended); unread != nil || ended.Status == "running" {
		return result{}, errors.Join(err, ctx.Err(), errors.New("the loop did not end"))
	}
	done := result{
		Suite: t.suite, Task: t.name, Outcome: ended.Status, Cycles: ended.Metrics.Cycles,
		InputTokens: ended.Metrics.Input, OutputTokens: ended.Metrics.Output, Seconds: time.Since(started).Seconds(),
	}
	if why := ended.Escalation; why != nil && why.Reason == "infrastructure" {
		return result{}, errors.New(why.Detail)
	} else if why != nil {
		done.Outcome = why.Reason
	}
	events, err := agentloop(ctx, dir, "events", "--json")
	if err != nil {
		return result{}, err
	}
	for line := range bytes.Lines(events) {
		var event struct{ Type, Stage, Detail string }
		if err := json.Unmarshal(line, &event); err != nil {
			return result{}, err
		}
		// A blocked stage has no detail, and the verdict "agent" is no gate's.
		switch verdicts := strings.TrimPrefix(event.Detail, event.Stage+": "); {
		case event.Type != "stage_failed" || verdicts == "":
		case strings.HasPrefix(verdicts, "agent failed"):
			done.AgentFailures = append(done.AgentFailures, verdicts)
		default:
			done.Stopped = append(done.Stopped, verdicts)
		}
	}
	return done, nil
}

func agentloop(ctx context.Context, dir string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "sh", append([]string{"-c", memoryCap, "sh"}, arguments...)...)
	command.Dir, command.Cancel = dir, func() error { return command.Process.Signal(os.Interrupt) }
	output, err := command.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("agentloop %s: %s", arguments[0], bytes.TrimSpace(failed.Stderr))
	}
	return output, err
}
