package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

const (
	maxIDBytes          = 200
	defaultRedeliveries = 5
)

// Submit checks what a request says and refers to, and spells out its shorthand.
func (c checked) Submit(ctx context.Context, request *servicev1.SubmitRequest) (*servicev1.SubmitResponse, error) {
	request.Id = cmp.Or(request.GetId(), newID())
	ref, err := refOf(request)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkFields(request), checkLabels(request.GetLabels()), spellOutPipeline(request), c.checkInputs(request.GetInputs())); err != nil {
		return nil, err
	}
	if err := c.checkUploaded(ctx, ref.Namespace, request); err != nil {
		return nil, err
	}
	if err := c.checkSnapshot(ctx, ref.Namespace, request.GetSnapshot()); err != nil {
		return nil, err
	}
	if err := c.spellOutFiles(ctx, ref.Namespace, request); err != nil {
		return nil, err
	}
	return c.gateway.Submit(ctx, request)
}

// Submit binds the pipeline, holds it to the namespace, and writes the loop's first event.
func (g *gateway) Submit(ctx context.Context, request *servicev1.SubmitRequest) (*servicev1.SubmitResponse, error) {
	who, err := g.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	if !who.namespace.Open || request.GetRepository() != nil {
		// A repeat costs nothing, and is answered whatever the namespace allows by now.
		switch ref, state, err := g.load(ctx, request); {
		case err == nil && state.Request.GetFingerprint() == fingerprint(request):
			view, err := g.settle(ctx, request, nil)
			return &servicev1.SubmitResponse{Loop: view}, err
		case err == nil:
			return nil, named(ref, loop.ErrIDTaken)
		case status.Code(err) != codes.NotFound:
			return nil, err
		}
	}
	submitted, err := g.validate(who.namespace, request)
	if err == nil {
		err = cmp.Or(admission.Admit(who.namespace, submitted), blob.CheckInline(request))
	}
	if err != nil {
		return nil, invalid("%v", err)
	}
	rule, err := ruleFor(who.namespace, request.GetRepository())
	if err := cmp.Or(err, checkSources(submitted), g.checkGivenFiles(ctx, request, submitted)); err != nil {
		return nil, err
	}
	if err := g.countSubmission(ctx, who.namespace); err != nil {
		return nil, err
	}
	if err := g.fetch(ctx, who.namespace.Name, rule, submitted); err != nil {
		return nil, err
	}
	submitted.By = who.Name
	g.Tracing.Begin(ctx, submitted)
	view, err := g.settle(ctx, request, loop.Submit{Request: submitted})
	return &servicev1.SubmitResponse{Loop: view}, err
}

func (g *gateway) validate(namespace *tenancy.Namespace, request *servicev1.SubmitRequest) (*eventsv1.Submitted, error) {
	if size := int64(len(request.GetGoal())); size > g.Limits.Goal {
		return nil, fmt.Errorf("the goal is %d bytes, over the limit of %d (limits.goal); pass it as a file with --input NAME=@PATH", size, g.Limits.Goal)
	}
	// Only a shared pipeline's name is left in a request by now.
	given, shared := request.GetInputs(), request.GetPipeline()
	if shared != "" {
		var err error
		if given, err = admission.SharedInputs(namespace, shared, given); err != nil {
			return nil, err
		}
		request.PipelineSource, request.PipelineFile = namespace.Pipelines[shared].Source, shared
	}
	language, err := languageOf(given, request.GetLanguage())
	if err != nil {
		return nil, err
	}
	binding := admission.WithOperator(namespace, pipeline.Request{
		Goal: request.GetGoal(), Inputs: given, Agents: request.GetAgents(), Environment: request.GetEnvironment(),
		Prices: request.GetPrices(), Budget: request.GetBudget(), Language: language,
	})
	bound, inputs, agents, err := g.bind(request, binding)
	if err == nil {
		// The pipeline may give the input a default.
		language, err = languageOf(inputs, language)
	}
	if err != nil {
		return nil, err
	}
	planner, distiller, err := advisors(request, agents, binding.Prices)
	if err != nil {
		return nil, err
	}
	if request.GetDistiller() == "" && admission.Distiller(namespace, distiller, shared != "") != nil {
		distiller = nil // Nobody asked for it.
	}
	switch project := bound.GetWorkspace() == eventsv1.Workspace_WORKSPACE_PROJECT; {
	case request.GetRepository() != nil && (!project || request.GetSnapshot() != nil):
		return nil, fmt.Errorf("%s: a repository serves only a pipeline with `workspace: project`, in place of a snapshot", bound.GetName())
	case request.GetRepository() == nil && project != (request.GetSnapshot() != nil):
		return nil, fmt.Errorf("%s: send a snapshot or a repository with `workspace: project`, and only then", bound.GetName())
	}
	if err := g.checkWorkers(append(slices.Collect(maps.Values(bound.GetAgents())), planner, distiller)); err != nil {
		return nil, err
	}
	redeliveries := int32(defaultRedeliveries)
	if request.MaxRedeliveries != nil {
		redeliveries = max(0, request.GetMaxRedeliveries())
	}
	return &eventsv1.Submitted{
		Pipeline: bound, Goal: request.GetGoal(), Inputs: inputs, Labels: request.GetLabels(),
		Project: request.GetProject(), Language: language, Snapshot: request.GetSnapshot(), Repository: request.GetRepository(), Shared: shared,
		Pool: cmp.Or(request.GetPool(), tenancy.Default), ByPool: g.PoolAlive == nil, Fingerprint: fingerprint(request), MaxRedeliveries: redeliveries, Planner: planner, Distiller: distiller,
	}, nil
}

