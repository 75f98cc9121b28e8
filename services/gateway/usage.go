package gateway

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/listing"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

const maxGroupings = 8

func (o operations) GetUsage(ctx context.Context, request *servicev1.GetUsageRequest) (*servicev1.GetUsageResponse, error) {
	who, err := o.gateway.callerOf(ctx, request)
	if err != nil {
		return nil, err
	}
	month, by := cmp.Or(request.GetMonth(), loop.Month(time.Now())), request.GetGroupBy()
	if _, err := time.Parse(loop.MonthLayout, month); err != nil {
		return nil, rpc.BadField("month", "%.40q is no month; write it like 2026-01", month)
	}
	for i, grouping := range by {
		if key, isLabel := strings.CutPrefix(grouping, "label:"); i >= maxGroupings || grouping != "pipeline" && (!isLabel || key == "") {
			return nil, rpc.BadField("group_by", "%.140q is not usable; give up to %d of pipeline and label:KEY", grouping, maxGroupings)
		}
	}
	spendings, err := o.spendings(ctx, who.namespace.Name, month)
	if err != nil {
		return nil, err
	}
	total, rows := &servicev1.UsageRow{}, map[string]*servicev1.UsageRow{}
	for _, spending := range spendings {
		group := groupOf(spending, by)
		key := fmt.Sprintf("%q", group)
		rows[key] = cmp.Or(rows[key], &servicev1.UsageRow{Group: group})
		for _, row := range []*servicev1.UsageRow{total, rows[key]} {
			row.Loops, row.Usage = row.GetLoops()+1, loop.AddUsage(row.GetUsage(), spending.GetUsage())
		}
	}
	response := &servicev1.GetUsageResponse{Month: month, Total: total, MonthlyCostUsd: who.namespace.Limits.MonthlyCostUSD, MonthlyTokens: who.namespace.Limits.MonthlyTokens}
	if len(by) > 0 {
		response.Rows = slices.SortedFunc(maps.Values(rows), dearestFirst)
	}
	return response, nil
}

func groupOf(spending *servicev1.Loop, by []string) (group []string) {
	for _, grouping := range by {
		if key, isLabel := strings.CutPrefix(grouping, "label:"); isLabel {
			group = append(group, spending.GetLabels()[key])
		} else {
			group = append(group, cmp.Or(spending.GetShared(), spending.GetPipeline()))
		}
	}
	return group
}

func dearestFirst(a, b *servicev1.UsageRow) int {
	tokens := func(row *servicev1.UsageRow) int64 {
		return row.GetUsage().GetInputTokens() + row.GetUsage().GetOutputTokens()
	}
	return cmp.Or(cmp.Compare(b.GetUsage().GetCostUsd(), a.GetUsage().GetCostUsd()), cmp.Compare(tokens(b), tokens(a)), slices.Compare(a.GetGroup(), b.GetGroup()))
}

// spendings reads the log where there are no books, as in a folder.
func (o operations) spendings(ctx context.Context, namespace, month string) (map[string]*servicev1.Loop, error) {
	if o.gateway.Books != nil {
		return o.gateway.Books.Spendings(ctx, namespace, month)
	}
	found := map[string]*servicev1.Loop{}
	return found, o.gateway.eachLoop(ctx, namespace, func(ref eventlog.Ref, position uint64) error {
		state, err := o.gateway.Log.LoadAt(ctx, ref, position)
		if err != nil {
			return err
		}
		if spending := books.Spending(ref.ID, state, month); spending != nil {
			found[ref.ID] = spending
		}
		return nil
	})
}

func (g *gateway) eachLoop(ctx context.Context, namespace string, visit func(ref eventlog.Ref, position uint64) error) error {
	for query := (listing.Query{Namespace: namespace, Limit: maxPageSize}); ; {
		entries, err := g.index.Find(ctx, query)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			if err := visit(eventlog.Ref{Namespace: namespace, ID: entry.ID}, entry.Position); err != nil {
				return err
			}
			query.After = entry.Key()
		}
	}
}
