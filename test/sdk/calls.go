package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/client"
)

type call struct {
	Op, ID, Pipeline, Text, Goal, Stage, Path, Reason, Traceparent string
	Inputs, Files, Labels                                          map[string]string
	After                                                          uint64
	Timeout                                                        float64
}

type answer map[string]any

type caller struct {
	*client.Client
	out *json.Encoder
	// seen is each loop as the last wait returned it.
	seen map[string]*servicev1.Loop
}

func answerAll(ctx context.Context, config client.Config) error {
	dialled, unreachable := client.Dial(ctx, config)
	c := caller{dialled, json.NewEncoder(os.Stdout), map[string]*servicev1.Loop{}}
	for in := json.NewDecoder(os.Stdin); ; {
		var next call
		if err := in.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		result, err := answer{}, unreachable
		if err == nil {
			result, err = c.do(ctx, next)
		}
		if err != nil {
			result = answer{"code": codeOf(err), "message": err.Error()}
		}
		if err := c.out.Encode(result); err != nil {
			return err
		}
	}
}

func codeOf(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "NO_FILE"
	case errors.Is(err, context.DeadlineExceeded):
		return "TIMEOUT"
	}
	return code.Code(status.Code(err)).String()
}

func (c caller) do(ctx context.Context, call call) (answer, error) {
	switch call.Op {
	case "submit":
		return c.submit(propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": call.Traceparent}), call)
	case "wait":
		ctx, cancel := context.WithTimeout(ctx, time.Duration(call.Timeout*float64(time.Second)))
		defer cancel()
		loop, err := c.Wait(ctx, call.ID)
		c.seen[call.ID] = loop
		return view(loop, err)
	case "watch":
		return c.watch(ctx, call)
	case "list":
		var ids []string
		for loop, err := range c.List(ctx, &servicev1.ListLoopsRequest{Labels: call.Labels, PageSize: 2}) {
			if err != nil {
				return nil, err
			}
			ids = append(ids, loop.GetId())
		}
		return answer{"ids": ids}, nil
	case "read":
		content, err := c.ReadFile(ctx, call.ID, call.Path)
		return answer{"text": string(content)}, err
	case "download":
		return answer{}, c.download(ctx, call)
	case "cancel":
		return view(c.Cancel(ctx, call.ID))
	case "resume":
		return view(c.Resume(ctx, c.seen[call.ID], client.Resumption{Feedback: call.Reason}))
	case "approve":
		return view(c.Approve(ctx, c.seen[call.ID], client.Verdict{Stage: call.Stage, By: "tester"}))
	case "reject":
		return view(c.Reject(ctx, c.seen[call.ID], client.Verdict{Reason: call.Reason, By: "tester"}))
	}
	return view(c.Get(ctx, call.ID))
}

func view(loop *servicev1.Loop, err error) (answer, error) {
	return answer{
		"id": loop.GetId(), "status": strings.ToLower(strings.TrimPrefix(loop.GetStatus().String(), "STATUS_")), "cycle": loop.GetCycle(), "seq": loop.GetSeq(),
		"detail": loop.GetEscalation().GetDetail(), "trace": loop.GetTraceId(), "tokens": loop.GetUsage().GetInputTokens(),
	}, err
}

func (c caller) submit(ctx context.Context, call call) (answer, error) {
	request := client.Request{ID: call.ID, Pipeline: call.Pipeline, PipelineText: call.Text, Goal: call.Goal, Inputs: call.Inputs, Labels: call.Labels, Files: map[string][]byte{}}
	for name, root := range call.Files {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				request.Files[name+strings.TrimPrefix(path, root)], err = os.ReadFile(path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return view(c.Submit(ctx, request))
}

func (c caller) watch(ctx context.Context, call call) (answer, error) {
	for event, err := range c.Watch(ctx, call.ID, call.After) {
		if err != nil {
			return nil, err
		}
		kind := event.ProtoReflect().WhichOneof(event.ProtoReflect().Descriptor().Oneofs().ByName("kind"))
		if err := c.out.Encode(answer{"event": kind.TextName(), "seq": event.GetSeq()}); err != nil {
			return nil, err
		}
	}
	return answer{}, nil
}

func (c caller) download(ctx context.Context, call call) error {
	files, err := c.Files(ctx, call.ID, call.Stage)
	if err != nil {
		return err
	}
	for path, blob := range files {
		path = filepath.Join(call.Path, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		if err := errors.Join(c.Download(ctx, file, blob), file.Close()); err != nil {
			return errors.Join(err, os.Remove(path))
		}
	}
	return nil
}