func (g *gateway) checkWorkers(agents []*eventsv1.Agent) error {
	for _, agent := range agents {
		if pool := agent.GetWorker().GetPool(); pool != "" && g.PoolAlive != nil {
			return fmt.Errorf("the agent {worker: %s} needs a server that its worker can join; start `agentloop serve`, and give --server", pool)
		}
	}
	return nil
}

func languageOf(inputs map[string]*eventsv1.Input, project string) (string, error) {
	asked := cmp.Or(inputs["language"].GetText(), project, "en")
	language, known := settings.Language(asked)
	if !known {
		return "", fmt.Errorf("the language %q is not supported; use en or ja", asked)
	}
	return language, nil
}

// bind also returns every agent that the request names, used or not.
func (g *gateway) bind(request *servicev1.SubmitRequest, binding pipeline.Request) (*eventsv1.Pipeline, map[string]*eventsv1.Input, map[string]*eventsv1.Agent, error) {
	if request.GetPlanner() != "" {
		undrafted, err := pipeline.Undrafted(binding)
		return undrafted, request.GetInputs(), binding.Agents, err
	}
	parsed, err := g.parse(cmp.Or(request.GetPipelineFile(), "pipeline"), request.GetPipelineSource())
	if err != nil {
		return nil, nil, nil, err
	}
	bound, inputs, err := parsed.Bind(binding)
	return bound, inputs, parsed.AgentsWith(binding.Agents), err
}

// parse keeps its latest results, since a batch submits one file again and again.
func (g *gateway) parse(file string, source []byte) (*pipeline.Pipeline, error) {
	key := blob.Hash(source) + file
	if parsed, known := g.parsed.Get(key); known {
		return parsed, nil
	}
	g.parsing <- struct{}{}
	defer func() { <-g.parsing }()
	parsed, err := pipeline.Parse(file, source, pipeline.Limits{FileBytes: g.Limits.Pipeline, Stages: g.Limits.Stages, Items: g.Limits.Items})
	if err == nil {
		g.parsed.Add(key, parsed)
	}
	return parsed, err
}

// advisors returns the agents that the planner and the compressor may ask.
func advisors(request *servicev1.SubmitRequest, agents map[string]*eventsv1.Agent, prices map[string]*eventsv1.Price) (planner, distiller *eventsv1.Agent, err error) {
	named := func(setting, name string) *eventsv1.Agent {
		if name != "" && agents[name] == nil {
			err = fmt.Errorf("the %s is agent %q, which does not exist; add it under agents in agentloop.yaml", setting, name)
		}
		return pipeline.Priced(agents[name], prices)
	}
	name := request.GetDistiller()
	if name == "" && agents[pipeline.DefaultAgent].GetModel() != nil {
		name = pipeline.DefaultAgent
	}
	if name != "none" {
		distiller = named("distiller", name)
	}
	planner = named("planner", request.GetPlanner())
	return planner, distiller, err
}

func checkID(id string) error {
	if id == "" || len(id) > maxIDBytes || strings.ContainsFunc(id, unicode.IsControl) {
		return rpc.BadField("id", "%.40q is not usable as a loop's ID; use 1 to %d bytes of text on one line", id, maxIDBytes)
	}
	return nil
}

// fingerprint is stored, so its recipe must never change.
func fingerprint(request *servicev1.SubmitRequest) string {
	sum := sha256.New()
	if shared := request.GetPipeline(); shared != "" {
		fmt.Fprintf(sum, "shared %x %x\n", shared, request.GetGoal())
	} else {
		fmt.Fprintf(sum, "%x %x\n", request.GetPipelineSource(), request.GetGoal())
	}
	if from := request.GetRepository(); from != nil {
		fmt.Fprintf(sum, "repository %x %x\n", from.GetUrl(), from.GetRef())
	}
	for _, name := range slices.Sorted(maps.Keys(request.GetInputs())) {
		input := request.GetInputs()[name]
		fmt.Fprintf(sum, "%x %x\n", name, input.GetText())
		for _, file := range input.GetFiles() {
			fmt.Fprintf(sum, "\t%x %s\n", file.GetPath(), file.GetAfter().GetBlob().GetSha256())
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
