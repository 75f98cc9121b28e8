package gateway

import (
	"fmt"
	"testing"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/redistest"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// BenchmarkList asks for pages of 100 among 10,000 loops that each wait for approval.
func BenchmarkList(b *testing.B) {
	js, client := natstest.JetStream(b), redistest.Client(b)
	started := func(client redis.UniversalClient) checked {
		blobs := blob.NewBuckets(js, 1)
		log, err := eventlog.Open(b.Context(), js, blobs, 1)
		if err != nil {
			b.Fatal(err)
		}
		return newGateway(Config{Log: log, Blobs: blobs, Redis: client, Limits: settings.Limits{Goal: 1 << 20}})
	}
	var filling errgroup.Group
	filling.SetLimit(32)
	for i, g := 0, started(nil); i < 10_000; i++ {
		filling.Go(func() error {
			request := &servicev1.SubmitRequest{Id: fmt.Sprint(i), PipelineText: writer, Labels: map[string]string{"team": fmt.Sprint(i % 100)}}
			if _, err := g.Submit(b.Context(), request); err != nil {
				return err
			}
			return play(b.Context(), g.Log, request.GetId(), &eventsv1.Work{})
		})
	}
	if err := filling.Wait(); err != nil {
		b.Fatal(err)
	}
	page := func(b *testing.B, g checked, labels map[string]string) {
		b.Helper()
		if response, err := g.ListLoops(b.Context(), &servicev1.ListLoopsRequest{Labels: labels}); err != nil || len(response.GetLoops()) != 100 {
			b.Fatal(len(response.GetLoops()), err)
		}
	}
	for side, index := range map[string]redis.UniversalClient{"log": nil, "redis": client} {
		running := started(index)
		page(b, running, nil)
		for name, ask := range map[string]func(*testing.B){
			"newest":      func(b *testing.B) { b.Helper(); page(b, running, nil) },
			"label":       func(b *testing.B) { b.Helper(); page(b, running, map[string]string{"team": "7"}) },
			"new gateway": func(b *testing.B) { b.Helper(); page(b, started(index), nil) },
			"rebuild": func(b *testing.B) {
				b.Helper()
				client.FlushAll(b.Context())
				page(b, started(index), nil)
			},
		} {
			b.Run(side+"/"+name, func(b *testing.B) {
				for b.Loop() {
					ask(b)
				}
			})
		}
	}
}
