package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

// choose connects, and returns the loops that the flags select, or else the one that args name.
func (a *app) choose(ctx context.Context, args []string, many selection) ([]*servicev1.Loop, error) {
	if !many.given() {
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
	return a.list(ctx, request, 0)
}

// each acts on many loops at once, waits until all have settled, and lists them.
// A loop that refuses does not stop the others.
func (a *app) each(ctx context.Context, loops []*servicev1.Loop, act func(*servicev1.Loop) (*servicev1.Loop, error)) ([]eventsv1.Status, error) {
	statuses, errs := make([]eventsv1.Status, len(loops)), make([]error, len(loops))
	var running sync.WaitGroup
	for i, seen := range loops {
		running.Go(func() {
			view, err := act(seen)
			if err == nil {
				view, err = a.settle(ctx, view, view.GetSeq(), func([]*eventsv1.Event, *servicev1.Loop) {})
			}
			if err != nil {
				code, message := explain(err)
				errs[i] = &exitError{code, fmt.Errorf("loop %s: %s", seen.GetId(), message)}
				return
			}
			loops[i], statuses[i] = view, view.GetStatus()
			a.display.Say(fmt.Sprintf("loop %s: %s", view.GetId(), etapas.Word(view.GetStatus())))
		})
	}
	running.Wait()
	return statuses, cmp.Or(a.printLoops(loops), errors.Join(errs...))
}

// listed is a loop without its stages.
type listed struct {
	*etapas.Loop
	UpdatedAt    string         `json:"updated_at"`
	CurrentStage string         `json:"current_stage"`
	Metrics      etapas.Metrics `json:"metrics"`
}

func (a *app) printLoops(loops []*servicev1.Loop) error {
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
	rows := [][]string{{"ID", "STATUS", "PIPELINE", "CYCLES", "STARTED", "GOAL"}}
	for _, view := range loops {
		status := etapas.Word(view.GetStatus())
		if view.GetEscalation() != nil {
			status += " (" + etapas.Word(view.GetEscalation().GetReason()) + ")"
		} else if view.GetInterrupted() {
			status += " (interrupted)"
		}
		rows = append(rows, []string{
			view.GetId(), status, progress.Line(view.GetPipeline(), 30), fmt.Sprint(view.GetCycle()),
			view.GetCreatedAt().AsTime().Local().Format("2006-01-02 15:04"), progress.Line(view.GetGoal(), 50),
		})
	}
	progress.Table(a.out, "", rows)
	return nil
}
