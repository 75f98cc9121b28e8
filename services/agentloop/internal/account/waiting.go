package account

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// The causes of a Wait.
const (
	Held         = "held"
	NoWorker     = "no_worker"
	WorkersBusy  = "workers_busy"
	PoolFull     = "pool_full"
	Queued       = "queue"
	Service      = "service"
	Working      = "working"
	Provider     = "provider"
	BackingOff   = "back_off"
	NeedsPerson  = "person"
	Interruption = "interrupted"
)

// Wait is one thing that a loop waits for now. The items of a fan-out that wait alike share one.
type Wait struct {
	Cause string    `json:"cause"`
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
	Stage string    `json:"stage,omitempty"`
	Pool  string    `json:"pool,omitempty"`
	// Service is who should act, if no worker should.
	Service string `json:"service,omitempty"`
	Count   int    `json:"count"`
}

func waits(view *servicev1.Loop, open []*story.Interval, pools *servicev1.ListPoolsResponse, now time.Time) []Wait {
	if since := view.GetUpdatedAt().AsTime(); view.GetInterrupted() {
		text := fmt.Sprintf("nothing has happened for %s: the command that ran the loop has ended", spell(now.Sub(since)))
		return []Wait{{Cause: Interruption, Text: text, Since: since, Count: 1}}
	}
	paused := map[*story.Interval]bool{}
	for _, i := range open {
		paused[i.Parent] = paused[i.Parent] || i.Kind == story.CoolDown
	}
	slices.SortStableFunc(open, func(a, b *story.Interval) int { return a.Start.Compare(b.Start) })
	all := []Wait{}
	for _, i := range open {
		wait := waitOf(i, pools, now)
		if wait.Cause == "" || paused[i] {
			continue
		}
		n := slices.IndexFunc(all, func(other Wait) bool {
			return other.Cause == wait.Cause && other.Stage == wait.Stage && other.Pool == wait.Pool
		})
		if n < 0 {
			n, all = len(all), append(all, wait)
		}
		all[n].Count++
	}
	for _, stage := range view.GetStages() {
		if stage.GetAwaitsApproval() && view.GetEscalation() == nil {
			all = append(all, Wait{Cause: NeedsPerson, Text: "stage " + stage.GetId() + " waits for approval", Since: view.GetUpdatedAt().AsTime(), Stage: stage.GetId(), Count: 1})
		}
	}
	return all
}

func waitOf(i *story.Interval, pools *servicev1.ListPoolsResponse, now time.Time) Wait {
	wait, age := Wait{Since: i.Start, Stage: i.Stage}, spell(i.Length(now))
	say := func(cause, format string, args ...any) Wait {
		wait.Cause, wait.Text = cause, fmt.Sprintf(format, args...)
		return wait
	}
	switch {
	case i.Kind == story.Person:
		return say(NeedsPerson, "a person has been needed for %s: %s", age, i.Why)
	case i.Kind == story.CoolDown:
		return say(Provider, "%s has waited %s for its model's provider, and tries again in %s: %s", doer(i.Parent), age, spell(i.Until.Sub(now)), i.Why)
	case i.Kind == story.BackOff:
		return say(BackingOff, "%s could not run, and tries again in %s: %s", doer(i), spell(i.Until.Sub(now)), i.Why)
	case i.Kind == story.Queue && i.Task == nil:
		wait.Service = i.Service()
		return say(Service, "%s has waited %s for the %s service", doer(i), age, wait.Service)
	case i.Task == nil:
		return wait
	}
	wait.Pool = i.Task.Pool
	pool, known := poolNamed(pools, wait.Pool), pools != nil && wait.Pool != ""
	var ready, room int32
	for _, worker := range pool.GetWorkers() {
		if !worker.GetDraining() {
			ready, room = ready+1, room+worker.GetConcurrency()
		}
	}
	lost := known && !slices.ContainsFunc(pool.GetWorkers(), func(worker *servicev1.Worker) bool { return worker.GetName() == i.Worker })
	switch backlog := english.Plural(int(pool.GetWaiting()), "task", ""); {
	case i.Kind != story.Queue && !lost:
		return say(Working, "%s has been running for %s, on worker %s", doer(i), age, i.Worker)
	case i.Kind != story.Queue && ready == 0:
		return say(NoWorker, "no worker in pool %s: %s began %s ago, on worker %s, which has gone", wait.Pool, doer(i), age, i.Worker)
	case i.Kind != story.Queue:
		return say(Queued, "%s began %s ago, on worker %s, which has gone; another will take it", doer(i), age, i.Worker)
	case pool.GetHeld() != "":
		return say(Held, "%s has been queued for %s: %s", doer(i), age, pool.GetHeld())
	case known && ready == 0:
		return say(NoWorker, "no worker in pool %s for %s, to run %s", wait.Pool, age, doer(i))
	case known && pool.GetRunning() >= pool.GetConcurrency():
		return say(PoolFull, "%s has been queued for %s: pool %s runs its limit of %d at once, with %s waiting", doer(i), age, wait.Pool, pool.GetConcurrency(), backlog)
	case known && pool.GetRunning() >= room:
		return say(WorkersBusy, "%s has been queued for %s: every worker in pool %s is busy, with %s waiting", doer(i), age, wait.Pool, backlog)
	default:
		return say(Queued, "%s has been queued for %s", doer(i), age)
	}
}

func poolNamed(pools *servicev1.ListPoolsResponse, name string) *servicev1.Pool {
	for _, pool := range pools.GetPools() {
		if pool.GetName() == name {
			return pool
		}
	}
	return nil
}

// doer names the step that an interval belongs to.
func doer(i *story.Interval) string {
	var of string
	if i.Item > 0 {
		of = fmt.Sprintf(" of stage %s[%d]", i.Stage, i.Item-1)
	} else if i.Stage != "" {
		of = " of stage " + i.Stage
	}
	switch {
	case i.Task == nil:
		return "the " + story.Word(i.Phase) + " step" + of
	case i.Task.Check != nil:
		return "the " + i.Task.Check.GetGate() + " gate" + of
	case i.Task.Question:
		return "the " + i.Task.Role + of
	default:
		return "the agent" + of
	}
}

// spell rounds a duration down, to a unit that gives it two or more.
func spell(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return english.Plural(int(d.Hours()/24), "day", "")
	case d >= 2*time.Hour:
		return english.Plural(int(d.Hours()), "hour", "")
	case d >= 2*time.Minute:
		return english.Plural(int(d.Minutes()), "minute", "")
	case d >= time.Second:
		return english.Plural(int(d.Seconds()), "second", "")
	default:
		return "under a second"
	}
}
