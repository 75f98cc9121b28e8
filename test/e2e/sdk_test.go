package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// byFunction is a pipeline of one stage, whose name tells the function of test/sdk what to do.
func byFunction(stage string) string {
	return "agents: {default: {worker: sdk}}\nstages:\n- {id: " + stage + ", role: Tester, prompt: 'Do {{.goal}}', outputs: [out], gates: [file: {path: out}]}\n"
}

func TestTheSDKsConform(t *testing.T) {
	eachSDK(t, func(t *testing.T, k sdk) { //nolint:thelper // it is the test itself
		server := k.serve("--no-auth", "--workers", "0", "--lease", "1m")
		k.address = server.address
		k.use(k.site)
		function, shared := k.function("0"), k.client()
		for _, scenario := range []struct {
			name string
			play func(sdk, sdkClient)
		}{
			{"inputs and trace context reach the function", sdkInputs},
			{"an ID names one loop, and lists come in pages", sdkIdentity},
			{"a fan-out reads large hand-offs", sdkFanOut},
			{"each failure is the next feedback", sdkFailures},
			{"a cancel or a time-out stops the function", sdkStops},
			{"a person resumes, rejects and approves", sdkVerdicts},
			{"a large artifact crosses a bad line", sdkLargeArtifact},
			{"a task and a watch outlast restarts", func(k sdk, c sdkClient) { sdkRestarts(k, c, server) }},
			{"SIGTERM drains or hands back", func(k sdk, c sdkClient) { sdkShutdown(k, c, function) }},
		} {
			if !t.Run(scenario.name, func(t *testing.T) { scenario.play(k.with(t), sdkClient{t, shared.in, shared.out}) }) {
				return
			}
		}
	})
}

func sdkInputs(k sdk, c sdkClient) {
	const goal, trace = "\"鍵\" {{.goal}} $HOME\n%s", "4bf92f3577b34da6a3ce929d0e0e4736"
	for path, content := range map[string]string{"one.txt": "first", "docs/a b.md": "second", "docs/深い/empty": ""} {
		k.write(path, content)
	}
	id := c.do(sdkCall{
		Op: "submit", Text: byFunction("describe"), Goal: goal, Traceparent: "00-" + trace + "-00f067aa0ba902b7-01",
		Inputs: map[string]string{"name": "@one.txt"}, Files: map[string]string{"file": "one.txt", "folder": "docs"},
	}).ID
	loop, given := c.settles(id, "completed"), c.told(id, "out")
	equal(k, [2]string{loop.Trace, given.Trace}, [2]string{trace, trace})
	equal(k, [3]string{given.Role, given.Goal, given.Prompt}, [3]string{"Tester", goal, "Do " + goal})
	equal(k, given.Inputs["name"], "@one.txt")
	equal(k, len(given.Files), 3)
	equal(k, given.Files[given.Inputs["file"]]+given.Files[given.Inputs["folder"]+"/a b.md"], "firstsecond")
	equal(k, loop.Tokens, 7)
	c.fails("NO_FILE", sdkCall{Op: "read", ID: id, Path: "other"})
	equal(k, len(c.send(sdkCall{Op: "watch", ID: id, After: 3}).events(3, "")), loop.Seq-3)
}

func sdkIdentity(k sdk, c sdkClient) {
	call := sdkCall{Op: "submit", Text: byFunction("describe"), Labels: map[string]string{"team": "a=b, c"}}
	for _, call.ID = range []string{"order#1", "order 2", "注文3", "order#1"} {
		equal(k, c.do(call).ID, call.ID)
	}
	equal(k, fmt.Sprint(c.do(sdkCall{Op: "list", Labels: call.Labels}).IDs), "[注文3 order 2 order#1]")
	call.Goal = "another"
	c.fails("ALREADY_EXISTS", call)
	c.fails("NOT_FOUND", sdkCall{Op: "get", ID: "order 4"})
	c.fails("NOT_FOUND", sdkCall{Op: "watch", ID: "order 4"})
	contains(k, c.fails("INVALID_ARGUMENT", sdkCall{Op: "submit", Text: "name: a\nstagez: []"}), ":2:", "stagez")
	contains(k, c.fails("INVALID_ARGUMENT", sdkCall{Op: "submit", Pipeline: "content"}), "content needs a goal")
}

// The hand-off is too large for a task's message, and its list for one page.
func sdkFanOut(k sdk, c sdkClient) {
	c.submit("fan", `agents: {default: {worker: sdk}}
stages:
- {id: scatter, role: A, outputs: [out, parts], gates: [file: {path: out}]}
- {id: each, role: B, for_each: out, outputs: [out], gates: [file: {path: out}]}`)
	c.settles("fan", "completed")
	given := c.told("fan", "each/1/out")
	equal(k, fmt.Sprint(given.Index, given.Item), "1 map[鍵:2]")
	equal(k, given.Files["parts/99"], "99")
	c.do(sdkCall{Op: "download", ID: "fan", Path: "fan"})
	parts, _ := os.ReadDir(k.path("fan/parts"))
	equal(k, len(parts), 800)
}

