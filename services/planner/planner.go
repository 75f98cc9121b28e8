// Package planner is the service that does each cycle's Plan: which stages run,
// with which cases, and with what feedback from the last failure. A loop
// that was submitted without stages gets them here.
package planner

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/planner/internal/auto"
)

// Config is what a planner needs.
type Config struct {
	Log    *eventlog.Log
	Blobs  *blob.Buckets
	Memory servicev1.MemoryServiceClient
}

// Run does every Plan step until ctx ends.
func Run(ctx context.Context, config Config) error {
	return config.Log.Serve(ctx, loop.Plan, config.plan)
}

func (c Config) plan(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	blobs := c.Blobs.Store(ref.Namespace)
	plan, advisor := &eventsv1.Planned{}, auto.Planner{Blobs: blobs, State: state, Step: step.ID}
	var first loop.Input
	var err error
	if len(state.Stages) == 0 {
		plan.Draft, first, err = advisor.Draft(ctx, func() ([]*eventsv1.Case, error) { return c.learned(ctx, ref, state) })
		if plan.GetDraft() == nil || err != nil {
			return first, err
		}
		state = state.With(plan.GetDraft())
	}
	pivot, first, err := advisor.Pivot(ctx)
	if first != nil || err != nil {
		return first, err
	}
	plan.Pivot = pivot.Note
	if plan.Bans, err = c.bans(ctx, ref, state.Pipeline()); err != nil {
		return nil, err
	}
	search, err := situation.NewSearch(ctx, blobs, state)
	if err != nil {
		return nil, err
	}
	rewound, answers := rewinds(state, pivot.Rewind)
	request := &servicev1.SelectRequest{Namespace: ref.Namespace, LoopId: ref.ID, Domain: state.Pipeline().GetDomain()}
	request.EveryGuard = state.Draft != nil && state.Draft.GetArchetype() == ""
	for _, stage := range state.ToRun(rewound...) {
		id := stage.Spec.GetId()
		failures := answers[id]
		staged, err := planStage(ctx, blobs, state, stage, failures)
		if err != nil {
			return nil, err
		}
		staged.Prompt = pivot.Prompts[id]
		plan.Stages = append(plan.Stages, staged)
		asked, err := query(ctx, search, state, stage, failures)
		if err != nil {
			return nil, err
		}
		request.Queries = append(request.Queries, asked)
	}
	selected, err := c.Memory.Select(ctx, request)
	if err != nil {
		return nil, err
	}
	plan.Cases, plan.Guards = selected.GetCases(), selected.GetGuards()
	for i, ranking := range selected.GetRankings() {
		plan.Stages[i].OnTrial, plan.Stages[i].Withheld = ranking.GetOnTrial(), ranking.GetWithheld()
		for _, given := range ranking.GetCases() {
			plan.Stages[i].Cases = append(plan.Stages[i].Cases, given.GetFile())
		}
	}
	return loop.Planned{Step: step.ID, Plan: plan}, nil
}

func planStage(ctx context.Context, blobs *blob.Store, state *loop.State, stage *loop.Stage, failures []*loop.Failure) (plan *eventsv1.StagePlan, err error) {
	plan = &eventsv1.StagePlan{Id: stage.Spec.GetId()}
	// A stage that an escalation stopped still owes an answer to its last feedback.
	if stage.Status != loop.Passed {
		plan.Feedback = stage.Feedback
	}
	last := stage.Work
	if stage.FansOut() {
		// An item hears of its own attempt when its task is handed out.
		last, failures = nil, slices.DeleteFunc(slices.Clone(failures), func(failure *loop.Failure) bool {
			return failure.Stage == plan.GetId() && (stage.Fan == nil || failure.SumsUp())
		})
	}
	if len(failures) == 0 {
		return plan, nil
	}
	if plan.Feedback, err = situation.Feedback(ctx, blobs, state, plan.GetId(), failures, last); err == nil && stage.Fan != nil {
		err = rewindItems(ctx, blobs, stage, failures, plan)
	}
	return plan, err
}

// learned returns the cases that Learn found, with their text.
func (c Config) learned(ctx context.Context, ref eventlog.Ref, state *loop.State) ([]*eventsv1.Case, error) {
	query := &servicev1.Query{}
	for _, found := range state.Learned {
		query.Found = append(query.Found, found.GetFile())
	}
	selected, err := c.Memory.Select(ctx, &servicev1.SelectRequest{Namespace: ref.Namespace, LoopId: ref.ID, Queries: []*servicev1.Query{query}})
	return slices.DeleteFunc(selected.GetCases(), func(found *eventsv1.Case) bool { return found.GetText() == nil }), err
}

// bans returns the phrases that cases forbid, whatever their rank, if a gate reads them.
func (c Config) bans(ctx context.Context, ref eventlog.Ref, spec *eventsv1.Pipeline) ([]*eventsv1.Ban, error) {
	if !slices.ContainsFunc(spec.GetStages(), func(stage *eventsv1.Stage) bool { return slices.ContainsFunc(stage.GetGates(), gate.ReadsBans) }) {
		return nil, nil
	}
	catalog, err := c.Memory.Catalog(ctx, &servicev1.CatalogRequest{Namespace: ref.Namespace})
	return situation.Bans(catalog.GetCases(), spec.GetDomain()), err
}

// rewinds returns the stages that failures send the loop back to, and for each
// stage the failures that it must answer: its own, and those of later stages
// that rewind to or past it. A pivot may go further back than on_fail, never less far.
func rewinds(state *loop.State, pivot string) (rewound []string, answers map[string][]*loop.Failure) {
	answers = map[string][]*loop.Failure{}
	for _, stage := range state.Stages {
		if stage.Status != loop.Failed {
			continue
		}
		id := stage.Spec.GetId()
		failure := state.LastFailure(id)
		answers[id] = append(answers[id], failure)
		// Running this stage again cannot mend a conflict between earlier ones.
		target := cmp.Or(failure.Work.GetConflictingStage(), stage.Spec.GetOnFail(), id)
		past := []string{target}
		if state.Needs(id, pivot) {
			past = append(past, pivot)
		}
		rewound = append(rewound, past...)
		for _, earlier := range state.Upstream(id) {
			spec := earlier.Spec
			if slices.Contains(past, spec.GetId()) || slices.ContainsFunc(spec.GetNeeds(), func(need string) bool { return slices.Contains(past, need) }) {
				past = append(past, spec.GetId())
				answers[spec.GetId()] = append(answers[spec.GetId()], failure)
			}
		}
	}
	return rewound, answers
}
