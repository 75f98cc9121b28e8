package situation

import (
	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Bans returns the phrases that cases forbid in a domain, or with "" in any.
func Bans(cases []*servicev1.CaseSummary, domain string) []*eventsv1.Ban {
	var bans []*eventsv1.Ban
	for _, summary := range cases {
		if domain != "" && !casefile.Binds(summary.GetDomain(), domain) {
			continue
		}
		for _, phrase := range summary.GetBanned() {
			bans = append(bans, &eventsv1.Ban{Phrase: phrase, File: summary.GetFile()})
		}
	}
	return bans
}
