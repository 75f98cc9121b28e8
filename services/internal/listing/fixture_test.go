package listing

import (
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// loops plays the services, in one namespace of a real log.
type loops struct {
	testing.TB
	log       *eventlog.Log
	namespace string
}

func open(tb testing.TB, js jetstream.JetStream, replicas int) loops {
	tb.Helper()
	log, err := eventlog.Open(tb.Context(), js, blob.NewBuckets(js, replicas), replicas)
	if err != nil {
		tb.Fatal(err)
	}
	return loops{tb, log, "team"}
}

func (l loops) update(id string, input loop.Input) *loop.State {
	l.Helper()
	state, err := l.log.Update(l.Context(), eventlog.Ref{Namespace: l.namespace, ID: id}, input)
	if err != nil {
		l.Fatal(err)
	}
	return state
}

func pipelineNamed(name string) *eventsv1.Pipeline {
	return &eventsv1.Pipeline{Name: name, Stages: []*eventsv1.Stage{{Id: "a", Gates: []*eventsv1.Gate{{Kind: "file"}}}}}
}

// submit takes labels as keys and values in turn.
func (l loops) submit(id, pipeline string, labels ...string) *loop.State {
	l.Helper()
	request := &eventsv1.Submitted{Pipeline: pipelineNamed(pipeline), Pool: "default", Labels: map[string]string{}}
	for pair := range slices.Chunk(labels, 2) {
		request.Labels[pair[0]] = pair[1]
	}
	if pipeline == "auto" {
		request.Pipeline.Stages, request.Planner = nil, &eventsv1.Agent{}
	}
	return l.update(id, loop.Submit{Request: request})
}

// play closes a loop's open steps until none is left, with this work from its agent.
func (l loops) play(id string, state *loop.State, work *eventsv1.Work) *loop.State {
	l.Helper()
	for len(state.Steps) > 0 {
		var input loop.Input
		switch step := state.Steps[0]; step.Kind {
		case loop.Learn:
			input = loop.Learnt{Step: step.ID, Learned: &eventsv1.Learned{}}
		case loop.Plan:
			plan := &eventsv1.Planned{Stages: []*eventsv1.StagePlan{{Id: "a"}}}
			if len(state.Stages) == 0 {
				plan.Draft = &eventsv1.Draft{Pipeline: pipelineNamed("drafted")}
			}
			input = loop.Planned{Step: step.ID, Plan: plan}
		case loop.AgentTask:
			started := l.update(id, loop.Start{Step: step.ID, Woken: step.Woken, Worker: "w"})
			input = loop.Deliver{Step: step.ID, Attempt: started.Steps[0].Attempt, Work: work}
		case loop.Verify:
			input = loop.Judged{Step: step.ID, Digest: state.Stages[0].Digest, Verdicts: []*eventsv1.Verdict{{Gate: "file", Passed: true}}}
		default:
			input = loop.Compressed{Step: step.ID}
		}
		state = l.update(id, input)
	}
	return state
}

func (l loops) find(index Index, query Query) []Entry {
	l.Helper()
	if query.Namespace = l.namespace; query.Limit == 0 {
		query.Limit = 1000
	}
	found, err := index.Find(l.Context(), query)
	if err != nil {
		l.Fatal(err)
	}
	return found
}

// expect takes the IDs with spaces between.
func (l loops) expect(index Index, query Query, want string) {
	l.Helper()
	var ids []string
	for _, entry := range l.find(index, query) {
		ids = append(ids, entry.ID)
	}
	if got := strings.Join(ids, " "); got != want {
		l.Errorf("%+v: got %q, want %q", query, got, want)
	}
}
