package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/caseimport"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type importedJSON struct {
	Source  string            `json:"source"`
	Line    int               `json:"line,omitempty"`
	EndLine int               `json:"end_line,omitempty"`
	Action  caseimport.Action `json:"action"`
	File    string            `json:"file,omitempty"`
	Type    string            `json:"type,omitempty"`
	Title   string            `json:"title,omitempty"`
	Cause   string            `json:"cause,omitempty"`
}

func (a *app) importCommand() *cobra.Command {
	var config caseimport.Config
	var caseType string
	command := &cobra.Command{
		Use:   "import PATH...",
		Short: "Make a case of each lesson in a team's Markdown files, or folders of them",
		Long: `Make a case of each lesson in a team's Markdown files, or folders of them.

A file may be one lesson with front matter, a running list, a log with IDs, a
reflection log, or a case. Run again, it adds only what is new. What cannot be
brought in is named, the rest goes through, and the exit status is 2.`,
		Args: arguments(1, math.MaxInt),
		RunE: func(command *cobra.Command, paths []string) (err error) {
			if config.Type, err = typeFlag(caseType); err != nil {
				return err
			}
			return a.importLessons(command.Context(), config, paths)
		},
	}
	command.Flags().BoolVar(&config.DryRun, "dry-run", false, "say what would happen, and change nothing")
	command.Flags().StringVar(&config.Domain, "domain", "", "the `domain` of every new case")
	command.Flags().StringVar(&caseType, "type", "", "the `type` of every new case, positive or negative, whatever its text suggests")
	return command
}

func (a *app) importLessons(ctx context.Context, config caseimport.Config, paths []string) error {
	if err := cmp.Or(checkText("--domain", config.Domain), a.project()); err != nil {
		return err
	}
	files, err := caseimport.Find(a.dir, paths)
	if err != nil {
		return err
	}
	if config.MaxCaseBytes, err = a.connectToAdd(ctx, config.DryRun); err != nil {
		return err
	}
	held, err := a.engine.Gateway.ListCases(ctx, &servicev1.ListCasesRequest{})
	if err != nil {
		return err
	}
	a.warn(held.GetWarnings())
	config.Cases, config.Held, config.Language, config.Today = a.cases(), held.GetCases(), a.settings.Language, time.Now().Format(time.DateOnly)
	outcomes, err := caseimport.Run(ctx, config, files)
	if err != nil && len(outcomes) == 0 {
		return err
	}
	return cmp.Or(err, a.reportImport(outcomes, config.DryRun))
}

func (a *app) reportImport(outcomes []caseimport.Outcome, dryRun bool) error {
	all, counts := []importedJSON{}, map[caseimport.Action]int{}
	var rows [][]string
	var notes []string
	for _, o := range outcomes {
		counts[o.Action]++
		all = append(all, importedJSON{o.Source, o.Line, o.EndLine, o.Action, o.File, etapas.Word(o.Type), o.Title, o.Cause})
		place := shownName(o.Source)
		if o.Line > 0 {
			place += fmt.Sprintf(":%d", o.Line)
		}
		if o.EndLine > o.Line {
			place += fmt.Sprintf("-%d", o.EndLine)
		}
		switch o.Action {
		case caseimport.Created:
			rows = append(rows, []string{place, cmp.Or(o.File, etapas.Word(o.Type)+": "+progress.Line(o.Title, 80))})
		case caseimport.Passed:
			notes = append(notes, fmt.Sprintf("Passed over %s: %s", place, o.Cause))
		case caseimport.Skipped:
			notes = append(notes, fmt.Sprintf("Skipped %s: %s", place, o.Cause))
		case caseimport.Known:
		}
	}
	if !a.json {
		progress.Table(a.out, "", rows)
	} else if err := a.printJSON(all); err != nil {
		return err
	}
	for _, note := range notes {
		a.display.Say(note)
	}
	verb := "Added"
	if dryRun {
		verb = "This was a dry run. It would add"
	}
	a.display.Say(fmt.Sprintf("%s %s; memory already held %d.", verb, progress.Count(counts[caseimport.Created], "case"), counts[caseimport.Known]))
	if counts[caseimport.Skipped] > 0 {
		return &exitError{code: exitBadInput}
	}
	return nil
}
