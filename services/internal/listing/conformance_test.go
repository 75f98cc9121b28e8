package listing

import (
	"fmt"
	"reflect"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/redistest"
)

// The Redis sides run without their fallback, which would hide their faults.
func TestEverySideListsAlike(t *testing.T) {
	for side, connect := range map[string]func(testing.TB) redis.UniversalClient{
		"log":   func(testing.TB) redis.UniversalClient { return nil },
		"redis": redistest.Client,
		"redis cluster": func(tb testing.TB) redis.UniversalClient {
			tb.Helper()
			return redistest.Open(tb, redisconn.Config{URL: redistest.Cluster(tb)})
		},
	} {
		t.Run(side, func(t *testing.T) {
			t.Parallel()
			client, log := connect(t), open(t, natstest.JetStream(t), 1).log
			newIndex := func() Index {
				if client == nil {
					return &local{log: log}
				}
				return &shared{log: log, client: client}
			}
			for name, check := range map[string]func(loops, func() Index){
				"filters": filters, "pages": pages, "follows": followsTheStateMachine, "replicas": replicasSeeEveryWrite,
			} {
				t.Run(name, func(t *testing.T) { check(loops{t, log, name}, newIndex) })
			}
		})
	}
}

func filters(l loops, newIndex func() Index) {
	index := newIndex()
	l.expect(index, Query{}, "")
	loops{l.TB, l.log, "elsewhere"}.submit("foreign", "fix", "team", "red")
	l.play("position", l.submit("position", "fix", "team", "red"), &eventsv1.Work{})
	second := l.play("a/b:{c}", l.submit("a/b:{c}", "fix", "team", "blue", "顧客", ""), &eventsv1.Work{Blocked: "stuck"}).Created
	third := l.submit("日本語*", "write", "team", "red", "a", "b=c").Created
	status := func(statuses ...eventsv1.Status) Filter { return Filter{Statuses: statuses} }
	for _, trial := range []struct {
		Filter
		want string
	}{
		{Filter{}, "日本語* a/b:{c} position"},
		{status(eventsv1.Status_STATUS_COMPLETED), "position"},
		{status(eventsv1.Status_STATUS_RUNNING, eventsv1.Status_STATUS_ESCALATED), "日本語* a/b:{c}"},
		{status(eventsv1.Status_STATUS_FAILED), ""},
		{Filter{Reasons: []eventsv1.Reason{eventsv1.Reason_REASON_BLOCKED}}, "a/b:{c}"},
		{Filter{Reasons: []eventsv1.Reason{eventsv1.Reason_REASON_BUDGET}}, ""},
		{Filter{Pipeline: "fix"}, "a/b:{c} position"},
		{Filter{Pipeline: "fix", Labels: map[string]string{"team": "red"}}, "position"},
		{Filter{Labels: map[string]string{"team": "red", "a": "b=c"}}, "日本語*"},
		{Filter{Labels: map[string]string{"顧客": ""}}, "a/b:{c}"},
		{Filter{Labels: map[string]string{"team": "re"}}, ""},
		{Filter{Since: second}, "日本語* a/b:{c}"},
		{Filter{Until: second}, "position"},
		{Filter{Since: second, Until: third, Pipeline: "fix"}, "a/b:{c}"},
		{Filter{Since: third, Until: second}, ""},
	} {
		l.expect(index, Query{Filter: trial.Filter}, trial.want)
	}
}

func pages(l loops, newIndex func() Index) {
	index := newIndex()
	for i := range 7 {
		l.submit(fmt.Sprint(i), "fix", "even", fmt.Sprint(i%2 == 0))
	}
	first := l.find(index, Query{Limit: 3})
	l.submit("newer", "fix")
	l.play("3", l.update("3", loop.Cancel{}), nil)
	l.expect(newIndex(), Query{After: first[2].Key(), Limit: 3}, "3 2 1")
	l.expect(index, Query{After: first[0].Key(), Limit: 2, Filter: Filter{Labels: map[string]string{"even": "true"}}}, "4 2")
	// The one match lies beyond the first candidates.
	l.expect(index, Query{Limit: 1, Filter: Filter{Statuses: []eventsv1.Status{eventsv1.Status_STATUS_CANCELLED, eventsv1.Status_STATUS_FAILED}}}, "3")
}

func followsTheStateMachine(l loops, newIndex func() Index) {
	index := newIndex()
	check := func(state *loop.State) *loop.State {
		l.Helper()
		want := EntryOf("x", state)
		want.Position, _ = l.log.Head(l.Context(), l.namespace)
		for _, reader := range []Index{index, newIndex()} {
			for status := eventsv1.Status_STATUS_RUNNING; status <= eventsv1.Status_STATUS_CANCELLED; status++ {
				found := l.find(reader, Query{Filter: Filter{Statuses: []eventsv1.Status{status}, Pipeline: want.Pipeline}})
				if (status == want.Status) != reflect.DeepEqual(found, []Entry{want}) || status != want.Status && len(found) > 0 {
					l.Errorf("as %s: got %+v for %+v", status, found, want)
				}
			}
		}
		return state
	}
	stuck := &eventsv1.Work{Blocked: "stuck"}
	state := check(l.play("x", check(l.submit("x", "auto", "k", "v")), stuck))
	check(l.play("x", check(l.update("x", loop.Resume{Request: &eventsv1.Resumed{Pool: "default"}, Seen: state.Seq})), stuck))
	check(l.play("x", check(l.update("x", loop.Cancel{})), nil))
}

func replicasSeeEveryWrite(l loops, newIndex func() Index) {
	var gateways sync.WaitGroup
	for gateway := range 4 {
		index := newIndex()
		gateways.Go(func() {
			for i := range 10 {
				id := fmt.Sprint(gateway, "-", i)
				l.submit(id, "fix", "id", id)
				l.expect(index, Query{Filter: Filter{Labels: map[string]string{"id": id}}}, id)
			}
		})
	}
	gateways.Wait()
	if found := l.find(newIndex(), Query{}); len(found) != 40 {
		l.Errorf("%d of 40 loops are listed", len(found))
	}
}

func TestAListOnAReplicatedLogHoldsEveryAcknowledgedWrite(t *testing.T) {
	t.Parallel()
	var nodes []loops
	var indexes []Index
	for _, js := range natstest.Cluster(t, 3) {
		nodes = append(nodes, open(t, js, 3))
		indexes = append(indexes, New(nodes[len(nodes)-1].log, nil))
	}
	for i := range 30 {
		nodes[i%3].submit(fmt.Sprint(i), "fix")
		nodes[0].expect(indexes[(i+1)%3], Query{Limit: 1}, fmt.Sprint(i))
	}
}

func TestADeletedLogLeavesNoLoopsBehind(t *testing.T) {
	t.Parallel()
	js, client := natstest.JetStream(t), redistest.Client(t)
	l := open(t, js, 1)
	l.submit("old", "fix")
	l.submit("older", "fix")
	running := []Index{&local{log: l.log}, &shared{log: l.log, client: client}}
	for _, index := range running {
		l.expect(index, Query{}, "older old")
	}
	if err := js.DeleteStream(t.Context(), eventlog.StreamName); err != nil {
		t.Fatal(err)
	}
	l = open(t, js, 1)
	l.submit("new", "fix")
	for _, index := range append(running, &shared{log: l.log, client: client}) {
		l.expect(index, Query{}, "new")
	}
}
