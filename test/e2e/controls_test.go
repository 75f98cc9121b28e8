package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// actions returns what `audit` lists, oldest first.
func (p *project) actions(flags ...string) string {
	p.Helper()
	var lines []string
	for _, did := range slices.Backward(decode[[]map[string]string](p, p.run(0, append([]string{"audit", "--json"}, flags...)...).out())) {
		if did["by"] == "" {
			p.Errorf("nobody did %v", did)
		}
		lines = append(lines, strings.Join(strings.Fields(did["action"]+" "+did["loop_id"]+did["pool"]+" "+did["reason"]), " "))
	}
	return strings.Join(lines, "; ")
}

// teamsAt serves the namespaces a and b, which may bring commands.
func teamsAt(root *project, settings string) (*site, *daemon) {
	root.Helper()
	s := newSite(root)
	s.declare("", map[string]string{"a": "allow: {commands: true}\n" + settings, "b": "allow: {commands: true}"})
	server := s.serve("--config", accessFile)
	s.address = server.address
	root.use(s)
	return s, server
}

func TestAPauseHoldsBackOnlyNewTasksAndOutlastsTheServices(t *testing.T) {
	root := newProject(t, oneStage(`echo "$AGENTLOOP_LOOP_ID" >> "$BOX/runs"; `+waitFor("go")+"; echo good > out.txt", "", ""))
	s := newSite(root)
	_, nats := s.nats(1, "")
	services := s.serveApart(2, "--no-auth", "--nats", nats)
	root.use(s)
	// This worker asks the other gateway, and so the other dispatcher.
	s.agentloop("worker", "--server", services["gateway"][1].address).ready()
	s.worker("--pool", "gpu")
	root.run(0, "run", "p.yaml", "--id", "running", "--detach")
	root.awaitBoxed("runs")

	contains(t, root.run(0, "pause", "--pool", "default", "--reason", "a bad model").out(), "Pool default of namespace default is paused")
	root.run(0, "run", "p.yaml", "--id", "held", "--detach")
	root.signal("go")
	root.awaitLoop("running", "completed")
	root.awaitWaiting("held", "pool default was paused by")
	services["dispatcher"][1].send(9).ends(-1).begin().ready()
	root.run(0, "run", "p.yaml", "--id", "elsewhere", "--pool", "gpu")
	equal(t, root.boxed("runs"), "running\nelsewhere\n")

	_, gauges := (&site{project: s.project, address: services["dispatcher"][0].address}).get("", "/metrics")
	contains(t, gauges, `pool_held{agentloop_namespace="default",pool="default"} 1`, `pool_held{agentloop_namespace="default",pool="gpu"} 0`)

	root.run(0, "pause")
	root.run(0, "pause")
	root.run(0, "run", "p.yaml", "--id", "held too", "--pool", "gpu", "--detach")
	root.awaitWaiting("held too", "the namespace was paused by")
	contains(t, root.run(0, "unpause").out(), "But pool default was paused by", "(a bad model)")
	root.awaitLoop("held too", "completed")
	equal(t, root.boxed("runs"), "running\nelsewhere\nheld too\n")
	root.run(0, "unpause", "--pool", "default")
	root.awaitLoop("held", "completed")
	equal(t, root.actions(), "pause default a bad model; pause; unpause; unpause default")
}

const needsApproval = `agents: {default: {template: {out.txt: "{{.goal}}"}}}
stages: [{id: a, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}, approval: {}]}]`

