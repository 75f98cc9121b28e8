package tenancy

import (
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Deadline says what happens to an escalation that nobody answers. It has no way to approve.
type Deadline struct {
	// Reasons is empty for all.
	Reasons []eventsv1.Reason
	After   time.Duration
	// Cancel ends the loop. Otherwise a reminder goes out, each time that After has passed again.
	Cancel bool
}

// Outages says how the loops that an outage stopped are tried again.
type Outages struct {
	// After is the first wait. For is how long the tries go on, and is zero for none.
	After, For time.Duration
}

var defaultOutages = Outages{After: 30 * time.Second, For: 24 * time.Hour}

func readDeadlines(list yamlfile.Value) (all []Deadline) {
	for _, item := range list.Items() {
		fields := item.Fields([]string{"reasons", "deadline", "then"})
		if !required(fields, "{deadline: 4h, then: remind}", "deadline", "then") {
			continue
		}
		deadline := Deadline{After: fields.Get("deadline").Duration(time.Hour, time.Second), Cancel: fields.Get("then").Choice("remind", "cancel") == "cancel"}
		for _, reason := range fields.Get("reasons").Items() {
			word := reason.Choice("retries_exhausted", "blocked", "budget", "approval", "infrastructure")
			deadline.Reasons = append(deadline.Reasons, eventsv1.Reason(eventsv1.Reason_value["REASON_"+strings.ToUpper(word)]))
		}
		all = append(all, deadline)
	}
	return all
}

func readOutages(mapping yamlfile.Value) Outages {
	fields := mapping.Fields([]string{"retry_after", "retry_for"})
	return Outages{After: fields.Get("retry_after").Duration(defaultOutages.After, time.Second), For: fields.Get("retry_for").Duration(defaultOutages.For, 0)}
}
