package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

type runOptions struct {
	id, pool       string
	repo, ref      string
	inputs, labels []string
	apply          bool
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	command := &cobra.Command{
		Use:   "run PIPELINE [GOAL]",
		Short: "Run one loop until it ends or needs a person",
		Long:  "Run one loop until it ends or needs a person. PIPELINE is a file, a built-in pipeline, a shared one as NAME@VERSION, or auto to have one drafted.",
		Example: `  agentloop run bugfix "Parse drops the last line" --input test_command="make test"
  agentloop run release-notes.yaml --input changes=@CHANGELOG.md`,
		Args:              arguments(1, 2),
		ValidArgsFunction: completePipeline,
		RunE: func(command *cobra.Command, args []string) error {
			return a.run(command.Context(), args[0], strings.Join(args[1:], ""), options)
		},
	}
	command.Flags().StringArrayVar(&options.inputs, "input", nil, "an input, as `name=text`, or name=@path for a file or folder (@@ starts text with an @)")
	command.Flags().StringArrayVar(&options.labels, "label", nil, "a label, as `key=value`")
	command.Flags().StringVar(&options.id, "id", "", "the loop's `ID`; the same pipeline, goal and inputs join that loop")
	command.Flags().StringVar(&options.pool, "pool", "", "with a server, the `name` of the pool for stages that name none")
	command.Flags().StringVar(&options.repo, "repo", "", "take the workspace from the git repository at this `URL`, and not from this folder")
	command.Flags().StringVar(&options.ref, "ref", "", "that repository's `branch`, tag or whole commit ID (default its default branch)")
	a.bindFollowing(command, &options.apply)
	return command
}

// bindFollowing adds the flags of a command that follows a loop.
func (a *app) bindFollowing(command *cobra.Command, apply *bool) {
	command.Flags().BoolVar(apply, "apply", false, "put the verified change in the working tree")
	command.Flags().BoolVar(&a.detach, "detach", false, "with a server, return at once instead of following the loop")
	command.MarkFlagsMutuallyExclusive("apply", "detach")
}

func (a *app) run(ctx context.Context, name, goal string, options runOptions) error {
	view, err := a.start(ctx, name, goal, options)
	if err != nil {
		return err
	}
	return a.attend(ctx, view, 0, options.apply)
}

func (a *app) start(ctx context.Context, name, goal string, options runOptions) (*servicev1.Loop, error) {
	file, err := a.pipelineToRun(ctx, name)
	if err != nil {
		return nil, err
	}
	request, paths, err := a.request(file, goal, options)
	if err != nil {
		return nil, a.withAgentAdvice(ctx, err)
	}
	if err := a.prepare(ctx, file, request, paths, options.pool); err != nil {
		return nil, err
	}
	submitted, err := a.submit(ctx, request)
	if err != nil {
		return nil, err
	}
	a.display.Say(fmt.Sprintf("loop %s: %s", request.GetId(), file.Spec().GetName()))
	return submitted.GetLoop(), nil
}

// prepare connects, uploads what request refers to, and gives it a pool.
func (a *app) prepare(ctx context.Context, file pipelineFile, request *servicev1.SubmitRequest, paths map[string]string, pool string) error {
	if err := a.detectEnvironment(ctx, file, request); err != nil {
		return err
	}
	removeCopies, err := a.ingest(ctx, file.Spec().GetInputs(), request.GetInputs(), paths)
	if err == nil {
		err = a.connect(ctx)
	}
	if err == nil {
		err = a.upload(ctx, request, paths, file.Spec().GetWorkspace())
	}
	if removeCopies(); err != nil {
		return err
	}
	own, err := a.startWorker(ctx)
	if err != nil {
		return err
	}
	request.Pool = cmp.Or(own, pool)
	return nil
}

// request checks all that can be checked before anything is written. It returns
// the paths of the inputs that are still to be uploaded, by name.
func (a *app) request(file pipelineFile, goal string, options runOptions) (*servicev1.SubmitRequest, map[string]string, error) {
	texts, err := pairs("input", options.inputs)
	if err == nil && file.builtin && strings.TrimSpace(goal+texts["report"]) == "" {
		return nil, nil, fmt.Errorf(`%s needs a goal; say what to do: agentloop run %[1]s "GOAL"`, file.name)
	}
	request, paths, err := a.draftRequest(file, goal, options)
	if err != nil {
		return nil, nil, err
	}
	bound, _, err := file.Bind(pipeline.Request{
		Goal: goal, Inputs: request.GetInputs(), Agents: a.settings.Agents, Environment: a.settings.Environment, Prices: a.settings.Prices, Budget: a.settings.Budget,
	})
	// A server has agents of its own, so only it can tell.
	if err != nil && !a.onServer() {
		return nil, nil, err
	}
	a.warnUnpriced(bound)
	return request, paths, nil
}

