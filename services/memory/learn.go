package memory

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

func (s *Service) learn(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	view, uses, err := s.read(ctx, ref.Namespace, staleCounts)
	if err != nil {
		return nil, err
	}
	search, err := situation.NewSearch(ctx, s.config.Blobs.Store(ref.Namespace), state)
	if err != nil {
		return nil, err
	}
	var failures []*loop.Failure
	for _, stage := range state.Stages {
		if stage.Status == loop.Failed {
			failures = append(failures, state.LastFailure(stage.Spec.GetId()))
		}
	}
	asked, err := search.Query(ctx, failures, nil)
	if err != nil {
		return nil, err
	}
	queries := libraryQueries(uses, asked)
	queries[0].Domain = state.Pipeline().GetDomain()
	learned := &eventsv1.Learned{Warnings: append(view.Warnings(), s.addMeaning(ctx, ref.Namespace, view, queries, loopPatience)...)}
	learned.Cases = ranking(view.Select(queries[0], s.config.PerType, s.config.Budget)).GetCases()
	learned.Rates, err = s.ratesFor(ctx, ref.Namespace, state)
	return loop.Learnt{Step: step.ID, Learned: learned}, err
}
