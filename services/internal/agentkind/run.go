package agentkind

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// Task is a stage's task, with what a worker can do for it. The last four methods
// make what comes of them the stage's work, so a kind calls one of them, once.
type Task interface {
	Stage() string
	// Values fill in templates.
	Values() render.Values
	// Read returns a small file that an earlier stage handed on. If there is none, its error fails the work.
	Read(ctx context.Context, path string) ([]byte, error)

	// HandOn writes files, by path.
	HandOn(ctx context.Context, files map[string][]byte) error
	// RunProgram runs a program in a confined workspace, with the prompt on its standard input.
	RunProgram(ctx context.Context, program *eventsv1.CommandAgent) error
	// RunCLI is RunProgram for a coding CLI.
	RunCLI(ctx context.Context, agent *eventsv1.CliAgent) error
	// Converse has a model do the task, with tools or by its answer alone.
	Converse(ctx context.Context, agent *eventsv1.ModelAgent) error
}

// Run has an agent do a task. work is what the task's methods fill in.
func Run(ctx context.Context, task Task, agent *eventsv1.Agent, work *eventsv1.Work) error {
	if run := kindOf(agent).run; run != nil {
		return run(ctx, task, agent, work)
	}
	return fmt.Errorf("this worker does not know the agent of stage %s; upgrade it", task.Stage())
}
