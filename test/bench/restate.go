package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	restate "github.com/restatedev/sdk-go"
	"github.com/restatedev/sdk-go/server"
)

func startRestate(ctx context.Context, r *rig) (system, error) {
	ingress, admin, service := freeAddress(ctx), freeAddress(ctx), freeAddress(ctx)
	// Its log is synced by default. Two partitions are its fastest on two cores.
	env := []string{
		"RESTATE_DEFAULT_NUM_PARTITIONS=2", "RESTATE_DISABLE_TELEMETRY=true", "RESTATE_LOG_FILTER=warn", "RESTATE_BIND_ADDRESS=" + freeAddress(ctx),
		"RESTATE_INGRESS__BIND_ADDRESS=" + ingress, "RESTATE_ADMIN__BIND_ADDRESS=" + admin,
	}
	if err := r.start(r.command(ctx, env, "restate-server")); err != nil {
		return system{}, err
	}
	if err := r.startWorker(ctx, "restate", service); err != nil {
		return system{}, err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	call := func(ctx context.Context, handler, id string, count int) error {
		answer, err := post(ctx, client, "http://"+ingress+"/"+handler+"/"+id+"/run", strconv.Itoa(count))
		if err == nil && answer != strconv.Itoa(count) {
			err = fmt.Errorf("%s answered %q", handler, answer)
		}
		return err
	}
	err := eventually(ctx, func() error {
		if _, err := post(ctx, client, "http://"+admin+"/deployments", `{"uri": "http://`+service+`"}`); err != nil {
			return err
		}
		return call(ctx, "Loop", "first", 1)
	})
	return system{
		loop:   func(ctx context.Context, id string) error { return call(ctx, "Loop", id, peerSteps) },
		fanOut: func(ctx context.Context, id string, items int) error { return call(ctx, "FanOut", id, items) },
	}, err
}

func post(ctx context.Context, client *http.Client, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s", response.Status, answer)
	}
	return string(answer), err
}

func workForRestate(ctx context.Context, args []string) error {
	steps := func(ctx restate.Context, count int) (done int, err error) {
		for range count {
			one, err := restate.Run(ctx, func(restate.RunContext) (int, error) { return 1, nil })
			if err != nil {
				return done, err
			}
			done += one
		}
		return done, nil
	}
	// Each item is an invocation, which any worker may take and which is retried alone.
	fanOut := func(ctx restate.WorkflowContext, items int) (done int, err error) {
		calls := make([]restate.ResponseFuture[int], items)
		for i := range calls {
			calls[i] = restate.Service[int](ctx, "Item", "run").RequestFuture(1)
		}
		for _, call := range calls {
			one, err := call.Response()
			if err != nil {
				return done, err
			}
			done += one
		}
		return done, nil
	}
	loop := func(ctx restate.WorkflowContext, count int) (int, error) { return steps(ctx, count) }
	return server.NewRestate().WithLogger(slog.DiscardHandler, true).
		Bind(restate.NewWorkflow("Loop").Handler("run", restate.NewWorkflowHandler(loop))).
		Bind(restate.NewWorkflow("FanOut").Handler("run", restate.NewWorkflowHandler(fanOut))).
		Bind(restate.NewService("Item").Handler("run", restate.NewServiceHandler(steps))).
		Start(ctx, args[0])
}
