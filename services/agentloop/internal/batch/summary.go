package batch

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

// Summary is where a batch stands, earlier runs included.
type Summary struct {
	Rows      int `json:"rows"`
	Completed int `json:"completed"`
	Escalated int `json:"escalated"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
	Invalid   int `json:"invalid"`
	// Left counts the rows without a result.
	Left int `json:"left"`
	Spend
	// Stopped is ByLimit, ByBudget or empty.
	Stopped string             `json:"stopped_by,omitempty"`
	Causes  []escalation.Group `json:"causes"`
	// Labels are those that all the escalated loops have.
	Labels map[string]string `json:"-"`
}

func (s *Summary) narrowLabels(labels map[string]string) {
	if s.Labels == nil {
		s.Labels = maps.Clone(labels)
	}
	maps.DeleteFunc(s.Labels, func(key, value string) bool { return labels[key] != value })
}

func (s *Summary) count(e entry, sign int) {
	if e.length == 0 {
		return
	}
	s.Left -= sign
	s.add(e.spend, int64(sign))
	switch e.status.Value() {
	case completed:
		s.Completed += sign
	case failed:
		s.Failed += sign
	case cancelled:
		s.Cancelled += sign
	case invalid:
		s.Invalid += sign
	default:
		s.Escalated += sign
	}
}

// String is like "98 of 100 rows completed, 2 escalated; 1,500 tokens, $0.42".
func (s *Summary) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s of %s rows completed", comma(s.Completed), comma(s.Rows))
	counts := []int{s.Escalated, s.Failed, s.Cancelled, s.Invalid}
	for i, status := range []string{escalated, failed, cancelled, invalid} {
		if counts[i] > 0 {
			fmt.Fprintf(&text, ", %s %s", comma(counts[i]), status)
		}
	}
	fmt.Fprintf(&text, "; %s tokens, ", humanize.Comma(s.Tokens))
	switch {
	case s.UnpricedTokens == 0:
		text.WriteString(progress.Dollars(s.CostUSD))
	case s.CostUSD == 0:
		text.WriteString("cost unknown")
	default:
		text.WriteString("over " + progress.Dollars(s.CostUSD))
	}
	return text.String()
}

// progress adds the rate of this run, and what it makes of the rows to come.
func (r *run) progress(elapsed time.Duration) string {
	if r.settled == 0 {
		return r.summary.String()
	}
	rate, left := float64(r.settled)/elapsed.Seconds(), r.summary.Left
	if r.summary.Stopped != "" {
		left = r.flying
	} else if r.Limit > 0 {
		left = min(left, r.Limit-r.settled)
	}
	pace := fmt.Sprintf("%.1f rows/s", rate)
	if rate < 1 {
		pace = fmt.Sprintf("%.1f rows/min", rate*60)
	}
	return fmt.Sprintf("%s; %s, about %s left", &r.summary, pace, time.Duration(float64(left)/rate*float64(time.Second)).Round(time.Second))
}

func comma(n int) string { return humanize.Comma(int64(n)) }
