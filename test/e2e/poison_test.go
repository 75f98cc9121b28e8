package e2e

import (
	"syscall"
	"testing"
)

func TestATaskThatKillsEveryWorkerEndsEscalatedWithItsReason(t *testing.T) {
	p := newProject(t, map[string]string{"wait.yaml": waiter})
	p.env = append(p.env, "AGENTLOOP_REDELIVERIES=1")
	s := serveAll(p, "--no-auth", "--workers", "0", "--lease", "3s")
	p.detach("poison")
	for _, worker := range []struct{ name, starts string }{{"alpha", "alpha"}, {"beta", "alpha beta"}} {
		doomed := s.workerCalled(worker.name)
		p.awaitStarts("poison", worker.starts)
		doomed.send(syscall.SIGKILL).ends(-1)
	}
	s.workerCalled("gamma")
	p.await("the loop to escalate", func() bool { return p.status("poison").Status == "escalated" })
	got := p.status("poison").Escalation
	equal(t, got.Reason, "infrastructure")
	contains(t, got.Detail, "work", "its worker stopped answering")
	equal(t, p.boxed("started-poison"), "alpha\nbeta\n")
	p.await("the pool to be free", func() bool { return p.pool("default").Running == 0 })
}
