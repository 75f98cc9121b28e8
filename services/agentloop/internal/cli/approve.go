package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

// shortDigest is enough of a digest to tell one attempt from another.
const shortDigest = 12

// verdictOptions are what approve and reject share.
type verdictOptions struct {
	stage, reason, digest string
	apply                 bool
}

func (o *verdictOptions) bind(command *cobra.Command, reason string) {
	command.Flags().StringVar(&o.stage, "stage", "", "the stage's `name`, if several wait")
	command.Flags().StringVar(&o.reason, "reason", "", reason)
	command.Flags().StringVar(&o.digest, "digest", "", "act only on the work whose `digest` starts so")
}

func (a *app) approveCommand() *cobra.Command {
	var options verdictOptions
	var override bool
	command := &cobra.Command{
		Use:   "approve [ID]",
		Short: "Accept a loop's waiting work, and run the rest",
		Long: `Accept a loop's waiting work, and run the rest.

Work that failed its gates needs --override. The state then shows who accepted
it, and the loop writes no positive case.`,
		Args: arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.giveVerdict(command.Context(), args, &options, func(ctx context.Context, seen *servicev1.Loop) (*servicev1.Loop, error) {
				response, err := a.engine.Gateway.Approve(ctx, &servicev1.ApproveRequest{
					Id: seen.GetId(), Stage: options.stage, Digest: options.digest, Reason: options.reason, Override: override, By: person(), Pool: a.pool,
				})
				return response.GetLoop(), err
			})
		},
	}
	a.bindFollowing(command, &options.apply)
	options.bind(command, "why, as `text` for the record")
	command.Flags().BoolVar(&override, "override", false, "accept work whose gates failed")
	return command
}

func (a *app) rejectCommand() *cobra.Command {
	var options verdictOptions
	command := &cobra.Command{
		Use:   "reject [ID]",
		Short: "Refuse a loop's waiting work, and have it done again",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.giveVerdict(command.Context(), args, &options, func(ctx context.Context, seen *servicev1.Loop) (*servicev1.Loop, error) {
				response, err := a.engine.Gateway.Reject(ctx, &servicev1.RejectRequest{
					Id: seen.GetId(), Stage: options.stage, Digest: options.digest, Reason: options.reason, By: person(), Pool: a.pool, SeenSeq: seen.GetSeq(),
				})
				return response.GetLoop(), err
			})
		},
	}
	a.bindFollowing(command, &options.apply)
	options.bind(command, "what is wrong, as `text` for the next attempt and the case")
	return command
}

// giveVerdict fills in the stage and the digest, calls give, and follows the loop.
func (a *app) giveVerdict(ctx context.Context, args []string, options *verdictOptions, give func(context.Context, *servicev1.Loop) (*servicev1.Loop, error)) error {
	if err := checkText("a flag", options.reason+options.stage+options.digest); err != nil {
		return err
	}
	// A reason is kept in the state and in cases.
	options.reason = secret.Own().Text(options.reason)
	seen, err := a.find(ctx, args)
	if err != nil {
		return err
	}
	if options.stage == "" {
		if options.stage, err = a.soleWaiting(seen); err != nil {
			return err
		}
	}
	for _, stage := range seen.GetStages() {
		if stage.GetId() == options.stage && strings.HasPrefix(stage.GetDigest(), strings.ToLower(options.digest)) {
			options.digest = stage.GetDigest()
		}
	}
	if _, err = a.startWorker(ctx); err != nil {
		return err
	}
	view, err := give(ctx, seen)
	if err != nil {
		return err
	}
	return a.attend(ctx, view, seen.GetSeq(), options.apply)
}

func (a *app) soleWaiting(view *servicev1.Loop) (string, error) {
	var waiting []string
	for _, stage := range view.GetStages() {
		if stage.GetAwaitsApproval() || view.GetEscalation() != nil && stage.GetStatus() == servicev1.StageStatus_STAGE_STATUS_FAILED {
			waiting = append(waiting, stage.GetId())
		}
	}
	switch len(waiting) {
	case 0:
		return "", fmt.Errorf("no work of loop %s waits for approval; see `%s`", view.GetId(), a.command("status", view.GetId()))
	case 1:
		return waiting[0], nil
	default:
		return "", fmt.Errorf("several stages wait (%s); name one with --stage", strings.Join(waiting, ", "))
	}
}
