package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:     "report [ID]",
		Short:   "Print a loop as a pull request's description, or its gates as JUnit",
		Example: "  agentloop report | gh pr create --title 'Fix the total' --body-file -\n  agentloop report --format junit > gates.xml",
		Args:    arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.report(command.Context(), args, strings.ToLower(strings.TrimSpace(format)))
		},
	}
	command.Flags().StringVar(&format, "format", "markdown", "the `format`: markdown or junit")
	return command
}

func (a *app) report(ctx context.Context, args []string, format string) error {
	if format != "markdown" && format != "junit" {
		return fmt.Errorf("--format %.60q is unknown; use markdown or junit", format)
	}
	view, state, err := a.replay(ctx, args)
	if err != nil {
		return err
	}
	told, err := report.New(ctx, a.engine.Blobs, view.GetId(), state)
	if errors.Is(err, report.ErrCannotMask) {
		return unreachable(err)
	} else if err != nil {
		return err
	}
	var text string
	if format == "markdown" {
		text = told.Markdown()
	} else if text, err = told.JUnit(); err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]string{"report": text})
	}
	_, err = io.WriteString(a.out, text)
	return err
}
