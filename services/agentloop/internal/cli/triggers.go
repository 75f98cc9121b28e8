package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

type triggerJSON struct {
	Name     string         `json:"name"`
	Pipeline string         `json:"pipeline"`
	Path     string         `json:"path"`
	Subject  string         `json:"subject"`
	Problem  string         `json:"problem"`
	Failed   []deliveryJSON `json:"failed"`
}

type deliveryJSON struct {
	Delivery   string    `json:"delivery"`
	Event      string    `json:"event"`
	ReceivedAt time.Time `json:"received_at"`
	Failure    string    `json:"failure"`
}

type retriedJSON struct {
	Delivery string `json:"delivery"`
	LoopID   string `json:"loop_id"`
	Failure  string `json:"failure"`
}

func (a *app) triggersCommand() *cobra.Command {
	with := func(run func(context.Context, servicev1.OperationsServiceClient, []string) error) func(*cobra.Command, []string) error {
		return func(command *cobra.Command, args []string) error {
			if err := cmp.Or(a.needServer("triggers are"), checkText("an argument", fmt.Sprint(args))); err != nil {
				return err
			}
			operations, err := a.operations(command.Context())
			if err != nil {
				return err
			}
			return run(command.Context(), operations, args)
		}
	}
	command := &cobra.Command{Use: "triggers", Short: "List a namespace's triggers, and the deliveries that started no loop", Args: arguments(0, 0), RunE: with(a.listTriggers)}
	command.AddCommand(
		&cobra.Command{Use: "show TRIGGER DELIVERY", Short: "Print a failed delivery's payload", Args: arguments(2, 2), RunE: with(a.showDelivery)},
		&cobra.Command{Use: "retry TRIGGER [DELIVERY]", Short: "Map a failed delivery again, or all of a trigger's", Args: arguments(1, 2), RunE: with(a.retryDeliveries)},
		&cobra.Command{Use: "drop TRIGGER DELIVERY", Short: "Forget a failed delivery", Args: arguments(2, 2), RunE: with(dropDelivery)},
	)
	return command
}

func (a *app) listTriggers(ctx context.Context, operations servicev1.OperationsServiceClient, _ []string) error {
	listed, err := operations.ListTriggers(ctx, &servicev1.ListTriggersRequest{})
	if err != nil {
		return err
	}
	triggers := []triggerJSON{}
	for _, trigger := range listed.GetTriggers() {
		triggers = append(triggers, triggerJSON{trigger.GetName(), trigger.GetPipeline(), trigger.GetPath(), trigger.GetSubject(), trigger.GetProblem(), []deliveryJSON{}})
	}
	for _, failed := range listed.GetFailed() {
		i := slices.IndexFunc(triggers, func(trigger triggerJSON) bool { return trigger.Name == failed.GetTrigger() })
		if i < 0 {
			i, triggers = len(triggers), append(triggers, triggerJSON{Name: failed.GetTrigger()})
		}
		triggers[i].Failed = append(triggers[i].Failed, deliveryJSON{failed.GetId(), failed.GetEvent(), failed.GetReceivedAt().AsTime(), failed.GetFailure()})
	}
	if a.json {
		return a.printJSON(triggers)
	}
	if len(triggers) == 0 {
		a.display.Say(fmt.Sprintf("Namespace %s has no trigger; its operator declares them under `triggers`.", a.remote.Namespace))
	}
	for _, trigger := range triggers {
		does := "is no longer declared"
		if trigger.Pipeline != "" {
			does = fmt.Sprintf("starts %s from %s", trigger.Pipeline, cmp.Or(trigger.Path, "the subject "+trigger.Subject))
		}
		fmt.Fprintf(a.out, "%s %s; %d failed\n", trigger.Name, does, len(trigger.Failed))
		if trigger.Problem != "" {
			fmt.Fprintf(a.out, "  It gets no deliveries: %s\n", progress.Line(trigger.Problem, 400))
		}
		var rows [][]string
		for _, failed := range trigger.Failed {
			rows = append(rows, []string{progress.Line(failed.Delivery, 200), failed.ReceivedAt.Local().Format(time.DateTime), progress.Line(failed.Failure, 300)})
		}
		progress.Table(a.out, "  ", rows)
	}
	return nil
}

func (a *app) showDelivery(ctx context.Context, operations servicev1.OperationsServiceClient, args []string) error {
	kept, err := operations.GetDelivery(ctx, &servicev1.GetDeliveryRequest{Trigger: args[0], Id: args[1]})
	switch payload := string(kept.GetDelivery().GetPayload()); {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string]string{"delivery": args[1], "failure": kept.GetDelivery().GetFailure(), "payload": payload})
	default:
		_, err = fmt.Fprintln(a.out, progress.Clean(payload))
		return err
	}
}

func (a *app) retryDeliveries(ctx context.Context, operations servicev1.OperationsServiceClient, args []string) error {
	trigger, ids := args[0], args[1:]
	if len(ids) == 0 {
		listed, err := operations.ListTriggers(ctx, &servicev1.ListTriggersRequest{})
		if err != nil {
			return err
		}
		for _, failed := range slices.Backward(listed.GetFailed()) {
			if failed.GetTrigger() == trigger {
				ids = append(ids, failed.GetId())
			}
		}
		if len(ids) == 0 {
			a.display.Say(fmt.Sprintf("The trigger %s has no failed delivery.", progress.Quote(trigger)))
		}
	}
	results, failures := []retriedJSON{}, []error{}
	for _, id := range ids {
		retried, err := operations.RetryDelivery(ctx, &servicev1.RetryDeliveryRequest{Trigger: trigger, Id: id})
		code, why := explain(err)
		results = append(results, retriedJSON{id, retried.GetLoopId(), why})
		switch {
		case err != nil:
			failures = append(failures, &exitError{code, fmt.Errorf("delivery %s: %s", id, why)})
		case a.json:
		case retried.GetLoopId() == "":
			fmt.Fprintf(a.out, "%s is passed over by the trigger's `when`.\n", progress.Quote(id))
		default:
			fmt.Fprintf(a.out, "%s started loop %s.\n", progress.Quote(id), progress.Quote(retried.GetLoopId()))
		}
	}
	if a.json {
		failures = append(failures, a.printJSON(results))
	}
	return errors.Join(failures...)
}

func dropDelivery(ctx context.Context, operations servicev1.OperationsServiceClient, args []string) error {
	_, err := operations.DropDelivery(ctx, &servicev1.DropDeliveryRequest{Trigger: args[0], Id: args[1]})
	return err
}
