package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const pageSize = 500

type listOptions struct {
	many                   selection
	pipeline, since, until string
	limit                  int
}

func (a *app) listCommand() *cobra.Command {
	var options listOptions
	command := &cobra.Command{
		Use:   "list",
		Short: "List the loops, newest first",
		Args:  arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			request, err := options.request(time.Now())
			if err != nil {
				return err
			}
			loops, err := a.list(command.Context(), request, options.many, options.limit, false)
			if err != nil {
				return err
			}
			err = a.printLoops(loops, options.many)
			narrowed := options.limit > 0 || options.pipeline+options.since+options.until != ""
			if narrowed && !a.json && slices.ContainsFunc(loops, func(view *servicev1.Loop) bool { return view.GetEscalation() != nil }) {
				a.display.Say("These commands go by cause and label alone, so they also reach loops that this list left out.")
			}
			return err
		},
	}
	options.many.bind(command)
	a.bindAllNamespaces(command)
	command.Flags().StringVar(&options.pipeline, "pipeline", "", "select loops of the pipeline with this `name`")
	command.Flags().StringVar(&options.since, "since", "", "select loops started at or after this `time`: 2026-01-31, \"2026-01-31 09:00\", or an age like 90m or 7d")
	command.Flags().StringVar(&options.until, "until", "", "select loops started before this `time`; a date alone includes its day")
	command.Flags().IntVar(&options.limit, "limit", 0, "list only the newest `N`")
	return command
}

func (o listOptions) request(now time.Time) (*servicev1.ListLoopsRequest, error) {
	if o.limit < 0 {
		return nil, fmt.Errorf("--limit %d is negative; leave it out to list all", o.limit)
	}
	request, err := o.many.request()
	if err != nil {
		return nil, err
	}
	var sinceErr, untilErr error
	request.Pipeline = o.pipeline
	request.Since, sinceErr = moment("since", o.since, now)
	request.Until, untilErr = moment("until", o.until, now)
	return request, errors.Join(checkText("--pipeline", o.pipeline), sinceErr, untilErr)
}

// list connects, and returns the newest loops of the namespaces that the command covers: all, or limit if that is not zero.
func (a *app) list(ctx context.Context, request *servicev1.ListLoopsRequest, many selection, limit int, toChange bool) (loops []*servicev1.Loop, err error) {
	namespaces, err := a.namespaces(ctx, toChange)
	if err != nil {
		return nil, err
	}
	for _, namespace := range namespaces {
		request.Namespace, request.PageToken = namespace, ""
		more, err := a.pages(ctx, request, many, limit)
		if err != nil {
			return nil, err
		}
		loops = append(loops, more...)
	}
	slices.SortStableFunc(loops, func(a, b *servicev1.Loop) int { return b.GetCreatedAt().AsTime().Compare(a.GetCreatedAt().AsTime()) })
	if limit > 0 {
		loops = loops[:min(limit, len(loops))]
	}
	return loops, nil
}

func (a *app) pages(ctx context.Context, request *servicev1.ListLoopsRequest, many selection, limit int) ([]*servicev1.Loop, error) {
	var loops []*servicev1.Loop
	for {
		if request.PageSize = pageSize; limit > 0 {
			request.PageSize = int32(min(pageSize, limit-len(loops)))
		}
		page, err := a.engine.Gateway.ListLoops(ctx, request)
		if err != nil {
			return nil, err
		}
		loops = append(loops, slices.DeleteFunc(page.GetLoops(), func(view *servicev1.Loop) bool { return !many.admits(view) })...)
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" || limit > 0 && len(loops) >= limit {
			return loops, nil
		}
	}
}