func sdkFailures(k sdk, c sdkClient) {
	c.submit("fail", byFunction("fail"))
	loop := c.settles("fail", "completed")
	// Trying again spends no retry. Every attempt but the crash says what it used.
	equal(k, [2]int{loop.Cycle, loop.Tokens}, [2]int{4, 4 * 7})
	contains(k, k.boxed("fail.feedback"), "no luck", "oh dear", "out/../stray", "not among the stage's outputs")
	keys := strings.Fields(k.boxed("fail.started"))
	equal(k, [2]int{len(keys), len(slices.Compact(keys))}, [2]int{5, 4})
	contains(k, k.run(0, "memory", "list").out(), "Luck is no plan")

	c.submit("wiser", byFunction("describe"))
	c.settles("wiser", "completed")
	contains(k, strings.Join(c.told("wiser", "out").Cases, "\n"), "negative # Case: ")
}

func sdkStops(k sdk, c sdkClient) {
	c.submit("slow", "max_retries: 0\non_exhausted: fail\n"+strings.Replace(byFunction("hold"), "role:", "timeout: 1s, role:", 1))
	c.submit("unwanted", byFunction("hold"))
	k.awaitBoxed("unwanted.started")
	c.fails("TIMEOUT", sdkCall{Op: "wait", ID: "unwanted", Timeout: 0.05})
	c.fails("FAILED_PRECONDITION", sdkCall{Op: "read", ID: "unwanted", Path: "out"})
	c.do(sdkCall{Op: "cancel", ID: "unwanted"})
	k.awaitBoxed("unwanted.stopped")
	c.settles("unwanted", "cancelled")

	equal(k, c.settles("slow", "failed").Tokens, 7)
	k.awaitBoxed("slow.stopped")
	contains(k, k.run(0, "status", "slow", "--json").out(), "timed out after 1s")
}

func sdkVerdicts(k sdk, c sdkClient) {
	c.submit("ask", strings.Replace(byFunction("ask"), "gates: [", "gates: [approval: {}, ", 1))
	contains(k, c.settles("ask", "escalated").Detail, "which account?")
	c.do(sdkCall{Op: "resume", ID: "ask", Reason: "account 12"})
	seen := c.settles("ask", "escalated")
	contains(k, seen.Detail, "approval")
	c.do(sdkCall{Op: "download", ID: "ask", Stage: "ask", Path: "waiting"})
	contains(k, k.read("waiting/out"), "account 12")
	c.fails("NOT_FOUND", sdkCall{Op: "approve", ID: "ask", Stage: "tell"})

	c.do(sdkCall{Op: "reject", ID: "ask", Reason: "account 12, in euros"})
	equal(k, slices.Contains(c.send(sdkCall{Op: "watch", ID: "ask", After: seen.Seq}).events(seen.Seq, ""), "escalated"), true)
	// What waits now is not the work that this client saw.
	c.fails("FAILED_PRECONDITION", sdkCall{Op: "approve", ID: "ask"})
	// As after a lost answer. The new work goes on waiting.
	c.do(sdkCall{Op: "reject", ID: "ask", Reason: "again"})
	c.settles("ask", "escalated")
	c.do(sdkCall{Op: "approve", ID: "ask"})
	c.settles("ask", "completed")
	contains(k, c.told("ask", "out").Feedback, "in euros")
}

func sdkLargeArtifact(k sdk, _ sdkClient) {
	data := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	content := strings.Repeat("intact ", 100) + string(data)
	k.write("data.bin", content)
	line := newBadLine(k, k.address)
	c := k.with(k.TB, "AGENTLOOP_SERVER="+line.address).client()

	line.cutAfter.Store(2 << 20)
	c.do(sdkCall{Op: "submit", ID: "large", Text: byFunction("double"), Files: map[string]string{"data": "data.bin"}})
	c.settles("large", "completed")
	line.cutAfter.Store(7 << 20)
	c.do(sdkCall{Op: "download", ID: "large", Path: "large"})
	equal(k, line.cuts.Load(), 2)
	equal(k, k.read("large/out") == content+content, true)

	// One is in the store, and the other rides inline.
	c.do(sdkCall{Op: "submit", ID: "small", Text: "agents: {default: {template: {out: intact}}}\nstages: [{id: a, role: A, outputs: [out], gates: [file: {path: out}]}]"})
	k.worker()
	c.settles("small", "completed")
	line.garble.Store(true)
	for _, id := range []string{"large", "small"} {
		contains(k, c.fails("DATA_LOSS", sdkCall{Op: "download", ID: id, Path: "garbled"}), "does not match its hash")
	}
	left, _ := os.ReadDir(k.path("garbled"))
	equal(k, len(left), 0)
}

