package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// checker judges evidence without the product's state machine, which could share a fault with the log.
type checker struct {
	*evidence
	problems []string
	runs     map[taskName][]entry
	// counted is the run whose work the log holds, for each task.
	counted map[taskName]entry
}

func (c *checker) fail(format string, args ...any) {
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

// check returns every broken promise.
func check(e *evidence) []string {
	c := &checker{evidence: e, runs: map[taskName][]entry{}, counted: map[taskName]entry{}}
	for _, run := range e.ledger {
		c.runs[run.taskName] = append(c.runs[run.taskName], run)
	}
	for id := range e.events {
		if _, ordered := e.orders[id]; !ordered {
			c.fail("%s is in the log, but nobody submitted it", id)
		}
	}
	for _, o := range e.orders {
		c.checkLoop(o.ID)
		c.checkTasks(o)
		c.checkHandOffs(o)
	}
	c.checkKeys()
	c.checkArtifacts()
	c.checkCases()
	c.checkPools()
	slices.Sort(c.problems)
	return c.problems
}

func (c *checker) checkLoop(id string) {
	events := c.events[id]
	if len(events) == 0 {
		c.fail("%s was accepted, but is not in the log", id)
		return
	}
	last := len(events) - 1
	for i, event := range events {
		if event.GetSeq() != uint64(i+1) {
			c.fail("%s has event %d in place %d", id, event.GetSeq(), i+1)
			break
		}
		if event.GetEnded() != nil && i < last {
			c.fail("%s changed after its end", id)
		}
	}
	switch {
	case events[last].GetEnded().GetStatus() != eventsv1.Status_STATUS_COMPLETED:
		c.fail("%s did not complete; its last event is %v", id, events[last])
	case last == 0 || events[last-1].GetCompressed() == nil:
		c.fail("%s ended without Compress", id)
	case c.listed[id] != eventsv1.Status_STATUS_COMPLETED:
		c.fail("%s has completed, but is listed as %s", id, c.listed[id])
	}
}

func (c *checker) checkTasks(o order) {
	starts, results := map[taskName]int{}, map[taskName][]*eventsv1.Work{}
	attempts, closed := map[uint64]int32{}, map[uint64]int{}
	for _, event := range c.events[o.ID] {
		name, step := taskName{o.ID, event.GetStage(), int(event.GetCycle()), int(event.GetItem())}, event.GetStep()
		if started := event.GetTaskStarted(); started != nil {
			attempts[step] = started.GetAttempt()
			starts[name]++
		}
		if work := event.GetWorkDelivered(); work != nil {
			results[name] = append(results[name], work.GetWork())
		}
		if attempt := max(event.GetWorkDelivered().GetAttempt(), event.GetCheckFinished().GetAttempt()); attempt > 0 {
			if closed[step]++; attempt != attempts[step] {
				c.fail("%v took the result of attempt %d during attempt %d", name, attempt, attempts[step])
			}
		}
	}
	// This covers the commands of gates too.
	for step := range attempts {
		if closed[step] != 1 {
			c.fail("step %d of %s has %d results", step, o.ID, closed[step])
		}
	}
	for name, works := range results {
		if !slices.Contains(o.tasks(), name) {
			c.fail("%v was never called for, so a fault has spent a retry", name)
		} else if failure := works[0].GetFailure(); failure != "" {
			c.fail("%v was blamed for a fault: %s", name, failure)
		}
	}
	for _, name := range o.tasks() {
		if len(c.runs[name]) > starts[name] {
			c.fail("%v ran %d times, but the log has %d starts", name, len(c.runs[name]), starts[name])
		}
		if len(results[name]) != 1 {
			c.fail("%v has %d results", name, len(results[name]))
			continue
		}
		files := results[name][0].GetFiles()
		i := slices.IndexFunc(c.runs[name], func(run entry) bool { return len(files) == 1 && run.Wrote == files[0].GetAfter().GetBlob().GetSha256() })
		if i < 0 {
			c.fail("%v has a result that no run of it wrote", name)
			continue
		}
		c.counted[name] = c.runs[name][i]
	}
}

func (c *checker) checkHandOffs(o order) {
	for path, maker := range o.handedOn() {
		if reader, ok := c.counted[taskName{o.ID, "last", 1, 0}]; ok && reader.Read[path] != c.counted[maker].Wrote {
			c.fail("%s was handed another %s than the one that counted", o.ID, path)
		}
	}
}

func (c *checker) checkKeys() {
	owners := map[string]taskName{}
	for name, runs := range c.runs {
		keys := map[string]bool{}
		for _, run := range runs {
			keys[run.Key] = true
		}
		if len(keys) > 1 || keys[""] {
			c.fail("%v ran under the idempotency keys %q", name, slices.Sorted(maps.Keys(keys)))
		}
		if other, taken := owners[runs[0].Key]; taken {
			c.fail("%v shares its idempotency key with %v", name, other)
		}
		owners[runs[0].Key] = name
	}
}
