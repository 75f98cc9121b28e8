package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/worker"
)

var (
	//go:embed loop.yaml
	loopPipeline []byte
	//go:embed fan-out.yaml
	fanOutPipeline []byte
)

// setup is one way to run agentloop.
type setup struct {
	workers, concurrency int
	// sleep is how long each agent takes.
	sleep           time.Duration
	cluster, traced bool
}

func (s setup) start(ctx context.Context, r *rig) (system, error) {
	var spans collector
	var env []string
	if s.traced {
		env = spans.start(r)
	}
	address := freeAddress(ctx)
	if err := s.serve(ctx, r, address, env); err != nil {
		return system{}, err
	}
	if err := pushCases(ctx, r, address); err != nil {
		return system{}, err
	}
	for range s.workers {
		if err := r.startWorker(ctx, "agentloop", address, strconv.Itoa(s.concurrency), s.sleep.String()); err != nil {
			return system{}, err
		}
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(1<<20), grpc.WithStaticConnWindowSize(1<<20))
	if err != nil {
		return system{}, err
	}
	r.closers = append(r.closers, func() { _ = conn.Close() })
	started := client{servicev1.NewGatewayServiceClient(conn)}.system()
	if s.traced {
		return spans.watch(started), nil
	}
	return started, nil
}

func (s setup) serve(ctx context.Context, r *rig, address string, env []string) error {
	if r.apart = s.cluster; s.cluster {
		return startCluster(ctx, r, address)
	}
	return r.start(r.command(ctx, env, "agentloop", "serve", "--no-auth", "--workers", "0", "--listen", address))
}

type client struct {
	gateway servicev1.GatewayServiceClient
}

func (c client) system() system {
	return system{
		loop: func(ctx context.Context, id string) error {
			done, err := c.run(ctx, &servicev1.SubmitRequest{Id: id, PipelineSource: loopPipeline, Goal: goalOf(id)})
			if err == nil && (len(done.GetStages()[0].GetCases()) == 0 || len(done.GetCases()) == 0) {
				err = fmt.Errorf("loop %s was given the cases %q and saved %v, so Learn or Compress did no work", id, done.GetStages()[0].GetCases(), done.GetCases())
			}
			return err
		},
		fanOut: func(ctx context.Context, id string, items int) error {
			done, err := c.run(ctx, &servicev1.SubmitRequest{
				Id: id, PipelineSource: fanOutPipeline, Goal: goalOf(id), Inputs: map[string]*eventsv1.Input{"count": {Text: strconv.Itoa(items)}},
			})
			if err == nil && int(done.GetStages()[1].GetItems().GetCompleted()) != items {
				err = fmt.Errorf("the fan-out ended with %v", done.GetStages()[1].GetItems())
			}
			return err
		},
	}
}

func (c client) run(ctx context.Context, request *servicev1.SubmitRequest) (*servicev1.Loop, error) {
	request.Wait = durationpb.New(30 * time.Minute)
	response, err := c.gateway.Submit(ctx, request, grpc.MaxCallRecvMsgSize(64<<20))
	// The pause at a busy server counts in the loop's time.
	for status.Code(err) == codes.ResourceExhausted && len(status.Convert(err).Details()) > 0 {
		time.Sleep(time.Second)
		response, err = c.gateway.Submit(ctx, request, grpc.MaxCallRecvMsgSize(64<<20))
	}
	if done := response.GetLoop(); err == nil && done.GetStatus() != eventsv1.Status_STATUS_COMPLETED {
		err = fmt.Errorf("loop %s is %s: %v", done.GetId(), done.GetStatus(), done.GetWaiting())
	}
	return response.GetLoop(), err
}

var filler = bytes.Repeat([]byte("a line of the hand-off, padded.\n"), 32)

func workForAgentloop(ctx context.Context, args []string) error {
	concurrency, _ := strconv.Atoi(args[1])
	sleep, _ := time.ParseDuration(args[2])
	config := worker.Config{Server: args[0], Pool: "bench", Concurrency: concurrency}
	return worker.Serve(ctx, config, func(_ context.Context, task *worker.Task) (_ worker.Result, err error) {
		time.Sleep(sleep)
		// No two hand-offs are the same, so that no cache spares any work.
		content := append([]byte("# "+task.LoopID+task.Stage+string(task.Item)+"\n"), filler...)[:1024]
		switch task.Stage {
		case "list":
			count, _ := strconv.Atoi(task.Inputs["count"])
			list := make([]int, count)
			for i := range list {
				list[i] = i
			}
			content, err = json.Marshal(list)
		case "each":
			content, _, _ = bytes.Cut(content, []byte("\n"))
		}
		return worker.Result{Files: map[string][]byte{task.Outputs[0]: content}}, err
	})
}