// draftRequest is request for inputs that may still be added to.
func (a *app) draftRequest(file pipelineFile, goal string, options runOptions) (*servicev1.SubmitRequest, map[string]string, error) {
	labels, labelErr := pairs("label", options.labels)
	texts, inputErr := pairs("input", options.inputs)
	if err := cmp.Or(labelErr, inputErr, checkText("the goal", goal), checkText("--id", options.id)); err != nil {
		return nil, nil, err
	}
	from, err := repositoryOf(options)
	if err != nil {
		return nil, nil, err
	}
	_, given := file.shared.GetInputs()[gate.TestCommandInput]
	// This folder says nothing of another repository's tests.
	if (file.NeedsTestCommand() || file.planner != "") && strings.TrimSpace(texts[gate.TestCommandInput]) == "" && !given && from == nil {
		if found, err := a.testCommand(); err == nil {
			a.display.Say("tests: " + found)
			texts[gate.TestCommandInput] = found
		} else if file.planner == "" {
			return nil, nil, err
		}
	}
	inputs, paths, err := splitInputs(texts)
	if err != nil {
		return nil, nil, err
	}
	request := &servicev1.SubmitRequest{
		Id:             cmp.Or(options.id, time.Now().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6])),
		PipelineSource: file.source, PipelineFile: file.name, Goal: goal, Inputs: inputs, Labels: labels,
		Project: a.settings.Project, Language: a.settings.Language, Agents: a.settings.Agents, Environment: a.settings.Environment,
		MaxRedeliveries: new(int32(a.settings.Redeliveries)), Prices: a.settings.Prices, Budget: a.settings.Budget,
		Planner: file.planner, Distiller: a.settings.Distiller, Repository: from,
	}
	if file.shared != nil {
		request.Pipeline, request.PipelineSource = file.name, nil
	}
	return request, paths, nil
}

func repositoryOf(options runOptions) (*eventsv1.Repository, error) {
	if options.repo == "" {
		if options.ref != "" {
			return nil, errors.New("--ref is a place in a repository; give --repo too")
		}
		return nil, nil
	}
	address := options.repo
	// The engine may run in another folder.
	if info, err := os.Stat(address); err == nil && info.IsDir() {
		if address, err = filepath.Abs(address); err != nil {
			return nil, err
		}
	}
	return &eventsv1.Repository{Url: address, Ref: options.ref}, checkText("--repo or --ref", address+options.ref)
}

// warnUnpriced names the agents whose spending a budget in money may not see.
func (a *app) warnUnpriced(bound *eventsv1.Pipeline) {
	for _, name := range slices.Sorted(maps.Keys(bound.GetAgents())) {
		if agent := bound.GetAgents()[name]; bound.GetBudget().GetCostUsd() > 0 && agent.GetPrice() == nil && (agent.GetModel() != nil || agent.GetCli() != nil) {
			a.display.Warn(fmt.Sprintf("agent %q has no price, so the budget's cost_usd counts only what cost it reports itself", name))
		}
	}
}

func splitInputs(texts map[string]string) (inputs map[string]*eventsv1.Input, paths map[string]string, err error) {
	inputs, paths = map[string]*eventsv1.Input{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text, isPath := strings.CutPrefix(texts[name], "@")
		if isPath && !strings.HasPrefix(text, "@") {
			// A shell leaves the ~ of name=@~/file alone.
			if rest, inHome := strings.CutPrefix(text, "~/"); inHome {
				text = filepath.Join(os.Getenv("HOME"), rest)
			}
			if _, err := os.Stat(text); err != nil {
				return nil, nil, fmt.Errorf("--input %s: %s: %w; check the path, or write @@ for text that starts with an @", name, text, errors.Unwrap(err))
			}
			paths[name], text = text, ".agentloop/inputs/"+name
		}
		inputs[name] = &eventsv1.Input{Text: text}
	}
	return inputs, paths, nil
}

func (a *app) upload(ctx context.Context, request *servicev1.SubmitRequest, paths map[string]string, kind eventsv1.Workspace) (err error) {
	for name, path := range paths {
		if request.Inputs[name], err = workspace.ReadInput(ctx, a.engine.Blobs, name, path, a.settings.Limits.Artifact); err != nil {
			return fmt.Errorf("--input %s: %w", name, err)
		}
	}
	if kind == eventsv1.Workspace_WORKSPACE_PROJECT && request.GetRepository() == nil {
		request.Snapshot, err = workspace.Snapshot(ctx, a.engine.Blobs, a.dir, a.store.Path("snapshots"), a.settings.Limits.Artifact)
	}
	return err
}
