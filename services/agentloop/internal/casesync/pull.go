package casesync

import (
	"context"
)

func (s *session) pull(ctx context.Context, p *pair) (Outcome, error) {
	if p.fault != nil {
		// What only the folder has is no concern of a pull's.
		if p.remote() == absent {
			return Outcome{}, nil
		}
		return skipped(p.fault), nil
	}
	standing, cause := p.judge()
	switch {
	case standing == Behind, s.Force && len(p.server) > 0:
	case standing == Conflict:
		return s.conflict(ctx, p, cause)
	default:
		return Outcome{Action: Ahead}, nil
	}
	if s.DryRun {
		return Outcome{Action: change(p.local, p.remote())}, nil
	}
	text, err := s.fetch(ctx, p)
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	if !p.inStep() {
		outcome.Action = change(p.local, p.remote())
		before, err := s.folder.readUnchanged(p, s.maxCaseBytes)
		if err == nil && s.Force && p.local != absent {
			outcome.Copy, err = s.state.keep(p, before.content)
		}
		if err == nil {
			err = s.folder.replace(p, before, text, s.maxCaseBytes)
		}
		if err != nil {
			return skipped(err), nil
		}
		p.local = p.remote()
	}
	s.state.agree(p)
	return outcome, nil
}
