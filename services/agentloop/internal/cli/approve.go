package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func (a *app) approveCommand() *cobra.Command {
	request, apply := &servicev1.ApproveRequest{}, false
	command := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Accept an escalated loop's waiting work, and run the rest",
		Long: `Accept an escalated loop's waiting work, and run the rest.

Work that failed its gates needs --override. The state then shows who accepted
it, and the loop writes no positive case.`,
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.approve(command.Context(), args, request, apply)
		},
	}
	command.Flags().StringVar(&request.Stage, "stage", "", "the stage's `name`, if several wait")
	command.Flags().StringVar(&request.Reason, "reason", "", "why, as `text` for the record")
	command.Flags().BoolVar(&request.Override, "override", false, "accept work whose gates failed")
	command.Flags().StringVar(&request.Digest, "digest", "", "accept only the work with this `digest`, from status --json")
	bindApply(command, &apply)
	return command
}

func (a *app) approve(ctx context.Context, args []string, request *servicev1.ApproveRequest, apply bool) error {
	if err := checkText("a flag", request.GetReason()+request.GetStage()+request.GetDigest()); err != nil {
		return err
	}
	seen, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	if request.GetStage() == "" {
		var waiting []string
		for _, stage := range failedStages(seen) {
			waiting = append(waiting, stage.GetId())
		}
		if len(waiting) == 0 || seen.GetEscalation() == nil {
			return fmt.Errorf("no work of loop %s waits for approval; see `%s`", seen.GetId(), a.command("status", seen.GetId()))
		}
		if len(waiting) > 1 {
			return fmt.Errorf("several stages wait (%s); name one with --stage", strings.Join(waiting, ", "))
		}
		request.Stage = waiting[0]
	}
	for _, stage := range seen.GetStages() {
		if stage.GetId() == request.GetStage() {
			request.Digest = cmp.Or(request.GetDigest(), stage.GetDigest())
		}
	}
	request.Id, request.By = seen.GetId(), person()
	if request.Pool, err = a.startWorker(ctx); err != nil {
		return err
	}
	approved, err := a.engine.Gateway.Approve(ctx, request)
	if err != nil {
		return err
	}
	return a.attend(ctx, approved.GetLoop(), seen.GetSeq(), apply)
}
