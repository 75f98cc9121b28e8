package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

// The most loops that retire prints, in JSON and for a person.
const readersListed, readersShown = 10000, 50

type promotedJSON struct {
	File    string   `json:"file"`
	Changed bool     `json:"changed"`
	Guards  []string `json:"guards"`
}

type retiredJSON struct {
	File    string       `json:"file"`
	Retired bool         `json:"retired"`
	Changed bool         `json:"changed"`
	Loops   []readerJSON `json:"loops"`
	Total   int32        `json:"total_loops"`
}

type readerJSON struct {
	LoopID string `json:"loop_id"`
	Status string `json:"status"`
}

func (a *app) promoteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "promote CASE",
		Short: "Enforce the guard that a case proposes",
		Args:  arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			request := &servicev1.MarkCaseRequest{Mark: servicev1.CaseMark_CASE_MARK_PROMOTE}
			marked, err := a.markCase(command.Context(), args[0], request)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(promotedJSON{request.GetFile(), marked.GetChanged(), marked.GetGuards()})
			}
			fmt.Fprintf(a.out, "%s %s refuses added lines that match:\n", progress.Line(request.GetFile(), 200), nowOrAlready(marked))
			for _, guard := range marked.GetGuards() {
				fmt.Fprintln(a.out, " ", progress.Line(guard, 400))
			}
			return nil
		},
	}
}

func (a *app) retireCommand() *cobra.Command {
	var reason string
	var undo bool
	command := &cobra.Command{
		Use:   "retire CASE",
		Short: "Withdraw a case, and list the loops that read it",
		Args:  arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			request := &servicev1.MarkCaseRequest{Mark: servicev1.CaseMark_CASE_MARK_RETIRE, Reason: rpc.Text(reason)}
			if undo && command.Flags().Changed("reason") {
				return errors.New("--undo removes the reason; leave --reason out")
			} else if undo {
				request.Mark = servicev1.CaseMark_CASE_MARK_RESTORE
			}
			return a.retire(command.Context(), args[0], request)
		},
	}
	command.Flags().StringVar(&reason, "reason", "", "why, as `TEXT` to keep in the case")
	command.Flags().BoolVar(&undo, "undo", false, "put a retired case back in use")
	return command
}

func (a *app) retire(ctx context.Context, typed string, request *servicev1.MarkCaseRequest) error {
	marked, err := a.markCase(ctx, typed, request)
	if err != nil {
		return err
	}
	file := request.GetFile()
	readers, err := a.cases().ListCaseReaders(ctx, &servicev1.ListCaseReadersRequest{File: file, Limit: readersListed})
	if err != nil {
		return fmt.Errorf("%s is changed as asked, but its loops cannot be listed: %w; run this again", file, err)
	}
	report := retiredJSON{file, request.GetMark() == servicev1.CaseMark_CASE_MARK_RETIRE, marked.GetChanged(), []readerJSON{}, readers.GetTotal()}
	var rows [][]string
	for _, reader := range readers.GetLoops() {
		report.Loops = append(report.Loops, readerJSON{reader.GetLoopId(), etapas.Word(reader.GetStatus())})
		rows = append(rows, []string{progress.Line(reader.GetLoopId(), 200), etapas.Word(reader.GetStatus())})
	}
	switch {
	case a.json:
		return a.printJSON(report)
	case !report.Retired:
		fmt.Fprintf(a.out, "%s is %s in use.\n", progress.Line(file, 200), nowOrAlready(marked))
		return nil
	}
	fmt.Fprintf(a.out, "%s is %s retired. %s read it.\n", progress.Line(file, 200), nowOrAlready(marked), progress.Count(int(report.Total), "loop"))
	progress.Table(a.out, "  ", rows[:min(len(rows), readersShown)])
	if more := int(report.Total) - readersShown; more > 0 {
		fmt.Fprintf(a.out, "  and %d more; see --json\n", more)
	}
	a.out.Next([][2]string{{a.memoryLine("retire --undo " + progress.Quote(file)), "put it back"}})
	return nil
}

// markCase fills in the request's file.
func (a *app) markCase(ctx context.Context, typed string, request *servicev1.MarkCaseRequest) (*servicev1.MarkCaseResponse, error) {
	if err := a.connectToWrite(ctx); err != nil {
		return nil, err
	}
	found, err := a.findCase(ctx, typed)
	if err != nil {
		return nil, err
	}
	request.File = found.GetFile()
	return a.cases().MarkCase(ctx, request)
}

func nowOrAlready(marked *servicev1.MarkCaseResponse) string {
	if marked.GetChanged() {
		return "now"
	}
	return "already"
}
