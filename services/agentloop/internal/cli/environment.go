package cli

import (
	"context"
	"os"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/repository"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

// detectEnvironment adds to request what the project's workspaces need, and says so.
func (a *app) detectEnvironment(ctx context.Context, file pipelineFile, request *servicev1.SubmitRequest) error {
	spec := file.Spec()
	if spec.GetWorkspace() != eventsv1.Workspace_WORKSPACE_PROJECT || !a.settings.DetectEnvironment || request.GetRepository() != nil {
		return nil
	}
	commands := []string{request.GetInputs()[gate.TestCommandInput].GetText()}
	for _, stage := range spec.GetStages() {
		for _, check := range stage.GetGates() {
			commands = append(commands, check.GetOptions().GetFields()["run"].GetStringValue())
		}
	}
	found, err := repository.Inspect(ctx, repository.Project{
		Dir: a.dir, Given: pipeline.MergeEnvironments(request.GetEnvironment(), spec.GetEnvironment()),
		Commands: strings.Join(commands, "\n"), Getenv: os.Getenv, Elsewhere: a.onServer(),
	})
	if err != nil {
		return err
	}
	for _, line := range found.Lines() {
		a.display.Say(line)
	}
	request.Environment = found.AddTo(request.GetEnvironment())
	return nil
}
