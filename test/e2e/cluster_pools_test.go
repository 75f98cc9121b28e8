package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const twoPools = `environment: {env: [WHO]}
agents: {default: {command: 'echo "$WHO" > "$AGENTLOOP_STAGE.txt"'}}
stages:
  - id: train
    role: Trainer
    pool: gpu
    outputs: [train.txt]
    gates:
      - command: {run: 'test "$WHO" = big && grep -q big train.txt'}
      - command: {run: 'test "$WHO" = small', pool: default}
  - {id: report, role: Writer, outputs: [report.txt], gates: [file: {path: report.txt, contains: small}]}
`

func TestStagesAndGatesRunInThePoolsThatTheyName(t *testing.T) {
	p := newProject(t, map[string]string{"pools.yaml": twoPools})
	s := serveWithPools(p, "{gpu: {concurrency: 1}}")
	p.await("the declared pool to open", func() bool { return p.pool("gpu").Concurrency == 1 })
	s.workerCalled("small")
	p.run(0, "run", "pools.yaml", "--detach")
	p.await("the task to queue", func() bool { return p.pool("gpu").Waiting == 1 })
	contains(t, p.status().Waiting.For, "a worker of pool gpu")
	s.workerCalled("big", "--pool", "gpu")
	equal(t, p.run(0, "resume", "--json").state().Metrics.TotalCycles, 1)
	contains(t, p.run(2, "worker", "--pool", "tpu").err(), `no pool "tpu"`)
}

func TestOnOneMachineEveryPoolIsTheCommandsOwn(t *testing.T) {
	p := newProject(t, map[string]string{"pools.yaml": `agents: {default: {command: echo a > a.txt}}
stages: [{id: a, role: A, pool: gpu, outputs: [a.txt], gates: [command: {run: test -s a.txt, pool: cpu}]}]`})
	p.run(0, "run", "pools.yaml")
}

const trivial = "agents: {default: {template: {a.txt: a}}}\nstages: [{id: a, role: A, outputs: [a.txt], gates: [file: {path: a.txt}]}]\n"

func (s *site) submitMany(namespace, prefix, pipeline string, count int) {
	s.Helper()
	const lanes = 16
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: lanes}}
	var submitting sync.WaitGroup
	for lane := range lanes {
		submitting.Go(func() {
			for i := lane; i < count && !s.Failed(); i += lanes {
				body, _ := json.Marshal(map[string]any{"id": fmt.Sprint(prefix, i), "pipeline_text": pipeline, "max_redeliveries": 1000})
				request, _ := http.NewRequestWithContext(s.Context(), http.MethodPost, "http://"+s.address+"/v1/namespaces/"+namespace+"/loops", bytes.NewReader(body))
				request.Header.Set("Content-Type", "application/json")
				response, err := client.Do(request)
				if err != nil {
					s.Error(err)
					return
				}
				if answer, _ := io.ReadAll(response.Body); response.Body.Close() != nil || response.StatusCode != http.StatusOK {
					s.Errorf("%s: %s", response.Status, answer)
				}
			}
		})
	}
	submitting.Wait()
}

func timeOf(events *process, kind string) time.Time {
	events.Helper()
	for line := range strings.Lines(events.out()) {
		if event := decode[struct {
			Type string
			Time time.Time
		}](events, line); event.Type == kind {
			return event.Time
		}
	}
	events.Fatalf("no event is %s", kind)
	return time.Time{}
}

// The crowd is larger than a consumer has pending slots. `make test-crowd` makes it 10,000.
func TestACrowdOfLoopsHoldsUpNobody(t *testing.T) {
	crowd, err := strconv.Atoi(cmp.Or(os.Getenv("CROWD"), "1200"))
	if err != nil {
		t.Fatal(err)
	}
	p := newProject(t, map[string]string{"one.yaml": trivial, "agentloop.yaml": ""})
	s := newSite(p)
	_, url := s.nats(1, "")
	s.write("config.yaml", `namespaces:
  crowded: {allow: {commands: true}, pools: {default: {concurrency: 2}}}
  quiet: {}`)
	// With only a gateway, every loop waits for Learn.
	alone := s.serve("gateway", "--no-auth", "--nats", url, "--memory-addr", "127.0.0.1:1")
	s.address = alone.address
	p.use(s)
	s.submitMany("crowded", "spent-", "budget: {duration: 1s}\n"+trivial, crowd)
	s.submitMany("crowded", "flaky-", "agents: {default: {command: exit 75}}\nstages: [{id: a, role: A, gates: [file: {path: a}]}]", 6)
	p.run(0, "run", "one.yaml", "--namespace", "quiet", "--detach")
	time.Sleep(time.Second) // for the budgets to run out
	count := func(status string) int {
		return len(decode[[]state](t, p.run(0, "list", "--namespace", "crowded", "--status", status, "--json").out()))
	}

	started := time.Now()
	s.serve("--config", "config.yaml", "--nats", url)
	p.run(0, "resume", "--namespace", "quiet")
	t.Logf("behind another namespace's %d loops, one took %s", crowd, time.Since(started))
	quietLearned := timeOf(p.run(0, "events", "--namespace", "quiet", "--json"), "learned")

	for left := crowd + 7; left > 6; left = count("running") {
		p.await("more of the crowd to escalate", func() bool {
			time.Sleep(time.Second)
			return count("running") < left
		})
	}
	t.Logf("the crowd took %s", time.Since(started))
	equal(t, count("escalated"), crowd)
	// In one queue, the quiet loop's Learn would have come after this one's.
	if learned := timeOf(p.run(0, "events", "flaky-5", "--namespace", "crowded", "--json"), "learned"); learned.Before(quietLearned) {
		t.Fatalf("the quiet namespace's loop waited until %s, behind the whole crowd", quietLearned)
	}
	started = time.Now()
	// More loops are backing off than their pool has places.
	p.run(0, "run", "one.yaml", "--namespace", "crowded")
	t.Logf("beside them, a new one took %s", time.Since(started))
	equal(t, count("running"), 6)
}
