package console

import (
	"context"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

const (
	// A cause is worked out from each loop, so the inbox takes them a page at a time.
	inboxPage = 1000
	// The badge counts no further.
	mostCounted = 99
)

type groupJSON struct {
	Cause  string    `json:"cause"`
	Detail string    `json:"detail"`
	Loops  []rowJSON `json:"loops"`
}

func escalated(r request) *servicev1.ListLoopsRequest {
	return &servicev1.ListLoopsRequest{Namespace: r.namespace, Statuses: []eventsv1.Status{eventsv1.Status_STATUS_ESCALATED}, PageToken: r.Get("page")}
}

func (c *console) inbox(ctx context.Context, r request) (any, error) {
	views, next, err := c.list(ctx, escalated(r), inboxPage)
	causes, rows := escalation.Groups{}, map[string][]rowJSON{}
	for _, view := range views {
		row := rowOf(view, lineLength)
		row.Labels = nil
		causes.Add(view)
		rows[escalation.CauseOf(view)] = append(rows[escalation.CauseOf(view)], row)
	}
	groups := []groupJSON{}
	for _, group := range causes.Sorted() {
		groups = append(groups, groupJSON{group.Cause, clip(group.Detail, lineLength), rows[group.Cause]})
	}
	return map[string]any{"groups": groups, "next": next}, err
}

func (c *console) waiting(ctx context.Context, r request) (any, error) {
	views, next, err := c.list(ctx, escalated(r), mostCounted)
	return map[string]any{"count": len(views), "more": next != ""}, err
}
