package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

func TestARequestJoinsItsLoopWhicheverWayItComes(t *testing.T) {
	a := newAPI(t)
	source, _ := builtin.Source("content")
	folder, files := t.TempDir(), map[string]string{}
	for _, name := range []string{"a.md", "b.md"} {
		a.want(os.WriteFile(filepath.Join(folder, name), []byte("About "+name), 0o600), codes.OK)
		files["sources/"+name] = a.upload("About " + name)
	}
	sources, err := workspace.ReadInput(t.Context(), a.Blobs.Store("default"), "sources", folder, maxArtifact)
	a.want(err, codes.OK)
	asTheCLI := &servicev1.SubmitRequest{
		Id: "x", PipelineSource: source, Goal: "語る", Inputs: map[string]*eventsv1.Input{"sources": sources},
		Agents: map[string]*eventsv1.Agent{"default": {Kind: &eventsv1.Agent_Command{Command: &eventsv1.CommandAgent{Shell: "true"}}}},
	}
	for range 2 {
		_, err = a.client.Submit(t.Context(), asTheCLI)
		a.want(err, codes.OK)
		sources.Files[0], sources.Files[1] = sources.GetFiles()[1], sources.GetFiles()[0]
	}
	agents := map[string]any{"default": map[string]any{"command": map[string]any{"shell": "true"}}}
	for field, value := range map[string]any{"pipeline": "content", "pipeline_text": string(source), "pipeline_source": source} {
		a.post(map[string]any{"id": "x", "goal": "語る", "files": files, "agents": agents, field: value}).next()
		a.post(map[string]any{"id": "x", "goal": "語る", "agents": agents, field: value}).refused(409, "ALREADY_EXISTS")
	}
	same(t, a.get("/loops").Get("loops.#").Int(), 1)

	first, err := a.client.Submit(t.Context(), &servicev1.SubmitRequest{PipelineText: writer})
	a.want(err, codes.OK)
	if second := a.post(map[string]any{}).next().Get("loop.id").Str; second == "" || second == first.GetLoop().GetId() {
		t.Errorf("two loops without IDs are %q and %q", first.GetLoop().GetId(), second)
	}
}

func TestASubmitKeyHoldsAcrossReplicasAndAfterTheEnd(t *testing.T) {
	t.Parallel()
	nodes := natstest.Cluster(t, 3)
	replica := func(i int) *api { return serve(tenantOn(t, nodes[i], 3)) }
	gateways := []*api{replica(0), replica(1), replica(2)}
	feed := gateways[2].call("GET "+inDefault+"/events?types=submitted", "")
	feed.next()
	for round := range 5 {
		id := fmt.Sprint("key-", round)
		// Two different requests race for the key. Each repeat of the winner gets its loop.
		var racing sync.WaitGroup
		answers, errs := make([]*servicev1.SubmitResponse, 12), make([]error, 12)
		for i := range answers {
			racing.Go(func() {
				answers[i], errs[i] = gateways[i%3].client.Submit(t.Context(), &servicev1.SubmitRequest{Id: id, PipelineText: writer, Goal: fmt.Sprint(i % 2)})
			})
		}
		racing.Wait()
		won := gateways[0].get("/loops/" + id).Get("loop")
		for i, answer := range answers {
			if fmt.Sprint(i%2) != won.Get("goal").Str {
				gateways[0].want(errs[i], codes.AlreadyExists)
				continue
			}
			gateways[0].want(errs[i], codes.OK)
			same(t, answer.GetLoop().GetTraceId(), won.Get("trace_id").Str)
		}
		same(t, feed.next().Get("result.events.#.loop_id").Raw, `["`+id+`"]`)

		gateways[0].call("POST "+inDefault+"/loops/"+id+"/cancel", "").next()
		gateways[1].play(id, nil)
		for _, later := range []*api{gateways[2], replica(round % 3)} {
			again := later.post(map[string]any{"id": id, "goal": won.Get("goal").Str}).next().Get("loop")
			same(t, again.Get("status").Str, "STATUS_CANCELLED")
			same(t, again.Get("created_at").Str, won.Get("created_at").Str)
			later.post(map[string]any{"id": id, "goal": "another"}).refused(409, "ALREADY_EXISTS")
		}
	}
}
