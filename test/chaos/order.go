package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// order is one loop. Its agents get it as an input.
type order struct {
	ID, Shape, Pool string
	// Lesson is empty, ownLesson, or the name of one that many loops offer.
	Lesson string
	// Size is that of a hand-off.
	Size  int
	Pause time.Duration
}

const (
	ownLesson = "own"
	fanWidth  = 4
)

// taskName names what must have exactly one result. Item counts from 1, and is 0 outside a fan-out.
type taskName struct {
	Loop, Stage string
	Cycle, Item int
}

const lastStage = "  - {id: last, role: Writer, outputs: [last.txt], gates: [file: {path: last.txt, contains: good}%s]}\n"

// firstStages come before lastStage in the shapes that have more than that.
var firstStages = map[string]string{
	"hand-off": "  - {id: large, role: Maker, outputs: [large.txt], gates: [file: {path: large.txt}]}\n",
	"fan-out": "  - {id: list, role: Lister, outputs: [list.txt], gates: [file: {path: list.txt}]}\n" +
		"  - {id: each, role: Maker, for_each: list.txt, outputs: [each.txt], gates: [file: {path: each.txt}]}\n",
}

func newOrder(number int, random *rand.Rand) order {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	o := order{
		ID: fmt.Sprint("loop-", number), Shape: pick("pass", "pass", "retry", "retry", "hand-off", "hand-off", "fan-out", "back-off"),
		Pool:   pick(commandPool, functionPool, functionPool, functionPool, functionPool),
		Lesson: pick(ownLesson, fmt.Sprint("shared", random.IntN(20)), fmt.Sprint("shared", number/8), "", "", "", "", "", "", ""),
		Size:   5<<10 + random.IntN(20<<10), Pause: time.Duration(random.Int64N(int64(300 * time.Millisecond))),
	}
	// Some take several chunks.
	if random.IntN(100) == 0 {
		o.Size += 1 << 20
	}
	return o
}

// tasks returns what its agents must do, whatever the faults.
func (o order) tasks() []taskName {
	tasks := []taskName{{o.ID, "last", 1, 0}}
	switch o.Shape {
	case "retry":
		tasks = append(tasks, taskName{o.ID, "last", 2, 0})
	case "hand-off":
		tasks = append(tasks, taskName{o.ID, "large", 1, 0})
	case "fan-out":
		tasks = append(tasks, taskName{o.ID, "list", 1, 0})
		for i := range fanWidth {
			tasks = append(tasks, taskName{o.ID, "each", 1, i + 1})
		}
	}
	return tasks
}

// handedOn returns the files that the last stage reads, each with the task that makes it.
func (o order) handedOn() map[string]taskName {
	files := map[string]taskName{}
	for _, task := range o.tasks() {
		if task.Item > 0 {
			files[fmt.Sprintf("each/%d/each.txt", task.Item-1)] = task
		} else if task.Stage == "large" {
			files["large.txt"] = task
		}
	}
	return files
}

func (o order) request(redeliveries int) *servicev1.SubmitRequest {
	agent, gate := "{worker: "+functionPool+"}", ""
	if o.Pool == commandPool {
		self, _ := os.Executable() // the cluster has started it already
		agent = fmt.Sprintf("{command: [%q, command], env: [%s]}", self, ledgerVariable)
		if o.Shape == "pass" {
			gate = ", command: {run: grep -q good last.txt}"
		}
	}
	text, _ := json.Marshal(o)
	return &servicev1.SubmitRequest{
		Id: o.ID, Goal: "Run a loop of the shape " + o.Shape, MaxRedeliveries: new(int32(redeliveries)),
		Inputs:       map[string]*eventsv1.Input{"order": {Text: string(text)}},
		PipelineText: fmt.Sprintf("name: %s\nagents: {default: %s}\nstages:\n%s"+lastStage, o.Shape, agent, firstStages[o.Shape], gate),
	}
}
