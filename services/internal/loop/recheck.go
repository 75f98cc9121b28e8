package loop

import "github.com/agentloop-dev/agentloop/pkg/api/eventsv1"

// Unchecked returns the loop without the outcomes of its gates' runs, for whoever
// would make them again. Neither it nor Checked is a state of the log.
func (s *State) Unchecked() *State {
	next := s.clone()
	next.checks = nil
	return next
}

// Checked returns the loop with one more outcome.
func (s *State) Checked(key string, outcome *eventsv1.Outcome) *State {
	next := s.clone()
	next.record(key, outcome)
	return next
}
