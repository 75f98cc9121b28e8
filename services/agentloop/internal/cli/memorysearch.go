package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/memory"
)

type hitJSON struct {
	File  string  `json:"file"`
	Type  string  `json:"type"`
	Title string  `json:"title"`
	Score float64 `json:"score"`
}

func (a *app) searchCommand() *cobra.Command {
	var limit int32
	command := &cobra.Command{
		Use:   "search QUERY",
		Short: "Rank the cases as Learn does; with -, one query per line of input",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.searchMemory(command.Context(), strings.Join(args, " "), limit)
		},
	}
	command.Flags().Int32Var(&limit, "limit", 10, "show the best `N`, of either type")
	return command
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

// searchOnceEmbedded waits for the cases that are being embedded, and says how far that has come.
func (a *app) searchOnceEmbedded(ctx context.Context, request *servicev1.SearchCasesRequest) (*servicev1.SearchCasesResponse, error) {
	for {
		response, err := a.engine.Gateway.SearchCases(ctx, request)
		if !slices.ContainsFunc(response.GetWarnings(), func(warning string) bool {
			progress, underWay := memory.Backlog(warning)
			if underWay {
				a.display.Say(progress + ". Ctrl-C keeps what is done.")
			}
			return underWay
		}) {
			return response, err
		}
	}
}
