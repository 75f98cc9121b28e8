package e2e

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	callerTrace, callerSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	everyService            = "agentloop-compressor agentloop-dispatcher agentloop-gateway agentloop-memory agentloop-planner agentloop-verifier agentloop-worker"
)

func serviceOf(s span) string { return s.service }
func traceOf(s span) string   { return s.trace }

// checkEventfulTrace takes a loop on a cluster through a retry, the kill of every service and of
// its worker, and an approval. It then checks the trace that read returns.
func checkEventfulTrace(p *project, read func(traceID string) spans) {
	p.Helper()
	var answered, input, output atomic.Int64
	hung, killed := make(chan struct{}), make(chan struct{})
	model := newModelServer(p, func(request modelRequest) modelAnswer {
		answer := says("Done.")
		switch {
		case request.number == 1:
			answer = calls("write_file", "path", "out.txt", "content", "sloppy")
		case request.turn() == 0:
			answer = calls("write_file", "path", "out.txt", "content", "good")
		case request.number == 4:
			close(hung)
			select {
			case <-killed:
			case <-p.Context().Done():
			}
			return modelAnswer{status: http.StatusServiceUnavailable}
		}
		answer.in, answer.out = 1000+37*request.number, 10+request.number
		answered.Add(1)
		input.Add(int64(answer.in))
		output.Add(int64(answer.out))
		return answer
	})
	p.write("p.yaml", `name: note
agents: {default: `+model.agent("price: {input: 2, output: 10}")+`}
stages:
  - {id: write, role: Writer, prompt: "Write about {{.goal}}", outputs: [out.txt], gates: [command: {run: grep good out.txt}, approval: {}]}`)
	s := newSite(p)
	_, url := s.nats(1, "")
	services := s.serveApart(1, "--no-auth", "--nats", url, "--lease", "3s")
	p.use(s)
	doomed := s.worker()
	p.env = append(p.env, "TRACEPARENT=00-"+callerTrace+"-"+callerSpan+"-01")
	equal(p, p.run(0, "run", "p.yaml", "tidal power", "--detach", "--json").state().TraceID, callerTrace)

	// A worker's own spans are in no log, so the kill waits for those that it has finished.
	p.await("the second cycle's last call", func() bool {
		select {
		case <-hung:
			return len(read(callerTrace).named("execute_tool write_file")) == 2
		default:
			return false
		}
	})
	doomed.send(syscall.SIGKILL).ends(-1)
	close(killed)
	for _, replicas := range services {
		replicas[0].send(syscall.SIGKILL).ends(-1).begin()
	}
	for _, replicas := range services {
		replicas[0].ready()
	}
	s.worker()
	p.await("the approval to be asked for", func() bool { return p.status().Escalation != nil })
	ended := p.run(0, "approve", "--json").state()

	var trace spans
	p.await("the whole trace", func() bool {
		trace = read(callerTrace)
		return len(trace.named("loop")) > 0 && len(trace.orphans()) == 1 && len(trace.named("chat stand-in")) == int(answered.Load()) &&
			len(trace.distinct(serviceOf)) == 7 && len(trace.named("compress")) == 2
	})
	root := trace.orphans()[0]
	equal(p, root.name+" "+root.parent, "loop "+callerSpan)
	equal(p, len(trace.where(func(s span) bool { return s.parent == "" })), 0)
	equal(p, strings.Join(trace.distinct(serviceOf), " "), everyService)
	contains(p, strings.Join(trace.distinct(trace.lineage), "\n")+"\n",
		"loop > cycle > learn > queue\n", "loop > cycle > plan > process loops.plan\n", "loop > cycle > compress\n", "loop > cycle > wait person\n",
		"loop > cycle > execute > stage write > queue\n", "loop > cycle > execute > stage write > invoke_agent Writer > chat stand-in\n",
		"invoke_agent Writer > execute_tool write_file\n", "loop > cycle > verify > stage write > run command\n", "gate approval\n")
	equal(p, trace.named("gate command").values("gen_ai.evaluation.score.label"), "fail pass")
	equal(p, trace.named("invoke_agent Writer").values("error.type"), " fault ")
	equal(p, trace.named("learn")[1].attributes["agentloop.cases.consulted"], "negative-cases/CASE-001")
	equal(p, trace.named("compress")[0].attributes["agentloop.cases.written"], "negative-cases/CASE-001")

	equal(p, trace.sum("gen_ai.usage.input_tokens"), float64(input.Load()))
	equal(p, trace.sum("gen_ai.usage.output_tokens"), float64(output.Load()))
	equal(p, root.attributes["agentloop.total.input_tokens"], fmt.Sprint(input.Load()))
	equal(p, ended.Metrics.InputTokens, int(input.Load()))
	equal(p, math.Round(1e6*trace.sum("agentloop.cost_usd")), float64(2*input.Load()+10*output.Load()))
	p.Logf("%d spans, %d calls, %d tokens in and %d out", len(trace), answered.Load(), input.Load(), output.Load())
}

