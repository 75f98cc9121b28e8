package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type caseJSON struct {
	File     string   `json:"file"`
	Type     string   `json:"type"`
	Title    string   `json:"title"`
	Date     string   `json:"date"`
	Domain   string   `json:"domain"`
	Trigger  string   `json:"trigger"`
	Do       []string `json:"do"`
	Dont     []string `json:"dont"`
	Seen     int32    `json:"seen"`
	Pinned   bool     `json:"pinned"`
	Retired  bool     `json:"retired"`
	Guards   []string `json:"guards"`
	Proposed []string `json:"proposed_guards"`
}

func (a *app) memoryCommand() *cobra.Command {
	memory := &cobra.Command{
		Use:   "memory",
		Short: "Read, write and judge the cases, or keep them in step with a server",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	memory.AddCommand(a.addCommand(), a.showCommand(), a.lintCommand(), a.importCommand())
	memory.AddCommand(a.searchCommand(), a.pushCommand(), a.pullCommand(), &cobra.Command{
		Use:   "list",
		Short: "List the cases",
		Args:  arguments(0, 0),
		RunE:  func(command *cobra.Command, _ []string) error { return a.listMemory(command.Context()) },
	})
	memory.AddCommand(a.statsCommand(), a.promoteCommand(), a.retireCommand(), a.outcomeCommand())
	return memory
}

func (a *app) listMemory(ctx context.Context) error {
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	response, err := a.engine.Gateway.ListCases(ctx, &servicev1.ListCasesRequest{})
	if err != nil {
		return err
	}
	a.warn(response.GetWarnings())
	cases, rows := []caseJSON{}, [][]string{{"FILE", "DATE", "SEEN", "TITLE"}}
	for _, c := range response.GetCases() {
		cases = append(cases, caseJSON{
			c.GetFile(), etapas.Word(c.GetType()), c.GetTitle(), c.GetDate(), c.GetDomain(), c.GetTrigger(),
			etapas.List(c.GetDo()), etapas.List(c.GetDont()), c.GetSeen(),
			c.GetPinned(), c.GetRetired(), etapas.List(c.GetGuards()), etapas.List(c.GetProposedGuards()),
		})
		rows = append(rows, []string{progress.Line(c.GetFile(), 200), c.GetDate(), fmt.Sprint(c.GetSeen()), tags(c) + progress.Line(c.GetTitle(), 80)})
	}
	switch {
	case a.json:
		return a.printJSON(cases)
	case len(cases) == 0:
		a.display.Say("No cases yet. Every loop writes some.")
	default:
		progress.Table(a.out, "", rows)
	}
	return nil
}

// tags says in a list what a case's title does not.
func tags(c *servicev1.CaseSummary) (all string) {
	switch {
	case c.GetRetired():
		return "[retired] "
	case c.GetPinned():
		all = "[pinned] "
	}
	if len(c.GetGuards()) > 0 {
		all += "[guard] "
	}
	if len(c.GetProposedGuards()) > 0 {
		all += "[proposed guard] "
	}
	return all
}

func (a *app) memoryLine(rest string) string {
	return "agentloop " + a.globals + "memory " + rest
}

// shownName quotes a name that could pass for more output.
func shownName(file string) string {
	if file == "" || strings.ContainsAny(file, "\n\t") || progress.Clean(file) != file {
		return strconv.Quote(file)
	}
	return file
}
