package eventlog

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
)

type history struct {
	*testing.T
	log *Log
}

func (h history) begin(id, goal string) *loop.State {
	request := submit(goal, 1)
	request.Request.ByPool = true
	return update(h.T, h.log, Ref{"n", id}, request)
}

func (h history) queued(id string) *loop.State {
	return update(h.T, h.log, Ref{"n", id}, planAll(update(h.T, h.log, Ref{"n", id}, learn(h.begin(id, id)))))
}

func (h history) escalated(id, goal string) *loop.State {
	return update(h.T, h.log, Ref{"n", id}, loop.Fault{Step: h.begin(id, goal).Steps[0].ID, Cause: "stuck", Permanent: true})
}

func (h history) end(id string) {
	step := update(h.T, h.log, Ref{"n", id}, loop.Cancel{}).Steps[0]
	update(h.T, h.log, Ref{"n", id}, loop.Compressed{Step: step.ID, Cases: []*eventsv1.SavedCase{{File: "case.md"}}})
}

func (h history) trim(cutoff time.Time) {
	h.Helper()
	if _, err := h.log.Trim(h.Context(), Expiry{Cutoff: cutoff}); err != nil {
		h.Fatal(err)
	}
}

// expect asks a process that has cached nothing.
func (h history) expect(kept bool, ids ...string) {
	h.Helper()
	reader := open(h.T, h.log.js)
	for _, id := range ids {
		if _, err := reader.Load(h.Context(), Ref{"n", id}); kept && err != nil || !kept && !errors.Is(err, loop.ErrNotFound) {
			h.Errorf("loop %s, kept %t: %v", id, kept, err)
		}
	}
}

func TestATrimTakesOnlyLoopsThatEndedBeforeItsCutoff(t *testing.T) {
	for name, log := range map[string]func(*testing.T) *Log{
		"one replica":    func(t *testing.T) *Log { t.Helper(); return open(t, natstest.JetStream(t)) },
		"three replicas": func(t *testing.T) *Log { t.Helper(); return replicated(t)[1] },
	} {
		t.Run(name, func(t *testing.T) {
			h, long := history{t, log(t)}, strings.Repeat("long ", 400_000)
			waiter := h.escalated("waiter", long)
			h.escalated("late", "")
			h.begin("old", "")
			h.end("old")
			cutoff := time.Now()
			h.end("late")
			h.trim(cutoff)
			h.expect(false, "old")
			h.expect(true, "waiter", "late")

			h.trim(time.Now())
			h.trim(time.Now())
			h.expect(false, "late")
			fresh := history{t, open(t, h.log.js)}
			if state, err := fresh.log.Load(t.Context(), Ref{"n", "waiter"}); err != nil || state.Seq != waiter.Seq || state.Request.GetGoal() != long {
				t.Fatal("the waiting loop did not come back whole", err)
			}
			spilled := 0
			if err := fresh.log.References(t.Context(), "n", func(*eventsv1.Blob) { spilled++ }); err != nil || spilled != 1 {
				t.Error("the blob of its history is not in use", spilled, err)
			}
			survey, err := fresh.log.Surveyor().Survey(t.Context(), func(Pool) bool { return true })
			if census := survey.Namespaces["n"]; err != nil || census.Running != 0 || len(census.Escalations) != 1 {
				t.Error(census, err)
			}
			fresh.end("waiter")
			if tally, err := fresh.log.Tally(t.Context(), "n", nil); err != nil || tally.GetUses()["case.md"].GetSeen() != 3 {
				t.Error("the tally lost the expired loops", tally, err)
			}
		})
	}
}

func TestAQueuedTaskOutlivesATrimAndARunningOneHoldsItBack(t *testing.T) {
	h := history{t, open(t, natstest.JetStream(t))}
	queue, err := h.log.OpenPool(t.Context(), Pool{"n", "p"}, Terms{Lease: time.Minute, Concurrency: 10})
	if err != nil {
		t.Fatal(err)
	}
	since := h.queued("task").Steps[0].Since
	h.begin("before", "")
	h.end("before")
	h.trim(time.Now())
	h.expect(false, "before")

	waiting, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	taken, err := queue.Take(waiting, 10)
	if err != nil || len(taken) != 1 {
		t.Fatal(taken, err)
	}
	if _, step, err := h.log.Woken(t.Context(), taken[0].Wake); err != nil || !step.Since.Equal(since) {
		t.Fatal(step, err)
	}
	update(t, h.log, taken[0].Ref, loop.Start{Step: taken[0].Step, Woken: taken[0].Woken, Worker: "w"})
	h.begin("after", "")
	h.end("after")
	h.trim(time.Now())
	if load, err := h.log.PoolLoad(t.Context(), Pool{"n", "p"}); err != nil || load.Running != 1 {
		t.Fatal("the lease has gone", load, err)
	}
	h.expect(true, "task", "after")
}

func TestTheIDOfALoopThatATrimCutInTwoCanBeUsedAgain(t *testing.T) {
	h := history{t, open(t, natstest.JetStream(t))}
	h.begin("cut", "first")
	// Its open step stops the trim here.
	h.begin("learning", "")
	h.end("cut")
	h.trim(time.Now())
	h.expect(false, "cut")
	h.expect(true, "learning")
	h.begin("cut", "second")
	if state, err := open(t, h.log.js).Load(t.Context(), Ref{"n", "cut"}); err != nil || state.Request.GetGoal() != "second" || state.Ended() {
		t.Fatal(state, err)
	}
}
