package situation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Rates returns the response rates of a loop's domain, which a drafted loop did not have at Learn.
func Rates(state *loop.State) []*eventsv1.ResponseRate {
	return slices.DeleteFunc(slices.Clone(state.Rates), func(rate *eventsv1.ResponseRate) bool {
		return !strings.EqualFold(rate.GetDomain(), state.Pipeline().GetDomain())
	})
}

// Rate puts a response rate in one line.
func Rate(rate *eventsv1.ResponseRate) string {
	notes := ""
	if rate.GetUnwanted() {
		notes += ", lower is better"
	}
	if rate.GetTooFew() {
		notes += ", too few to tell"
	}
	if rate.GetCaseFile() != "" {
		notes += ", underperforms"
	}
	return fmt.Sprintf("%s, %s %.0f%% (%d of %d%s): “%s”", rate.GetHarvest(), rate.GetMetric(), 100*share(rate), rate.GetYes(), rate.GetLoops(), notes, rate.GetAngle())
}

func share(rate *eventsv1.ResponseRate) float64 {
	return float64(rate.GetYes()) / float64(rate.GetLoops())
}

// RateJSON is a response rate as agents and scripts read it.
type RateJSON struct {
	Domain   string  `json:"domain"`
	Harvest  string  `json:"harvest"`
	Angle    string  `json:"angle"`
	Metric   string  `json:"metric"`
	Loops    int32   `json:"loops"`
	Yes      int32   `json:"yes"`
	Rate     float64 `json:"rate"`
	Unwanted bool    `json:"unwanted"`
	TooFew   bool    `json:"too_few"`
	Case     string  `json:"case"`
}

// RatesJSON is never nil.
func RatesJSON(rates []*eventsv1.ResponseRate) []RateJSON {
	out := make([]RateJSON, len(rates))
	for i, r := range rates {
		out[i] = RateJSON{r.GetDomain(), r.GetHarvest(), r.GetAngle(), r.GetMetric(), r.GetLoops(), r.GetYes(), share(r), r.GetUnwanted(), r.GetTooFew(), r.GetCaseFile()}
	}
	return out
}
