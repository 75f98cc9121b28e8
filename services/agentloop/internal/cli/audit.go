package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/books"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
)

type actionJSON struct {
	Time      time.Time `json:"time"`
	Namespace string    `json:"namespace"`
	Action    string    `json:"action"`
	By        string    `json:"by"`
	LoopID    string    `json:"loop_id"`
	Stage     string    `json:"stage"`
	Digest    string    `json:"digest"`
	Pool      string    `json:"pool"`
	Reason    string    `json:"reason"`
}

func (a *app) auditCommand() *cobra.Command {
	var request servicev1.ListActionsRequest
	var since, until string
	command := &cobra.Command{
		Use:     "audit",
		Short:   "List who approved, overrode, rejected, resumed, cancelled or paused what, newest first",
		Example: "  agentloop audit --action override,cancel --since 7d --all-namespaces",
		Args:    arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			var sinceErr, untilErr error
			request.Since, sinceErr = moment("since", since, time.Now())
			request.Until, untilErr = moment("until", until, time.Now())
			if err := errors.Join(sinceErr, untilErr, checkText("a flag", request.GetBy()+strings.Join(request.GetKinds(), ""))); err != nil {
				return err
			}
			actions, err := a.actions(command.Context(), &request)
			if err != nil {
				return err
			}
			return a.printActions(actions)
		},
	}
	command.Flags().StringSliceVar(&request.Kinds, "action", nil, "only this `kind`: "+strings.Join(books.Kinds, ", "))
	command.Flags().StringVar(&request.By, "by", "", "only what the person or token with this `name` did")
	command.Flags().StringVar(&since, "since", "", "at or after this `time`: 2026-01-31, \"2026-01-31 09:00\", or an age like 90m or 7d")
	command.Flags().StringVar(&until, "until", "", "before this `time`; a date alone includes its day")
	a.bindAllNamespaces(command)
	return command
}

func (a *app) actions(ctx context.Context, request *servicev1.ListActionsRequest) ([]actionJSON, error) {
	namespaces, err := a.namespaces(ctx, false)
	if err != nil {
		return nil, err
	}
	all := []actionJSON{}
	for _, namespace := range namespaces {
		request.Namespace = namespace
		for page, err := range rpc.Pages(ctx, servicev1.NewOperationsServiceClient(a.engine.Conn).ListActions, request, &request.PageToken) {
			if err != nil {
				return nil, err
			}
			for _, did := range page.GetActions() {
				all = append(all, actionJSON{
					did.GetTime().AsTime(), request.GetNamespace(), did.GetKind(), did.GetBy(), did.GetLoopId(), did.GetStage(), did.GetDigest(), did.GetPool(), did.GetReason(),
				})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b actionJSON) int { return b.Time.Compare(a.Time) })
	return all, nil
}

func (a *app) printActions(actions []actionJSON) error {
	if a.json {
		return a.printJSON(actions)
	}
	if len(actions) == 0 {
		a.display.Say("No actions.")
		return nil
	}
	rows := [][]string{a.withNamespace("NAMESPACE", "TIME", "ACTION", "BY", "LOOP", "STAGE OR POOL", "REASON")}
	for _, did := range actions {
		rows = append(rows, a.withNamespace(did.Namespace, did.Time.Local().Format(time.DateTime), did.Action,
			progress.Line(did.By, 200), progress.Line(did.LoopID, 200), progress.Line(cmp.Or(did.Stage, did.Pool), 40), progress.Line(did.Reason, 60)))
	}
	progress.Table(a.out, "", rows)
	return nil
}