func TestAnAdminActsAcrossNamespacesAndEachActionHasAName(t *testing.T) {
	files := oneStage(`cat "$BOX/word" > out.txt || true`, "max_retries: 0", "")
	files["approval.yaml"] = needsApproval
	root := newProject(t, files)
	s, _ := teamsAt(root, "")
	a, b := root.adminOf("a"), root.adminOf("b")
	root.write(root.box+"/word", "bad")
	for _, p := range []*project{a, b} {
		p.run(3, "run", "p.yaml", "--id", "stuck", "--label", "kind=stuck")
		p.run(3, "run", "approval.yaml", "text", "--id", "waits")
	}
	a.run(3, "run", "p.yaml", "--id", "forced")
	a.run(0, "approve", "forced", "--override", "--reason", "it will do")
	a.run(3, "reject", "waits", "--reason", "once more")
	a.run(0, "approve", "waits")
	contains(t, a.run(0, "list", "-A", "--status", "escalated").out(), "NAMESPACE", "2 loops", "resume --cause retries_exhausted:", "--all-namespaces")
	contains(t, a.run(2, "cancel", "-A").err(), "select them")

	root.write(root.box+"/word", "good")
	var resumed []string
	for _, each := range decode[[]map[string]any](t, a.run(0, "resume", "-A", "--label", "kind=stuck", "--feedback", "mended", "--json").out()) {
		resumed = append(resumed, fmt.Sprint(each["namespace"], " ", each["status"]))
	}
	equal(t, strings.Join(resumed, ", "), "b completed, a completed")
	a.run(0, "cancel", "-A", "--status", "escalated")
	equal(t, b.status("waits").Status, "cancelled")
	equal(t, a.actions(), "override forced it will do; reject waits once more; approve waits; resume stuck mended")
	equal(t, a.actions("-A", "--action", "override,cancel", "--by", "on-call", "--since", "1h"), "override forced it will do; cancel waits")
	equal(t, a.actions("--by", "somebody else")+a.actions("--until", "2020-01-01"), "")

	s.write(accessFile, strings.Replace(s.read(accessFile), "  a:\n    tokens: [", "  a:\n    tokens: [{name: guest, role: viewer, token_file: secrets/git}, ", 1))
	guest := root.as("a", gitLogin)
	root.await("the guest's token", func() bool { code, _ := s.get(gitLogin, "/v1/namespaces"); return code == 200 })
	equal(t, len(decode[[]state](t, guest.run(0, "list", "-A", "--json").out())), 3)
	contains(t, guest.run(4, "cancel", "-A", "--status", "running").err(), "may only look")
	contains(t, guest.run(4, "pause").err(), "takes the role admin")
}

func TestLoopsResumeByThemselvesWhenTheirOutageEnds(t *testing.T) {
	files := oneStage(`echo "$AGENTLOOP_LOOP_ID" >> "$BOX/runs"; test -e "$BOX/mended" || exit 75; echo good > out.txt`, "max_retries: 0", "")
	files["agentloop.yaml"] = "redeliveries: 0"
	files["never.yaml"] = oneStage("echo bad > out.txt", "max_retries: 0", "")["p.yaml"]
	root, team := newProject(t, files), newListener(t)
	teamsAt(root, "outages: {retry_after: 1s}\nnotifications: {team: "+team.endpoint("")+"}")
	a, ids := root.adminOf("a"), []string{"one", "two", "three", "four"}
	a.run(3, "run", "never.yaml", "--id", "refused")
	for _, id := range ids {
		a.run(0, "run", "p.yaml", "--id", id, "--detach")
	}
	a.awaitWaiting("four", "it will also be tried again by itself")
	a.await("tries in vain", func() bool { return strings.Count(root.boxed("runs"), "\n") >= len(ids)+2 })
	root.signal("mended")
	for _, id := range ids {
		got := a.awaitLoop(id, "completed")
		equal(t, fmt.Sprint(got.stages(), " in ", got.Metrics.TotalCycles), "write:completed:1 in 1")
	}
	a.await("every notice", func() bool { return len(team.taken("loop.completed")) == len(ids) })
	equal(t, len(team.taken("loop.escalated")), len(ids)+1)
	equal(t, a.status("refused").stages(), "write:failed:1")
	equal(t, a.actions(), "")
	contains(t, a.run(0, "explain", "one").out(), "completed")
}

