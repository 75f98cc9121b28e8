package memory

import (
	"context"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

func (s *Service) learn(ctx context.Context, ref eventlog.Ref, state *loop.State, step *loop.Step) (loop.Input, error) {
	view, uses, err := s.read(ctx, ref.Namespace, staleCounts)
	if err != nil {
		return nil, err
	}
	words, err := situation.Topic(ctx, s.config.Blobs.Store(ref.Namespace), state)
	if err != nil {
		return nil, err
	}
	for _, stage := range state.Stages {
		if stage.Status == loop.Failed {
			words = append(words, situation.Findings(state.LastFailure(stage.Spec.GetId()))...)
		}
	}
	query := library.Query{Text: strings.Join(words, "\n"), Domain: state.Pipeline().GetDomain(), Uses: uses}
	learned := &eventsv1.Learned{Cases: ranking(view.Select(query, s.config.PerType, s.config.Budget)).GetCases(), Warnings: view.Warnings()}
	learned.Rates, err = s.ratesFor(ctx, ref.Namespace, state)
	return loop.Learnt{Step: step.ID, Learned: learned}, err
}
