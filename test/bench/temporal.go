package main

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	temporal "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const taskQueue = "bench"

// startTemporal has no fan-out: a workflow is refused more than 2,000 pending activities.
func startTemporal(ctx context.Context, r *rig) (system, error) {
	address := freeAddress(ctx)
	err := r.start(r.command(ctx, nil, "temporal", "server", "start-dev", "--headless", "--port", portOf(address), "--db-filename", "temporal.db",
		"--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL", "--log-level", "error",
		"--dynamic-config-value", "history.transferProcessorMaxPollRPS=10000", "--dynamic-config-value", "system.enableActivityEagerExecution=true"))
	if err != nil {
		return system{}, err
	}
	client, err := dialTemporal(ctx, address)
	if err != nil {
		return system{}, err
	}
	r.closers = append(r.closers, client.Close)
	return system{loop: func(ctx context.Context, id string) error {
		// Under this load some calls time out, and a repeat finds the same workflow.
		return eventually(ctx, func() error {
			options := temporal.StartWorkflowOptions{
				ID: id, TaskQueue: taskQueue, WorkflowTaskTimeout: time.Minute, WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
			}
			started, err := client.ExecuteWorkflow(ctx, options, temporalLoop)
			if err != nil {
				return err
			}
			return started.Get(ctx, nil)
		})
	}}, r.startWorker(ctx, "temporal", address)
}

func dialTemporal(ctx context.Context, address string) (client temporal.Client, err error) {
	err = eventually(ctx, func() error {
		client, err = temporal.DialContext(ctx, temporal.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
		return err
	})
	return client, err
}

func workForTemporal(ctx context.Context, args []string) error {
	client, err := dialTemporal(ctx, args[0])
	if err != nil {
		return err
	}
	defer client.Close()
	var own worker.Worker
	// The namespace appears a moment after the server answers.
	err = eventually(ctx, func() error {
		own = worker.New(client, taskQueue, worker.Options{MaxConcurrentWorkflowTaskPollers: 16, MaxConcurrentActivityTaskPollers: 16})
		own.RegisterWorkflow(temporalLoop)
		own.RegisterActivity(temporalStep)
		return own.Start()
	})
	if err == nil {
		<-ctx.Done()
		own.Stop()
	}
	return err
}

func temporalLoop(ctx workflow.Context) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
	for range peerSteps {
		if err := workflow.ExecuteActivity(ctx, temporalStep).Get(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func temporalStep(context.Context) error { return nil }