func sdkRestarts(k sdk, c sdkClient, server *daemon) {
	c.submit("restart", byFunction("hold"))
	before := c.send(sdkCall{Op: "watch", ID: "restart"}).events(0, "task_started")
	k.awaitBoxed("restart.started")
	waiter := k.client()
	waiter.do(sdkCall{Op: "get", ID: "restart"})
	waiter.send(sdkCall{Op: "wait", ID: "restart", Timeout: patience.Seconds()})
	server.send(syscall.SIGTERM).ends(0).begin().ready()
	server.send(syscall.SIGKILL).ends(-1)
	// The function ends while nobody can hear of it.
	k.signal("restart.go")
	server.begin().ready()
	after := c.events(len(before), "")
	loop := waiter.next()
	equal(k, loop.Status, "completed")
	equal(k, len(before)+len(after), loop.Seq)
	equal(k, len(strings.Fields(k.boxed("restart.started"))), 1)
}

func sdkShutdown(k sdk, c sdkClient, hasty *daemon) {
	c.submit("moved", byFunction("hold"))
	k.awaitBoxed("moved.started")
	hasty.send(syscall.SIGTERM).ends(0)
	equal(k, k.boxed("moved.stopped"), "stopped\n")
	contains(k, k.run(0, "events", "moved").out(), "its worker was shut down")

	patient := k.function("600")
	k.await("another worker", func() bool { return len(strings.Fields(k.boxed("moved.started"))) == 2 })
	patient.send(syscall.SIGTERM)
	k.await("the drain", func() bool { return strings.Contains(k.run(0, "workers").out(), "draining") })
	k.signal("moved.go")
	loop := c.settles("moved", "completed")
	equal(k, [2]int{loop.Cycle, loop.Tokens}, [2]int{1, 2 * 7})
	equal(k, c.do(sdkCall{Op: "read", ID: "moved", Path: "out"}).Text, "held")
	patient.ends(0)
}

func TestTheSDKsConformBehindTLSAndTokens(t *testing.T) {
	eachSDK(t, func(t *testing.T, k sdk) { //nolint:thelper // it is the test itself
		const lease = 4 * time.Second
		k.write(accessFile, "namespaces: {shop: {pools: {sdk: {}}, limits: {submissions_per_minute: 30}}}\n")
		submitter, worker := "AGENTLOOP_TOKEN="+k.mint("shop", "ci", "submitter"), "AGENTLOOP_TOKEN="+k.mint("shop", "w", "worker")
		cert, address := k.certify("server", "127.0.0.1"), freeAddress(t)
		k = k.with(t, "AGENTLOOP_SERVER="+address, "AGENTLOOP_NAMESPACE=shop", "AGENTLOOP_CA="+cert+"-ca.pem")

		// A worker waits for its server, and a new client does not.
		k.with(t, worker).function("0")
		contains(t, k.client().fails("UNAVAILABLE", sdkCall{Op: "list"}), address, "cannot be reached")
		k.serve("--config", accessFile, "--listen", address, "--workers", "0", "--lease", lease.String(), "--tls-cert", cert+".pem", "--tls-key", cert+".key")
		c := k.with(t, submitter).client()
		c.submit("long", byFunction("hold"))
		k.awaitBoxed("long.started")
		// This worker would be given the task if the first did not renew its lease.
		k.with(t, worker).function("0")
		k.await("both workers", func() bool { return strings.Contains(k.with(t, submitter).run(0, "workers").out(), "2 workers") })
		began := time.Now()

		k.with(t, "AGENTLOOP_TOKEN=unknown").client().fails("UNAUTHENTICATED", sdkCall{Op: "watch", ID: "long"})
		contains(t, k.with(t, "AGENTLOOP_TOKEN=unknown").function("0").ends(1).log(), "UNAUTHENTICATED")
		contains(t, k.with(t, submitter).function("0").ends(1).log(), "PERMISSION_DENIED")
		k.with(t, "AGENTLOOP_CA="+k.certify("other", "127.0.0.1")+"-ca.pem").client().fails("UNAVAILABLE", sdkCall{Op: "list"})

		// Nobody serves these loops. The limit turns the last away, until the time that it names.
		for i := range 32 {
			c.submit(fmt.Sprint(i), strings.Replace(byFunction("idle"), "worker: sdk", "template: {out: a}", 1))
		}

		time.Sleep(time.Until(began.Add(lease * 3 / 2)))
		k.signal("long.go")
		c.settles("long", "completed")
		equal(t, len(strings.Fields(k.boxed("long.started"))), 1)
	})
}
