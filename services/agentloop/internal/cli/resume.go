package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

type resumeOptions struct {
	many     selection
	feedback string
	budget   []string
	apply    bool
}

func (a *app) resumeCommand() *cobra.Command {
	var options resumeOptions
	command := &cobra.Command{
		Use:   "resume [ID]",
		Short: "Continue an interrupted loop, or give an escalated one fresh retries",
		Args:  arguments(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.resume(command.Context(), args, options)
		},
	}
	options.many.bind(command)
	a.bindAllNamespaces(command)
	command.Flags().StringVar(&options.feedback, "feedback", "", "a hint, as `text` for every stage still to run")
	command.Flags().StringSliceVar(&options.budget, "budget", nil, "a larger budget, as `key=value`: tokens, cost_usd or duration")
	a.bindFollowing(command, &options.apply)
	return command
}

func (a *app) resume(ctx context.Context, args []string, options resumeOptions) error {
	limits, err := pairs("budget", options.budget)
	if err = cmp.Or(err, checkText("--feedback", options.feedback)); err != nil {
		return err
	}
	var budget *eventsv1.Budget
	if len(limits) > 0 {
		if budget, err = pipeline.ParseBudget(limits); err != nil {
			return err
		}
	}
	if options.apply && options.many.given() {
		return errors.New("--apply takes one loop; name its ID instead of selecting many")
	}
	loops, err := a.choose(ctx, args, options.many)
	if err != nil {
		return err
	}
	if _, err := a.startWorker(ctx); err != nil {
		return err
	}
	resume := func(seen *servicev1.Loop) (*servicev1.Loop, error) {
		request := &servicev1.ResumeRequest{
			Namespace: seen.GetNamespace(), Id: seen.GetId(), Pool: a.pool, Feedback: options.feedback, Budget: budget, By: person(), SeenSeq: seen.GetSeq(),
		}
		// This folder's settings are not those of other teams' loops.
		if !a.allNamespaces {
			request.Agents, request.Environment, request.Prices = a.settings.Agents, a.settings.Environment, a.settings.Prices
		}
		response, err := a.engine.Gateway.Resume(ctx, request)
		return response.GetLoop(), err
	}
	if options.many.given() {
		statuses, err := a.each(ctx, loops, options.many, resume)
		return cmp.Or(err, outcome(statuses...))
	}
	resumed, err := resume(loops[0])
	if err != nil {
		return err
	}
	return a.attend(ctx, resumed, loops[0].GetSeq(), options.apply)
}