func TestARetryAnApprovalAndKilledServicesGiveOneWholeTrace(t *testing.T) {
	p := newProject(t, nil)
	r := p.export()
	checkEventfulTrace(p, r.trace)
	equal(t, strings.Join(r.spans().distinct(traceOf), " "), callerTrace)
}

func TestACommandHasSentItsSpansAndCountsWhenItExits(t *testing.T) {
	for protocol, contentType := range map[string]string{"grpc": "application/grpc", "http/protobuf": "application/x-protobuf"} {
		t.Run(protocol, func(t *testing.T) {
			p := newProject(t, oneStage(`echo "$TRACEPARENT" > "$BOX/parent"; echo good > out.txt
echo '{"usage": {"input_tokens": 70, "output_tokens": 7, "cost_usd": 0.5}}' > .agentloop/result.json`, "name: note", ""))
			r := p.export("OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_HEADERS=authorization=Bearer%20made-up")
			run := p.run(0, "run", "p.yaml", "--json")
			lacks(t, run.err(), "export")

			trace := r.trace(run.state().TraceID)
			equal(t, len(trace.orphans()), 0)
			equal(t, strings.Join(trace.distinct(serviceOf), " "), everyService)
			agent := trace.named("invoke_agent Careful Writer")[0]
			equal(t, p.boxed("parent"), "00-"+agent.trace+"-"+agent.id+"-01\n")
			equal(t, trace.sum("gen_ai.usage.input_tokens")+trace.sum("agentloop.cost_usd"), 70.5)
			for _, s := range trace {
				for _, parent := range trace.where(func(other span) bool { return other.id == s.parent }) {
					if s.start.Before(parent.start) || s.end.After(parent.end) || s.end.Before(s.start) {
						t.Errorf("%s does not lie within its parent", trace.lineage(s))
					}
				}
			}
			equal(t, r.last, contentType+" Bearer made-up")
			equal(t, r.counts["agentloop.loops.ended [completed default note]"], 1)
			equal(t, r.counts["agentloop.tokens [command default input]"], 70)

			p.run(0, "status")
			equal(t, r.repeats, 0)
		})
	}
}

func TestATraceSurvivesAKilledCommand(t *testing.T) {
	p := newProject(t, oneStage(`echo x > "$BOX/there"; `+waitFor("go")+`; echo good > out.txt`, "", ""))
	r := p.export("OTEL_SERVICE_NAME=shop")
	running := p.start("run", "p.yaml")
	p.awaitBoxed("there")
	running.kill(syscall.SIGKILL).exits(-1)
	p.signal("go")
	trace := r.trace(p.run(0, "resume", "--json").state().TraceID)
	equal(t, len(trace), len(r.spans()))
	equal(t, len(trace.orphans()), 0)
	equal(t, trace.named("learn")[0].service, "shop-memory")
	equal(t, len(trace.named("wait resume")), 1)
	equal(t, len(trace.named("invoke_agent Careful Writer")), 2)
}

