package e2e

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// embedder is an endpoint that knows a few synonyms.
type embedder struct {
	*httptest.Server
	mu   sync.Mutex
	sent []string
}

func (p *project) useEmbedder() *embedder {
	e := &embedder{}
	synonyms := strings.NewReplacer("doubles", "floats", "dropped", "lost", "penny", "cent", "bills", "invoices")
	e.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil || r.URL.Path != "/v1/embeddings" {
			p.Errorf("%s: %v", r.URL, err)
		}
		var data []any
		for i, text := range request.Input {
			vector := make([]float64, 512)
			for word := range strings.FieldsSeq(synonyms.Replace(strings.ToLower(text))) {
				vector[crc32.ChecksumIEEE([]byte(word))%512]++
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.sent = append(e.sent, request.Input...)
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	p.Cleanup(e.Close)
	p.env = append(p.env, "AGENTLOOP_EMBEDDINGS_MODEL=stand-in", "AGENTLOOP_EMBEDDINGS_BASE_URL="+e.URL)
	return e
}

// taken returns what was sent since the last call.
func (e *embedder) taken() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	sent := strings.Join(e.sent, "\n")
	e.sent = nil
	return sent
}

// reworded shares no word with the case about floats.
const reworded = "doubles dropped penny bills"

func (p *project) consulted(goal string, flags ...string) string {
	p.Helper()
	return strings.Join(p.run(0, append([]string{"run", "p.yaml", goal, "--json"}, flags...)...).state().Stages[0].MemoryConsulted, " ")
}

func TestEmbeddingsFindARewordedCaseAndAreKept(t *testing.T) {
	p := newProject(t, withCases(oneStage("echo good > out.txt", "", "")))
	equal(t, p.run(0, "memory", "search", reworded, "--json").out(), "[]\n")
	endpoint := p.useEmbedder()
	contains(t, p.run(0, "memory", "search", reworded, "--limit", "1").out(), "float-money")
	contains(t, endpoint.taken(), "Mulch")
	contains(t, p.consulted(reworded), "float-money")
	equal(t, endpoint.taken(), reworded)
	equal(t, p.consulted("submarine navigation"), "")

	endpoint.Close()
	for _, args := range [][]string{{"memory", "search", "frost"}, {"run", "p.yaml", "roses in frost", "--json"}} {
		down := p.run(0, args...)
		contains(t, down.out(), "gardens")
		equal(t, strings.Count(down.err(), "warning: embeddings cannot be used"), 1)
	}
}

func TestReplicasShareEmbeddingsAndTraceThem(t *testing.T) {
	p := newProject(t, withCases(oneStage("echo good > out.txt", "", "")))
	endpoint, collector := p.useEmbedder(), p.export()
	s := newSite(p)
	_, nats := s.nats(1, "")
	services := s.serveApart(2, "--no-auth", "--nats", nats)
	s.worker()
	p.use(s)
	p.run(0, "memory", "push")
	for i, gateway := range services["gateway"] {
		contains(t, p.run(0, "--server", gateway.address, "memory", "search", reworded).out(), "float-money")
		equal(t, strings.Contains(endpoint.taken(), "Mulch"), i == 0)
	}
	loop := p.run(0, "run", "p.yaml", reworded+" again", "--json").state()
	contains(t, strings.Join(loop.Stages[0].MemoryConsulted, " "), "float-money")
	p.await("the spans", func() bool {
		all := collector.trace(loop.TraceID)
		return len(all.named("embeddings stand-in")) > 0 && len(all.named("loop")) > 0 && len(all.orphans()) == 0
	})
	for _, call := range collector.trace(loop.TraceID).named("embeddings stand-in") {
		equal(t, call.service+" "+call.attributes["gen_ai.operation.name"]+" "+call.attributes["agentloop.loop.id"], "agentloop-memory embeddings "+loop.LoopID)
	}
}

func TestPrivateInputsAndSecretsDoNotReachTheEmbeddings(t *testing.T) {
	p := newProject(t, withCases(map[string]string{"p.yaml": `
inputs: {customer: {private: true}}
agents: {default: {command: 'echo "$AGENTLOOP_CYCLE" > out.txt'}}
environment: {env: [SHOP_PASSWORD]}
stages:
  - {id: write, role: Writer, outputs: [out.txt], gates: [command: {run: 'grep -o "Ingrid [A-Za-z]*" "$AGENTLOOP_TASK"; echo "refused $SHOP_PASSWORD"; grep 2 out.txt'}]}`}))
	p.env = append(p.env, "SHOP_PASSWORD=correct-horse")
	endpoint := p.useEmbedder()
	p.consulted("write to ingrid halvorsen about kelp", "--input", "customer=Ingrid Halvorsen")
	sent := strings.ToLower(endpoint.taken())
	contains(t, sent, "about kelp", "refused")
	lacks(t, sent, "halvorsen", "correct-horse")
}

func TestARetryIsGivenTheCasesOfItsFailureAndItsFiles(t *testing.T) {
	diff := "# Case: %s\n## Artifact/Snippet/Prompt\n```diff\n--- a/%s\n+++ b/%[2]s\n```\n"
	p := newProject(t, withCases(map[string]string{
		".loop-memory/negative-cases/lock.md":    "# Case: Two writers at once\n## Pattern/Technique\nsqlite3.OperationalError: database is locked\n",
		".loop-memory/negative-cases/touched.md": fmt.Sprintf(diff, "Order matters here", "store/vault.py"),
		".loop-memory/positive-cases/earlier.md": fmt.Sprintf(diff, "Generated, so regenerate", "schema/tables.sql"),
		".loop-memory/negative-cases/other.md":   fmt.Sprintf(diff, "Another place", "store/mailer.py"),
		"p.yaml": `
workspace: project
agents:
  default:
    command: |
      cp "$AGENTLOOP_TASK" "$BOX/$AGENTLOOP_STAGE$AGENTLOOP_CYCLE"; mkdir -p store schema
      if [ $AGENTLOOP_STAGE = design ]; then echo x > schema/tables.sql; else echo $AGENTLOOP_CYCLE > store/vault.py; fi
stages:
  - {id: design, role: Designer, gates: [file: {path: schema/tables.sql}]}
  - {id: build, role: Builder, gates: [command: {run: 'grep -q 2 store/* || { echo "sqlite3.OperationalError: database is locked"; exit 1; }'}]}`,
	}))
	p.run(0, "run", "p.yaml", strings.Repeat("Track kelp harvests by boat, tide, depth, crew, licence and harbour. ", 300))
	lacks(t, p.boxed("build1"), "-cases/")
	contains(t, p.boxed("build2"), "lock.md", "touched.md", "earlier.md")
	lacks(t, p.boxed("build2"), "other.md", "gardens", "float-money")
}
