package dispatcher

import (
	"context"
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// tab is an attempt's account with its provider's tokens per minute. The zero tab has no limit.
type tab struct {
	limiter  *limits.Limiter
	rate     limits.Rate
	provider string
	// charged is what the log knows the attempt to have used.
	charged int64
}

// tabOf must be called before the attempt's new usage is written. A loop that
// cannot be read has no tab, and the write that follows says why.
func (s *Service) tabOf(ctx context.Context, held claim) tab {
	namespace := s.config.Tenants.Namespace(held.Ref.Namespace)
	if namespace == nil || len(namespace.Limits.TokensPerMinute) == 0 {
		return tab{}
	}
	state, err := s.config.Log.Load(ctx, held.Ref)
	if err != nil {
		return tab{}
	}
	task := state.Leased(held.Step, held.Attempt)
	if task == nil || task.Check != nil {
		return tab{}
	}
	agent := task.Question.GetAgent()
	if stage := state.Stage(task.Stage); agent == nil && stage != nil {
		agent = state.Pipeline().GetAgents()[stage.Spec.GetAgent()]
	}
	provider := tenancy.ProviderOf(agent)
	rate := limits.Rate{Key: limits.Key{Namespace: namespace.Name, Name: "tokens-" + provider}, PerMinute: namespace.Limits.TokensPerMinute[provider]}
	return tab{limiter: s.config.Limiter, rate: rate, provider: provider, charged: tokensOf(task.Used)}
}

func tokensOf(usage *eventsv1.Usage) int64 {
	return usage.GetInputTokens() + usage.GetOutputTokens()
}

// charge takes all that the attempt has used, and charges what is new in it.
func (t tab) charge(ctx context.Context, used *eventsv1.Usage) {
	if fresh := tokensOf(used) - t.charged; fresh > 0 {
		t.limiter.Charge(ctx, t.rate, fresh, time.Now())
	}
}

// debt returns the time for which the provider must not be called.
func (t tab) debt(ctx context.Context, now time.Time) limits.CoolDown {
	wait := t.limiter.Charge(ctx, t.rate, 0, now)
	if wait == 0 {
		return limits.CoolDown{}
	}
	// A whole second stays the same from one asking to the next, so the log hears of it once.
	return limits.CoolDown{
		Until: now.Add(wait).Truncate(time.Second).Add(time.Second),
		Cause: fmt.Sprintf("the namespace is at its limit of %d tokens a minute (limits.tokens_per_minute.%s)", t.rate.PerMinute, t.provider),
	}
}
