package e2e

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// fleet is a cluster of separate processes, with work that moves every metric.
type fleet struct {
	*project
	processes []*daemon
}

func newFleet(p *project) fleet {
	p.Helper()
	model := newModelServer(p, func(request modelRequest) modelAnswer {
		if request.number%2 == 1 {
			return modelAnswer{status: http.StatusTooManyRequests, retryAfter: "1"}
		}
		return modelAnswer{text: "hello", cached: 40}
	})
	p.write("retry.yaml", oneStage(`[ "$AGENTLOOP_CYCLE" = 1 ] && echo bad > out.txt || echo good > out.txt
echo '{"usage": {"input_tokens": 1000, "output_tokens": 50, "cost_usd": 0.25}}' > .agentloop/result.json`, "name: retry", "")["p.yaml"])
	p.write("fault.yaml", oneStage(`mkdir "$BOX/$AGENTLOOP_LOOP_ID" && exit 75; echo good > out.txt`, "name: fault", "")["p.yaml"])
	p.write("fails.yaml", oneStage(`echo bad > out.txt`, "name: fails\nmax_retries: 0\non_exhausted: fail", "")["p.yaml"])
	p.write("model.yaml", "name: model\nagents: {default: "+model.agent()+"}\nstages: [{id: a, role: A, outputs: [a], gates: [file: {path: a}, approval: {}]}]")
	p.write("plain.yaml", trivial)

	s := newSite(p)
	_, url := s.nats(1, "")
	f := fleet{project: p}
	for _, replicas := range s.serveApart(1, "--no-auth", "--nats", url, "--json") {
		f.processes = append(f.processes, replicas...)
	}
	f.processes = append(f.processes, s.worker("--json"))
	p.use(s)
	return f
}

// work leaves one more loop waiting for a person, and one for a worker.
func (f fleet) work() (retried state) {
	f.Helper()
	retried = f.run(0, "run", "retry.yaml", "goal-words", "--json").state()
	f.run(1, "run", "fails.yaml")
	fault := f.start("run", "fault.yaml")
	f.run(3, "run", "model.yaml")
	fault.exits(0)
	f.run(0, "run", "plain.yaml", "--pool", "gpu", "--detach")
	return retried
}

func (d *daemon) scrape() string {
	d.Helper()
	status, text := (&site{d.project, d.address}).get("", "/metrics")
	equal(d, status, http.StatusOK)
	return text
}

// sumOf adds the samples that match a selector, which is a name without its prefix and then labels.
func sumOf(scraped, selector string) (sum float64) {
	words := strings.Fields(selector)
	for line := range strings.Lines(scraped) {
		series, value, _ := strings.Cut(strings.TrimSpace(line), "} ")
		lacking := func(label string) bool { return !strings.Contains(strings.ReplaceAll(series, `"`, "")+",", label+",") }
		if strings.HasPrefix(series, "agentloop_"+words[0]+"{") && !slices.ContainsFunc(words[1:], lacking) {
			number, _ := strconv.ParseFloat(value, 64)
			sum += number
		}
	}
	return sum
}

func TestAClustersMetricsAndLogsTellWhatItsLoopsDid(t *testing.T) {
	f := newFleet(newProject(t, nil))
	retried := f.work()
	var scraped, logged string
	f.await("the gauges", func() bool {
		scraped, logged = "", ""
		for _, process := range f.processes {
			scraped, logged = scraped+process.scrape(), logged+process.log()
		}
		return sumOf(scraped, "pool_backlog pool=gpu") == 1 && sumOf(scraped, "phase_duration_seconds_count phase=plan") == 6
	})
	for selector, want := range map[string]float64{
		"ready": 7, "loops_submitted_total": 5, "loops_running": 1, "loops_verified_total": 2,
		"loops_ended_total outcome=completed": 2, "loops_ended_total outcome=failed pipeline=fails": 1,
		"first_cycles_total result=passed": 1, "first_cycles_total result=failed": 2,
		"loop_cycles_sum": 3, "loop_cycles_count": 2, "loop_duration_seconds_count": 3,
		"phase_duration_seconds_count phase=learn": 6, "phase_duration_seconds_count phase=execute": 5,
		"phase_duration_seconds_count phase=verify": 5, "phase_duration_seconds_count phase=compress": 4,
		"pool_workers pool=gpu": 0, "pool_workers pool=default": 1, "task_wait_seconds_count pool=default": 6,
		"gate_verdicts_total gate=file result=failed": 2, "redeliveries_total reason=fault": 1, "provider_pauses_total model=openai/stand-in": 1,
		"escalations_open reason=approval": 1, "escalations_open": 1, "escalations_total": 1, "memory_lookups_total": 6,
		"tokens_total model=command type=input": 2000, "tokens_total model=openai/stand-in type=output": 10, "tokens_unpriced_total": 110,
		"tokens_cached_total": 40, "cost_usd_total pipeline=retry": 0.5,
	} {
		if got := sumOf(scraped, selector); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s is %v, want %v", selector, got, want)
		}
	}
	for _, selector := range []string{"pool_oldest_wait_seconds pool=gpu", "escalations_oldest_wait_seconds", "memory_lookups_total result=hit", "memory_cases_total type=written"} {
		if sumOf(scraped, selector) <= 0 {
			t.Errorf("%s is not above zero", selector)
		}
	}
	lacks(t, scraped, retried.LoopID)

	var told []string
	for line := range strings.Lines(logged) {
		if entry := decode[map[string]any](t, line); entry["loop"] == retried.LoopID {
			equal(t, entry["trace_id"], any(retried.TraceID))
			told = append(told, fmt.Sprint(entry["msg"]))
		}
	}
	contains(t, strings.Join(told, "\n"), "a loop was submitted", "a stage was refused", "a loop ended")
	lacks(t, logged, "goal-words")
}

func TestUsersNamesMakeOnlySoManySeries(t *testing.T) {
	p := newProject(t, nil)
	s := newSite(p)
	server := s.serve("--no-auth", "--workers", "0")
	s.address = server.address
	for n := range 60 {
		s.submitMany("default", fmt.Sprint("loop-", n), fmt.Sprintf("name: p%d\n", n)+strings.Replace(trivial, "role: A", fmt.Sprint("role: A, pool: q", n), 1), 1)
	}
	var scraped string
	p.await("the backlogs", func() bool {
		scraped = server.scrape()
		return sumOf(scraped, "pool_backlog") == 60
	})
	equal(t, strings.Count(scraped, "\nagentloop_loops_submitted_total{"), 51)
	equal(t, strings.Count(scraped, "\nagentloop_pool_backlog{"), 51)
	equal(t, sumOf(scraped, "loops_submitted_total pipeline=(other)"), 10)
}
