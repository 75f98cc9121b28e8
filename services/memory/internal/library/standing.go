package library

import (
	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Version changes when the case's title, trigger or lessons do.
func (e *Entry) Version() string { return e.wording()[:8] }

// Standing returns what the case's record shows.
func (e *Entry) Standing(uses map[string]*eventsv1.CaseUse) servicev1.Standing {
	use := uses[e.File]
	if use.GetVersion() == "" {
		return servicev1.Standing_STANDING_TOO_FEW
	}
	return standingOf(use, e.Version())
}

func (q Query) chanceOf(entry *Entry) float64 {
	use := q.Uses[entry.File]
	if use.GetVersion() == "" || entry.Pinned {
		return 1
	}
	return chanceOfUse(use, entry.Version())
}

// weightOf sinks a case in doubt. For a loop the lot does that, and a case that wins it has its true rank.
func (q Query) weightOf(entry *Entry) float64 {
	if q.Loop != "" {
		return 1
	}
	return q.chanceOf(entry)
}

func (q Query) draw(entry *Entry) (onTrial, withheld bool) {
	chance := q.chanceOf(entry)
	onTrial = q.Loop != "" && chance < 1
	return onTrial, onTrial && withholds(chance, q.Loop, entry.File)
}
