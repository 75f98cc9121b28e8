package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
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

type hitJSON struct {
	File  string  `json:"file"`
	Type  string  `json:"type"`
	Title string  `json:"title"`
	Score float64 `json:"score"`
}

func (a *app) memoryCommand() *cobra.Command {
	var limit int32
	search := &cobra.Command{
		Use:   "search QUERY",
		Short: "Rank the cases as Learn does; with -, one query per line of input",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.searchMemory(command.Context(), strings.Join(args, " "), limit)
		},
	}
	search.Flags().Int32Var(&limit, "limit", 10, "show the best `N`, of either type")
	memory := &cobra.Command{
		Use:   "memory",
		Short: "Read, write and judge the cases, or keep them in step with a server",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	memory.AddCommand(a.addCommand(), a.showCommand(), a.lintCommand(), a.importCommand())
	memory.AddCommand(search, a.pushCommand(), a.pullCommand(), &cobra.Command{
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

func (a *app) searchMemory(ctx context.Context, query string, limit int32) error {
	if limit < 1 {
		return fmt.Errorf("--limit is %d; use 1 or more", limit)
	}
	if err := a.connectToSearch(ctx); err != nil {
		return err
	}
	if query != "-" {
		return a.search(ctx, query, limit, a.printJSON)
	}
	// Closing the input ends a read that an interrupt would leave waiting.
	defer context.AfterFunc(ctx, func() { _ = os.Stdin.Close() })()
	for lines := bufio.NewReader(os.Stdin); ; {
		line, err := lines.ReadString('\n')
		if line == "" && errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := a.search(ctx, line, limit, a.printJSONLine); err != nil {
			return err
		}
		if !a.json {
			fmt.Fprintln(a.out)
		}
	}
}

func (a *app) search(ctx context.Context, query string, limit int32, printJSON func(any) error) error {
	response, err := a.searchOnceEmbedded(ctx, &servicev1.SearchCasesRequest{Queries: []string{rpc.Text(query)}, Limit: limit})
	if err != nil {
		return err
	}
	a.warn(response.GetWarnings())
	hits := []hitJSON{}
	var rows [][]string
	for _, hit := range response.GetRankings()[0].GetCases() {
		hits = append(hits, hitJSON{hit.GetFile(), etapas.Word(hit.GetType()), hit.GetTitle(), hit.GetScore()})
		rows = append(rows, []string{fmt.Sprintf("%.2f", hit.GetScore()), progress.Line(hit.GetFile(), 200), progress.Line(hit.GetTitle(), 80)})
	}
	if a.json {
		return printJSON(hits)
	}
	if len(hits) == 0 {
		a.display.Say("No case bears on that.")
	}
	progress.Table(a.out, "", rows)
	return nil
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.display.Warn(warning)
	}
}