func TestALoopResumesByItselfWhenItsProviderIsBack(t *testing.T) {
	const stage = "stages: [{id: a, role: Writer, agent: %s, outputs: [out.txt], gates: [file: {path: out.txt}]}]"
	root := newProject(t, map[string]string{"down.yaml": fmt.Sprintf(stage, "down"), "key.yaml": fmt.Sprintf(stage, "key"), "agentloop.yaml": "redeliveries: 0"})
	// A task tries twice, so the first try of the loop is in vain too.
	failure, team := modelAnswer{status: 503, text: "down"}, newListener(t)
	down := newModelServer(t, inOrder(failure, failure, failure, failure, calls("write_file", "path", "out.txt", "content", "good"), says("Done.")))
	key := newModelServer(t, inOrder(modelAnswer{status: 401, text: "a bad key"}))
	teamsAt(root, "outages: {retry_after: 1s}\nagents: {down: "+down.agent()+", key: "+key.agent()+"}\nnotifications: {team: "+team.endpoint("")+"}")
	a := root.adminOf("a")
	a.run(3, "run", "key.yaml", "--id", "refused")
	a.run(0, "run", "down.yaml", "--id", "waits", "--detach")
	equal(t, a.awaitLoop("waits", "completed").stages(), "a:completed:1")
	team.await(a, "loop.completed")
	equal(t, len(team.taken("loop.escalated")), 2)
	equal(t, len(key.requests()), 1)
}

func TestADeadlineRemindsAndThenCancels(t *testing.T) {
	files := oneStage("echo bad > out.txt", "max_retries: 0", "")
	files["approval.yaml"] = needsApproval
	root, chat := newProject(t, files), newListener(t)
	teamsAt(root, "escalations: [{deadline: 1s, then: remind, reasons: [approval]}, {deadline: 5s, then: cancel, reasons: [approval]}]\n"+
		"notifications: {chat: "+chat.endpoint(", format: slack")+"}")
	a := root.adminOf("a")
	a.run(3, "run", "p.yaml", "--id", "other", "--input", "language=ja")
	a.run(3, "run", "approval.yaml", "<!channel> & @here", "--id", "waits")
	equal(t, decode[struct{ Text string }](t, chat.await(a, "waits (approval) needs")).Text,
		"[a] Loop waits (approval) needs a person\n&lt;!channel&gt; &amp; @\u200bhere\napproval is wanted for a")
	chat.await(a, "Loop waits (approval) still needs a person")
	chat.await(a, "Loop waits (approval) was cancelled")
	equal(t, a.status("waits").stages(), "a:skipped:1")
	contains(t, a.run(0, "audit").out(), "cancel", "its deadline")
	equal(t, a.status("other").Status, "escalated")
	contains(t, strings.Join(chat.taken("other"), "|"), "は人の判断が必要です")
	equal(t, len(chat.taken("other")), 1)
}

func TestANoticeOutlastsItsEndpointsOutageAndTheServers(t *testing.T) {
	root, down, gone, sound := newProject(t, map[string]string{"p.yaml": trivial}), newListener(t), newListener(t), newListener(t)
	down.refuse(503)
	gone.refuse(410)
	_, server := teamsAt(root, fmt.Sprintf("notifications: {down: %s, gone: %s, sound: %s}", down.endpoint(""), gone.endpoint(""), sound.endpoint("")))
	a := root.adminOf("a")
	root.adminOf("b").run(0, "run", "p.yaml", "--id", "of another team")
	a.run(0, "run", "p.yaml", "--id", "ours")
	sound.await(a, "ours")
	a.await("a second try", func() bool { return len(down.tries()) > 1 && len(gone.tries()) > 0 })
	server.send(9).ends(-1)
	down.refuse(0)
	server.begin().ready()
	equal(t, down.await(a, "ours"), sound.await(a, "ours"))
	for _, each := range []*listener{down, gone, sound} {
		equal(t, len(slices.Compact(each.tries())), 1)
	}
	contains(t, server.log(), "a notification was given up", "410")
}
