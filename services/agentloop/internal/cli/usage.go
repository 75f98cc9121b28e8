package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type usageJSON struct {
	Namespace string `json:"namespace"`
	Month     string `json:"month"`
	usedJSON
	// The caps are null where there is none.
	MonthlyCostUSD *float64   `json:"monthly_cost_usd"`
	MonthlyTokens  *int64     `json:"monthly_tokens"`
	Rows           []usedJSON `json:"rows"`
}

type usedJSON struct {
	Group          map[string]string `json:"group,omitempty"`
	Loops          int64             `json:"loops"`
	InputTokens    int64             `json:"input_tokens"`
	OutputTokens   int64             `json:"output_tokens"`
	KnownCostUSD   float64           `json:"known_cost_usd"`
	UnpricedTokens int64             `json:"unpriced_tokens"`
}

func usedOf(row *servicev1.UsageRow, by []string) usedJSON {
	used, group := row.GetUsage(), map[string]string{}
	for i, value := range row.GetGroup() {
		group[by[i]] = value
	}
	return usedJSON{group, row.GetLoops(), used.GetInputTokens(), used.GetOutputTokens(), used.GetCostUsd(), used.GetUnpricedTokens()}
}

func (a *app) usageCommand() *cobra.Command {
	var month string
	var by []string
	command := &cobra.Command{
		Use:     "usage",
		Short:   "Report a month's tokens and cost, by namespace, pipeline and label",
		Example: "  agentloop usage --all-namespaces --month 2026-01 --by pipeline,label:customer",
		Args:    arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			reports, err := a.usage(command.Context(), month, by)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(reports)
			}
			a.printUsage(reports, by)
			return nil
		},
	}
	command.Flags().StringVar(&month, "month", "", "a `month` in UTC, like 2026-01 (default this one)")
	command.Flags().StringSliceVar(&by, "by", []string{"pipeline"}, "what to `group` by: pipeline, label:KEY, or several")
	a.bindAllNamespaces(command)
	return command
}

func (a *app) usage(ctx context.Context, month string, by []string) ([]usageJSON, error) {
	if err := checkText("a flag", month+strings.Join(by, "")); err != nil {
		return nil, err
	}
	namespaces, err := a.namespaces(ctx, false)
	if err != nil {
		return nil, err
	}
	reports := []usageJSON{}
	for _, namespace := range namespaces {
		used, err := servicev1.NewOperationsServiceClient(a.engine.Conn).GetUsage(ctx, &servicev1.GetUsageRequest{Namespace: namespace, Month: month, GroupBy: by})
		if err != nil {
			return nil, err
		}
		report := usageJSON{Namespace: namespace, Month: used.GetMonth(), usedJSON: usedOf(used.GetTotal(), nil), Rows: []usedJSON{}}
		if used.GetMonthlyCostUsd() > 0 {
			report.MonthlyCostUSD = new(used.GetMonthlyCostUsd())
		}
		if used.GetMonthlyTokens() > 0 {
			report.MonthlyTokens = new(used.GetMonthlyTokens())
		}
		for _, row := range used.GetRows() {
			report.Rows = append(report.Rows, usedOf(row, by))
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (a *app) printUsage(reports []usageJSON, by []string) {
	for i, report := range reports {
		if i > 0 {
			fmt.Fprintln(a.out)
		}
		cost, tokens := dollars(report.KnownCostUSD), fmt.Sprint(report.InputTokens+report.OutputTokens)
		if report.MonthlyCostUSD != nil {
			cost += " of " + dollars(*report.MonthlyCostUSD)
		}
		if report.MonthlyTokens != nil {
			tokens += fmt.Sprint(" of ", *report.MonthlyTokens)
		}
		if tokens += " tokens"; report.UnpricedTokens > 0 {
			tokens += fmt.Sprintf(" (%d have no price)", report.UnpricedTokens)
		}
		fmt.Fprintf(a.out, "%s, %s: %s, %s, %s\n", report.Namespace, report.Month, cost, tokens, progress.Count(int(report.Loops), "loop"))
		if len(report.Rows) == 0 {
			continue
		}
		rows := [][]string{{"COST", "TOKENS", "LOOPS"}}
		for _, grouping := range by {
			rows[0] = append(rows[0], progress.Line(strings.ToUpper(strings.TrimPrefix(grouping, "label:")), 40))
		}
		for _, used := range report.Rows {
			row := []string{dollars(used.KnownCostUSD), fmt.Sprint(used.InputTokens + used.OutputTokens), fmt.Sprint(used.Loops)}
			for _, grouping := range by {
				row = append(row, progress.Line(used.Group[grouping], 40))
			}
			rows = append(rows, row)
		}
		progress.Table(a.out, "  ", rows)
	}
}

// dollars keeps a small cost from showing as none.
func dollars(amount float64) string {
	if amount > 0 && amount < 0.01 {
		return fmt.Sprintf("$%.4f", max(amount, 0.0001))
	}
	return fmt.Sprintf("$%.2f", amount)
}
