package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/inplace"
	"github.com/agentloop-dev/agentloop/services/internal/assignment"
	"github.com/agentloop-dev/agentloop/services/internal/evidence"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// loneWork is a folder for one gate to judge. It starts the engine only for a
// gate that needs the cases or an agent.
type loneWork struct {
	*inplace.Folder
	app *app
}

func (w loneWork) connect(ctx context.Context) error {
	if w.app.engine != nil {
		return nil
	}
	return w.app.connectToRead(ctx)
}

func (w loneWork) Bans(ctx context.Context) ([]*eventsv1.Ban, error) {
	if _, err := os.Stat(embedded.MemoryDir); os.IsNotExist(err) && !w.app.onServer() {
		return nil, nil
	}
	if err := w.connect(ctx); err != nil {
		return nil, err
	}
	listed, err := w.app.engine.Gateway.ListCases(ctx, &servicev1.ListCasesRequest{})
	w.app.warn(listed.GetWarnings())
	return situation.Bans(listed.GetCases(), ""), err
}

func (w loneWork) Ask(ctx context.Context, asked gate.Question) (gate.Answer, error) {
	chosen := w.app.settings
	if chosen.Agents[asked.Agent] == nil {
		return gate.Answer{}, fmt.Errorf(`the judge is agent %q, which does not exist; put "agents: {%[1]s: {model: provider/name}}" in agentloop.yaml`, asked.Agent)
	}
	if err := w.connect(ctx); err != nil {
		return gate.Answer{}, err
	}
	alone, err := w.app.alone()
	if err != nil {
		return gate.Answer{}, err
	}
	question := pipeline.ForJudge(chosen.Agents[asked.Agent], asked)
	task := &servicev1.Task{
		Cycle: 1, Language: chosen.Language, Environment: chosen.Environment, Timeout: question.GetTimeout(), MaxRedeliveries: int32(chosen.Redeliveries),
	}
	assignment.Ask(task, question)
	report := alone.Do(ctx, task)
	if fault := report.GetFault(); fault != nil {
		return gate.Answer{}, unreachable(fmt.Errorf("the judge could not run: %s", fault.GetCause()))
	}
	return evidence.AnswerIn(ctx, w.app.engine.Blobs, question, report.GetWork())
}
