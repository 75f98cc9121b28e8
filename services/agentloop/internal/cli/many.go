package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

// choose connects, and returns the loops that the flags select, or else the one that args name.
func (a *app) choose(ctx context.Context, args []string, many selection) ([]*servicev1.Loop, error) {
	if !many.given() && a.allNamespaces {
		return nil, errors.New("--all-namespaces acts on many loops; select them with --status, --cause or --label")
	} else if !many.given() {
		view, err := a.find(ctx, args)
		return []*servicev1.Loop{view}, err
	}
	if len(args) > 0 {
		return nil, errors.New("give an ID, or select with --status, --cause and --label, but not both")
	}
	request, err := many.request()
	if err != nil {
		return nil, err
	}
	return a.list(ctx, request, many, 0, true)
}

// callsAtOnce bounds the requests that one command has open for many loops.
const callsAtOnce = 32

type loopStep func(*servicev1.Loop) (*servicev1.Loop, error)

// each acts on many loops, waits until all have settled, and lists them. A loop
// that refuses does not stop the others.
func (a *app) each(ctx context.Context, loops []*servicev1.Loop, many selection, act loopStep) ([]eventsv1.Status, error) {
	errs := make([]error, len(loops))
	take := func(i int, steps []loopStep) {
		for _, step := range steps {
			if errs[i] != nil || ctx.Err() != nil {
				return
			}
			if view, err := step(loops[i]); err != nil {
				code, message := explain(err)
				errs[i] = &exitError{code, fmt.Errorf("loop %s: %s", strings.Join(a.withNamespace(loops[i].GetNamespace(), loops[i].GetId()), "/"), message)}
			} else {
				loops[i] = view
			}
		}
	}
	sweep := func(atOnce int, steps ...loopStep) {
		var group errgroup.Group
		group.SetLimit(atOnce)
		for i := range loops {
			group.Go(func() error { take(i, steps); return nil })
		}
		_ = group.Wait() // errs has them
	}
	var settled atomic.Int64
	await := func(view *servicev1.Loop) (*servicev1.Loop, error) {
		view, err := a.await(ctx, view)
		a.display.Meter(fmt.Sprintf("%d of %s settled", settled.Add(1), progress.Count(len(loops), "loop")))
		return view, err
	}
	if a.pool != "" {
		// A loop that this command cannot run yet stays as it is, and its budget's clock stands still.
		sweep(a.settings.Concurrency, act, await)
	} else if sweep(callsAtOnce, act); !a.detach {
		sweep(callsAtOnce, await)
	}
	a.display.Close()
	var statuses []eventsv1.Status
	for _, view := range loops {
		if !a.detach {
			statuses = append(statuses, view.GetStatus())
		}
	}
	return statuses, cmp.Or(a.printLoops(loops, many), ctx.Err(), errors.Join(errs...))
}

// listed is a loop without its stages.
type listed struct {
	*etapas.Loop
	UpdatedAt    string         `json:"updated_at"`
	CurrentStage string         `json:"current_stage"`
	Metrics      etapas.Metrics `json:"metrics"`
}

func (a *app) printLoops(loops []*servicev1.Loop, many selection) error {
	if a.json {
		entries := []listed{}
		for _, view := range loops {
			state := etapas.Of(view)
			entries = append(entries, listed{state.Loop, state.UpdatedAt, state.CurrentStage, state.Metrics})
		}
		return a.printJSON(entries)
	}
	if len(loops) == 0 {
		a.display.Say("No loops.")
		return nil
	}
	rows := [][]string{a.withNamespace("NAMESPACE", "ID", "STATUS", "PIPELINE", "CYCLES", "STARTED", "GOAL")}
	waits := !slices.ContainsFunc(loops, func(view *servicev1.Loop) bool { return view.GetStatus() != eventsv1.Status_STATUS_RUNNING })
	if waits {
		rows[0] = append(rows[0], "WAITING")
	}
	groups := escalation.Groups{}
	for _, view := range loops {
		groups.Add(view)
		status := etapas.Word(view.GetStatus())
		if view.GetEscalation() != nil {
			status += " (" + etapas.Word(view.GetEscalation().GetReason()) + ")"
		} else if view.GetInterrupted() {
			status += " (interrupted)"
		}
		rows = append(rows, a.withNamespace(view.GetNamespace(),
			view.GetId(), status, progress.Line(cmp.Or(view.GetShared(), view.GetPipeline()), 30), fmt.Sprint(view.GetCycle()),
			view.GetCreatedAt().AsTime().Local().Format("2006-01-02 15:04"), progress.Line(view.GetGoal(), 50),
		))
		if waiting := view.GetWaiting(); waits && waiting != nil {
			age := time.Since(waiting.GetSince().AsTime()).Round(time.Second)
			rows[len(rows)-1] = append(rows[len(rows)-1], fmt.Sprintf("%v for %s", age, progress.Line(waiting.GetFor(), 200)))
		}
	}
	progress.Table(a.out, "", rows)
	flags := many.labelFlags()
	if a.allNamespaces {
		flags += " --all-namespaces"
	}
	a.printCauses(groups.Sorted(), flags)
	return nil
}
