package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/outcomes"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

type outcomesJSON struct {
	Rows    int `json:"rows"`
	Matched int `json:"matched"`
	// Unmatched holds the line of each key that no loop has.
	Unmatched []int                `json:"unmatched_lines"`
	Pending   int                  `json:"pending"`
	Keyless   int                  `json:"keyless"`
	Input     string               `json:"input"`
	Rates     []situation.RateJSON `json:"rates"`
}

func (a *app) outcomeCommand() *cobra.Command {
	var options outcomes.Options
	var input string
	var unwanted bool
	command := &cobra.Command{
		Use:   "outcome FILE --key COLUMN --metric COLUMN",
		Short: "Join replies or conversions to what loops harvested",
		Args:  arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if strings.TrimSpace(options.Key) == "" || strings.TrimSpace(options.Metric) == "" {
				return errors.New("name the two columns, like --key email --metric replied")
			}
			request := &servicev1.RecordOutcomesRequest{Metric: rpc.Text(options.Metric), Input: rpc.Text(input)}
			if command.Flags().Changed("unwanted") {
				request.Unwanted = &unwanted
			}
			return a.recordOutcomes(command.Context(), args[0], options, request)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Key, "key", "", "the `COLUMN` that names the lead, such as an email address")
	flags.StringVar(&options.Metric, "metric", "", "the `COLUMN` that says what came of it: yes or no, a number, or a date")
	flags.StringArrayVar(&options.Yes, "yes", nil, "a `VALUE` of the metric that counts; every other is then a no")
	flags.BoolVar(&unwanted, "unwanted", false, "a yes is bad, as with unsubscribes")
	flags.StringVar(&input, "match", "", "the `INPUT` that the keys are values of; by default the one that most of them match")
	flags.StringVar(&options.Sheet, "sheet", "", "the `NAME` of a workbook's sheet")
	return command
}

func (a *app) recordOutcomes(ctx context.Context, path string, options outcomes.Options, request *servicev1.RecordOutcomesRequest) error {
	file, err := outcomes.Read(path, options)
	if err != nil {
		return err
	}
	if len(file.Outcomes) == 0 {
		return fmt.Errorf("%s: no row has both a key in %q and an outcome in %q; export it again once there are outcomes", path, options.Key, options.Metric)
	}
	if err := a.connectToWrite(ctx); err != nil {
		return err
	}
	request.Language = a.settings.Language
	recorded, err := outcomes.Record(ctx, a.cases(), request, file.Outcomes)
	if err != nil {
		return err
	}
	report := outcomesJSON{
		Rows: file.Rows, Matched: len(file.Outcomes) - len(recorded.Unmatched), Unmatched: etapas.List(recorded.Unmatched),
		Pending: file.Pending, Keyless: file.Keyless, Input: recorded.Input, Rates: situation.RatesJSON(recorded.Rates),
	}
	if report.Matched == 0 {
		return fmt.Errorf("%s: no key in %q is an input of a completed loop that harvested anything; check --key, --match and the folder or namespace, and that a stage has `harvest`", path, options.Key)
	}
	if !slices.ContainsFunc(file.Outcomes, func(outcome outcomes.Outcome) bool { return !outcome.Yes }) {
		a.display.Warn(path + " has only yeses, and a lead that it leaves out is not counted; export those who did not answer too")
	}
	if a.json {
		return a.printJSON(report)
	}
	fmt.Fprintf(a.out, "%s joined to loops, by their %s.\n", progress.Count(report.Matched, "outcome"), progress.Line(report.Input, 80))
	if len(report.Unmatched) > 0 {
		fmt.Fprintf(a.out, "No loop has the key of %s, the first at line %d.\n", progress.Count(len(report.Unmatched), "row"), report.Unmatched[0])
	}
	if skipped := report.Pending + report.Keyless; skipped > 0 {
		fmt.Fprintf(a.out, "%s left out, for want of a key or an outcome.\n", progress.Count(skipped, "row"))
	}
	a.showRates(recorded.Rates)
	return nil
}