func TestSpansHoldNoFreeTextUnlessAsked(t *testing.T) {
	p := newProject(t, nil)
	model := newModelServer(t, func(request modelRequest) modelAnswer {
		if request.turn() == 0 {
			return calls("write_file", "path", "out.txt", "content", "draft-words for Customer-Name")
		}
		return says("answer-words")
	})
	p.write("p.yaml", `max_retries: 0
on_exhausted: fail
inputs: {customer: {private: true}}
agents: {default: `+model.agent()+`}
stages: [{id: a, role: A, prompt: "prompt-words {{.goal}} {{.inputs.customer}}", outputs: [out.txt], gates: [file: {path: out.txt, contains: finding-words}]}]`)
	r := p.export("OPENAI_API_KEY=sk-made-up-key-0123456789")
	sent := func() string {
		run := p.run(1, "run", "p.yaml", "goal-words sk-made-up-key-0123456789", "--input", "customer=Customer-Name", "--json")
		trace := r.trace(run.state().TraceID)
		contains(t, trace.named("chat stand-in").values("gen_ai.response.finish_reasons"), "tool_call stop")
		equal(t, trace.named("loop")[0].failed, true)
		return fmt.Sprint(trace)
	}
	free := []string{"goal-words", "prompt-words", "draft-words", "answer-words", "finding-words"}
	lacks(t, sent(), append(free, "Customer-Name", "sk-made-up")...)
	p.env = append(p.env, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true")
	asked := sent()
	contains(t, asked, free...)
	lacks(t, asked, "Customer-Name", "sk-made-up")
}

func TestALargeFanOutLinksItsItemsTraces(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": `agents: {default: {template: {out.txt: "<{{.item}}>"}}}
stages: [{id: each, role: Doer, for_each: inputs.items, tolerate_failures: 1, outputs: [out.txt], gates: [file: {path: out.txt, not_contains: "<99>"}]}]`})
	r := p.export()
	small := r.trace(p.run(0, "run", "p.yaml", "--json", "--input", "items="+numbers(3)).state().TraceID)
	equal(t, len(small.named("item each")), 3)

	large := r.trace(p.run(0, "run", "p.yaml", "--json", "--input", "items="+numbers(120)).state().TraceID)
	all := r.spans()
	equal(t, len(all.orphans()), 0)
	equal(t, len(large.named("item each"))+len(large.named("invoke_agent Doer")), 0)
	stage := large.named("stage each")[0]
	items := all.named("item each").where(func(s span) bool { return s.parent == "" && slices.Equal(s.links, []string{stage.id}) })
	equal(t, len(items.distinct(traceOf)), 120)
	failed := items.where(func(s span) bool { return s.failed })
	equal(t, failed.values("agentloop.item.index"), "99")
	equal(t, slices.Contains(stage.links, failed[0].id), true)
	equal(t, len(r.trace(failed[0].trace).named("invoke_agent Doer")), 1)
}

func TestLoopsGoOnWithoutACollectorAndTheirSpansFollow(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": trivial})
	r := p.export()
	r.down.Store(true)
	alone := p.run(0, "run", "p.yaml", "--json")
	equal(t, strings.Count(alone.err(), "spans could not be exported"), 1)
	r.down.Store(false)
	p.run(0, "status")
	equal(t, len(r.trace(alone.state().TraceID).named("loop")), 1)

	r.down.Store(true)
	server := newSite(p).serve("--no-auth")
	served := p.run(0, "run", "p.yaml", "--json", "--server", server.address).state()
	p.await("the server to meet the outage", func() bool { return strings.Contains(server.log(), "spans could not be exported") })
	r.down.Store(false)
	p.await("the spans", func() bool { return len(r.trace(served.TraceID).named("loop")) == 1 })
	equal(t, len(r.spans().orphans()), 0)
}

func TestACollectorThatNeverAnswersDoesNotHoldACommand(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": trivial})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(silent.Close)
	// An export that ran its course would outlast the test.
	p.env = append(p.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+silent.URL, fmt.Sprint("OTEL_EXPORTER_OTLP_TIMEOUT=", time.Hour.Milliseconds()))
	contains(t, p.run(0, "run", "p.yaml").err(), "spans could not be exported")
}

func TestAnUnsampledLoopOrABadVariableExportsNothing(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": trivial})
	r := p.export()
	usual := slices.Clip(p.env)
	for variable, warning := range map[string]string{
		"OTEL_TRACES_SAMPLER=always_off":                           "",
		"TRACEPARENT=00-" + callerTrace + "-" + callerSpan + "-00": "",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/json":                    "use http/protobuf or grpc",
	} {
		p.env = append(usual, variable) //nolint:gocritic // usual is clipped
		contains(t, p.run(0, "run", "p.yaml").err(), warning)
		equal(t, len(r.spans()), 0)
	}
}
