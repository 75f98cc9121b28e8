package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

type statsJSON struct {
	File     string    `json:"file"`
	Type     string    `json:"type"`
	Title    string    `json:"title"`
	Seen     int64     `json:"seen"`
	Given    int64     `json:"given"`
	Passed   int64     `json:"passed_first_time"`
	Recurred int64     `json:"recurred"`
	Standing string    `json:"standing"`
	Flagged  bool      `json:"flagged"`
	With     loopsJSON `json:"trial_with"`
	Without  loopsJSON `json:"trial_without"`
	Pinned   bool      `json:"pinned"`
	Retired  bool      `json:"retired"`
}

type loopsJSON struct {
	Loops int64 `json:"loops"`
	Clean int64 `json:"passed_first_time"`
}

func (a *app) statsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stats [CASE]",
		Short: "Show how the stages that were given each case fared",
		Args:  arguments(0, 1),
		RunE:  func(command *cobra.Command, args []string) error { return a.showStats(command.Context(), args) },
	}
}

func (a *app) showStats(ctx context.Context, named []string) error {
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	request := &servicev1.GetCaseStatsRequest{}
	for _, typed := range named {
		found, err := a.findCase(ctx, typed)
		if err != nil {
			return err
		}
		request.File = found.GetFile()
	}
	response, err := a.cases().GetCaseStats(ctx, request)
	if err != nil {
		return err
	}
	all, rows := []statsJSON{}, [][]string{{"FILE", "GIVEN", "PASSED FIRST TIME", "FAILURE CAME BACK", "STANDING"}}
	for _, stats := range response.GetCases() {
		c, use := stats.GetCase(), stats.GetUse()
		all = append(all, statsJSON{
			c.GetFile(), etapas.Word(c.GetType()), c.GetTitle(), use.GetSeen(), use.GetStages(), use.GetPassed(), use.GetRecurred(),
			etapas.Word(stats.GetStanding()), stats.GetStanding() == servicev1.Standing_STANDING_FLAGGED,
			loopsJSON{use.GetGiven().GetTotal(), use.GetGiven().GetClean()},
			loopsJSON{use.GetWithheld().GetTotal(), use.GetWithheld().GetClean()},
			stats.GetPinned(), stats.GetRetired(),
		})
		recurred := fmt.Sprint(use.GetRecurred())
		if c.GetType() == eventsv1.CaseType_CASE_TYPE_POSITIVE && use.GetRecurred() == 0 {
			recurred = "-"
		}
		rows = append(rows, []string{progress.Line(c.GetFile(), 200), fmt.Sprint(use.GetStages()), fmt.Sprint(use.GetPassed()), recurred, standingOf(stats)})
	}
	switch {
	case a.json:
		return a.printJSON(all)
	case len(all) == 0:
		a.display.Say("No cases yet. Every loop writes some.")
		return nil
	}
	progress.Table(a.out, "", rows)
	a.showRates(response.GetRates())
	if i := slices.IndexFunc(all, func(stats statsJSON) bool { return stats.Flagged && !stats.Retired }); i >= 0 {
		a.out.Next([][2]string{{a.memoryLine("retire " + progress.Quote(all[i].File)), "withdraw a flagged case, or edit its lessons for a fresh start"}})
	}
	return nil
}

func standingOf(stats *servicev1.CaseStats) string {
	words := map[servicev1.Standing]string{
		servicev1.Standing_STANDING_TOO_FEW: "too few to tell", servicev1.Standing_STANDING_SOUND: "not in doubt",
		servicev1.Standing_STANDING_ON_TRIAL: "in doubt", servicev1.Standing_STANDING_HELPS: "helps", servicev1.Standing_STANDING_FLAGGED: "FLAGGED: not helping",
	}[stats.GetStanding()]
	if with, without := stats.GetUse().GetGiven(), stats.GetUse().GetWithheld(); with != nil || without != nil {
		words += fmt.Sprintf(" (%d of %d loops passed with it, %d of %d without)", with.GetClean(), with.GetTotal(), without.GetClean(), without.GetTotal())
	}
	switch {
	case stats.GetRetired():
		return "retired; " + words
	case stats.GetPinned():
		return "pinned; " + words
	}
	return words
}

func (a *app) showRates(rates []*eventsv1.ResponseRate) {
	for i, rate := range rates {
		if i == 0 || rate.GetDomain() != rates[i-1].GetDomain() {
			fmt.Fprintf(a.out, "\nResponse rates in %s:\n", progress.Line(rate.GetDomain(), 80))
		}
		fmt.Fprintln(a.out, " ", progress.Line(situation.Rate(rate), 400))
		if rate.GetCaseFile() != "" {
			fmt.Fprintln(a.out, "    see", progress.Line(rate.GetCaseFile(), 200))
		}
	}
}
