package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReplicasShareANamespacesRatesAndLoopsGoOnWithoutRedis(t *testing.T) {
	p := newProject(t, map[string]string{
		"agentloop.yaml": "distiller: none\n",
		"p.yaml":         "stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}]}]",
	})
	model := newModelServer(t, inOrder(modelAnswer{text: "good", in: 100_000}))
	s := newSite(p)
	redis, redisURL := s.redis()
	_, nats := s.nats(1, "")
	agents := "agents: {default: " + model.agent() + "}"
	s.write(accessFile, "namespaces:\n  few: {"+agents+", limits: {submissions_per_minute: 1}}\n  small: {"+agents+", limits: {tokens_per_minute: {openai: 100}}}\n")
	few, small := p.as("few", s.mint("few", "ci", "submitter")), p.as("small", s.mint("small", "ci", "submitter"))
	flags := []string{"--config", accessFile, "--nats", nats, "--redis", redisURL}
	first, second := s.serve(flags...), s.serve(flags...)

	few.run(0, "run", "p.yaml", "--id", "1", "--server", first.address, "--detach")
	few.run(0, "run", "p.yaml", "--id", "1", "--server", second.address)
	fewSite := &site{project: few}
	held := fewSite.launch(filepath.Join(binDir, "agentloop"), "", "run", "p.yaml", "--id", "2", "--server", second.address)
	s.await("run to say that it waits", func() bool { return strings.Contains(held.log(), "limits.submissions_per_minute); waiting") })
	held.send(syscall.SIGINT).ends(130)

	small.run(0, "run", "p.yaml", "--id", "1", "--server", first.address)
	small.run(0, "run", "p.yaml", "--id", "2", "--server", second.address, "--detach")
	s.await("the loop to wait for tokens", func() bool {
		waiting := small.status("2", "--server", second.address).Waiting
		return waiting != nil && strings.Contains(waiting.For, "limits.tokens_per_minute.openai")
	})
	equal(t, len(model.requests()), 2)

	redis.send(syscall.SIGKILL).ends(-1)
	few.run(0, "run", "p.yaml", "--id", "2", "--server", second.address)
	equal(t, strings.Count(second.log(), "limits count in this process alone"), 1)
}
