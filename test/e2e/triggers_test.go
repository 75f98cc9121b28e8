package e2e

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
)

func TestALabelledIssueBecomesAVerifiedPatchAndANotice(t *testing.T) {
	// The last stage writes down all that it can see of any login.
	repository := bugProject(t, fixed, `{ env; git config -l; cat "$AGENTLOOP_TASK"; grep -ra . .git; } > "$BOX/seen" 2>&1 || true`)
	address, team, s := serveGit(repository), newListener(t), newSite(repository)
	s.declare(`pipelines: {bugfix@1: {builtin: bugfix, inputs: {test_command: go test ./...}}}`, map[string]string{"shop": `
agents: {default: {command: '"$BOX/agent.sh"'}}
repositories: [{url: '` + strings.TrimSuffix(address, "calc.git") + `*', secret: git}]
notifications: {team: ` + team.endpoint("") + `}
triggers:
  issues:
    github: {secret: hook}
    when: event == "issues" && payload.action == "labeled" && payload.label.name == "agentloop"
    pipeline: bugfix@1
    goal: "{{.payload.issue.title}}"
    inputs: {report: "{{.payload.issue.body}}"}
    labels: {issue: "{{.payload.issue.number}}"}
    repo: "{{.payload.repository.clone_url}}"
    ref: "{{.payload.repository.default_branch}}"`})
	s.address = s.serve("--config", accessFile).address
	repository.use(s)
	p := repository.adminOf("shop")

	const title = "Max ignores $(touch pwned) {{.goal}} 二番目の引数"
	labelled := `{"action": "labeled", "label": {"name": "agentloop"}, "issue": {"number": 9007199254740993, "title": "` + title + `", "body": null},
		"repository": {"clone_url": "` + address + `", "default_branch": "main"}}`
	contains(t, s.hook("shop/issues", "another secret", "issues", "forged", labelled), "401")
	equal(t, s.hook("shop/none", hookSecret, "issues", "forged", labelled), s.hook("shop/issues", "another secret", "issues", "forged", labelled))
	contains(t, s.hook("shop/issues", hookSecret, "ping", "hello", `{"zen": "x"}`), "200", "ignored")
	contains(t, s.hook("shop/issues", hookSecret, "issues", "other", `{"action": "opened"}`), "200", "ignored")
	contains(t, s.hook("shop/issues", hookSecret, "issues", "first", labelled), "202", `"first"`)
	contains(t, s.hook("shop/issues", hookSecret, "issues", "first", labelled), "202", `"first"`)
	contains(t, s.hook("shop/issues", hookSecret, "issues", "replayed", "payload="+url.QueryEscape(labelled)), "202", `"first"`)

	commit := strings.TrimSpace(repository.sh("git rev-parse HEAD"))
	contains(t, team.await(p, "loop.completed"), `"loop_id":"first"`, `"pipeline":"bugfix@1"`, `"issue":"9007199254740993"`, `"trigger":"issues"`, commit)
	got := p.status("first")
	equal(t, got.Goal, title)
	equal(t, got.stages(), "reproduce:completed:1 root_cause:completed:1 fix:completed:1 test:completed:1 document:completed:1")
	p.write(p.box+"/patch", p.run(0, "diff", "first").out())
	p.sh(`git apply "$BOX/patch" && go test -run 'First|Second' . && test -e second_test.go`)
	equal(t, len(decode[[]state](t, p.run(0, "list", "--json").out())), 1)
	equal(t, len(team.tries()), 1)
	contains(t, p.boxed("seen"), "AGENTLOOP_LOOP_ID=first")
	_, log := s.get("admin-token", "/v1/namespaces/shop/loops/first/watch")
	contains(t, log, "trigger:issues")
	lacks(t, p.boxed("seen")+log, gitLogin, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+gitLogin)))

	// The pipeline is the operator's, and what a submitter adds to it is not.
	contains(t, p.run(2, "run", "bugfix@1", "x", "--repo", address, "--input", "test_command=true").err(), "the operator has set")
	contains(t, p.run(2, "run", "bugfix", "x", "--repo", address, "--input", "test_command=true").err(), "allow.commands")
	contains(t, p.run(2, "run", "bugfix@2", "x").err(), "no shared pipeline bugfix@2; it has bugfix@1")
	contains(t, p.run(2, "run", "bugfix@1", "x", "--repo", p.dir).err(), "does not allow the repository")
	contains(t, p.run(2, "run", "bugfix@1", "x", "--repo", strings.Replace(address, "calc", "../other/calc", 1)).err(), "not a plain host and path")
	contains(t, p.run(2, "run", "bugfix@1", "x", "--repo", address, "--ref", "absent").err(), "absent of "+address+" could not be fetched")
	contains(t, p.run(0, "pipelines").out(), "bugfix@1")
}

const copiesAFile = `workspace: project
agents: {default: {command: cp version.txt out.txt}}
stages: [{id: copy, role: Copier, outputs: [out.txt], gates: [file: {path: out.txt}]}]`

func TestRunTakesItsWorkspaceFromARef(t *testing.T) {
	p := newProject(t, map[string]string{"p.yaml": copiesAFile, "version.txt": "this folder"})
	p.sh(`git init -qb main "$BOX/shop"; cd "$BOX/shop"; echo one > version.txt; echo version.txt > .gitignore; git add -f .; git commit -qm one; git tag -am v1 v1
		echo two > version.txt; git commit -qam two; echo uncommitted > version.txt`)
	first := strings.TrimSpace(p.sh(`git -C "$BOX/shop" rev-parse HEAD~`))
	for ref, want := range map[string]string{"": "+two", "v1": "+one", first: "+one"} {
		p.run(0, "run", "p.yaml", "--repo", p.box+"/shop", "--ref", ref)
		contains(t, p.run(0, "diff").out(), want)
	}
	contains(t, p.run(0, "run", "p.yaml", "--repo", "file://"+p.box+"/shop", "--ref", "v1", "--json").out(), `"commit": "`+first)
	contains(t, p.run(2, "run", "p.yaml", "--repo", p.box+"/shop", "--ref", "--upload-pack=true").err(), "is no ref")
	contains(t, p.run(2, "run", "p.yaml", "--ref", "v1").err(), "give --repo too")
	contains(t, p.run(2, "run", "p.yaml@1").err(), "--server")
}

func greeting(word string) string {
	return `pipelines: {greet@1: {text: "{agents: {default: {command: 'until [ ! -e $BOX/wait ]; do sleep 0.02; done; echo ` + word + ` > out.txt'}}, ` +
		`stages: [{id: a, role: Greeter, outputs: [out.txt], gates: [command: {run: grep ` + word + ` out.txt}]}]}"}}`
}

func TestANATSMessageStartsOneLoopOrIsKept(t *testing.T) {
	root := newProject(t, nil)
	s, team := newSite(root), newListener(t)
	_, nats := s.nats(1, "")
	shop := func(field string) map[string]string {
		return map[string]string{"shop": "notifications: {team: " + team.endpoint(", events: [trigger.failed]") + "}\n" +
			`triggers: {orders: {nats: {subject: orders.*}, pipeline: greet@1, goal: "{{.event}} for {{.payload.` + field + `}}"}}`}
	}
	s.declare(greeting("hello"), shop("name"))
	metrics := &site{project: s.project, address: freeAddress(t)}
	server := s.serve("--config", accessFile, "--nats", nats, "--metrics-listen", metrics.address)
	s.address = server.address
	root.use(s)
	p := root.adminOf("shop")
	p.await("the trigger to listen", func() bool {
		publish(t, nats, "orders.new", "", `{"name": "nobody"}`)
		return strings.Contains(p.run(0, "list").out(), "orders.new for nobody")
	})

	// What comes while no server runs is not lost.
	server.send(9).ends(-1)
	root.signal("wait")
	publish(t, nats, "orders.new", "order 1", "\uFEFF"+`{"name": {"first": "<a>"}}`)
	publish(t, nats, "orders.new", "order 1", `{"name": "again"}`)
	publish(t, nats, "orders.new", "order 2", `{"customer": "b"}`)
	publish(t, nats, "orders.changed", "order 3", `name=c`)
	server.begin().ready()
	equal(t, p.awaitLoop("order 1", "running").Goal, `orders.new for {"first":"<a>"}`)
	contains(t, team.await(p, "order 2"), "trigger.failed", `there is no \"name\" for .payload.name`)
	contains(t, team.await(p, "order 3"), "not JSON")
	contains(t, p.run(0, "triggers").out(), "orders starts greet@1 from the subject orders.*; 2 failed", "order 2", "order 3")
	equal(t, p.run(0, "triggers", "show", "orders", "order 2").out(), `{"customer": "b"}`+"\n")

	s.write(accessFile, s.read(accessFile)+"    trigers: {}\n")
	p.await("the config to be refused", func() bool { return strings.Contains(server.log(), "is refused") })
	contains(t, server.log(), accessFile+":9:5")
	_, gauges := metrics.get("", "/metrics")
	contains(t, gauges, "agentloop_config_refused 1")
	contains(t, s.run(2, "validate", "--config", accessFile).err(), accessFile+":9:5", `did you mean "triggers"?`)
	contains(t, p.run(2, "triggers", "retry", "orders", "order 2").err(), `there is no "name"`)

	s.declare(greeting("goodbye"), shop("customer"), server)
	retried := p.run(2, "triggers", "retry", "orders")
	contains(t, retried.out()+retried.err(), "started loop 'order 2'", "delivery order 3: the payload is not JSON")
	p.run(0, "triggers", "drop", "orders", "order 3")
	contains(t, p.run(0, "triggers").out(), "0 failed")
	root.sh(`rm "$BOX/wait"`)
	for id, word := range map[string]string{"order 1": "+hello", "order 2": "+goodbye"} {
		p.awaitLoop(id, "completed")
		contains(t, p.run(0, "diff", id).out(), word)
	}
}

func TestATriggerFollowsItsSubjectOrSaysWhyNot(t *testing.T) {
	root := newProject(t, nil)
	s := newSite(root)
	_, nats := s.nats(1, "")
	shop := func(subject string) map[string]string {
		return map[string]string{"shop": `triggers: {orders: {nats: {subject: "` + subject + `"}, pipeline: greet@1}}`}
	}
	s.declare(greeting("hello"), shop("orders.new"))
	server := s.serve("--config", accessFile, "--nats", nats)
	s.address = server.address
	root.use(s)
	p := root.adminOf("shop")
	p.await("the trigger to listen", func() bool {
		publish(t, nats, "orders.new", "", `{}`)
		return strings.Contains(p.run(0, "list").out(), "orders-")
	})

	// A message that waits is not lost with the subject that it came on.
	server.send(9).ends(-1)
	publish(t, nats, "orders.new", "waited", `{}`)
	s.declare(greeting("hello"), shop("orders.*"))
	server.begin().ready()
	p.awaitLoop("waited", "completed")
	publish(t, nats, "orders.changed", "wider", `{}`)
	p.awaitLoop("wider", "completed")
	contains(t, p.run(0, "triggers", "--json").out(), `"problem": ""`)

	// The server answers only a request, which a subject to reply on makes of a message.
	request := func(name, config string) {
		publish(t, nats, "$JS.API.STREAM.CREATE."+name+" nobody", "", `{"name": "`+name+`", `+config+`}`)
	}
	request("PART", `"subjects": ["mine.new"]`)
	request("JOBS", `"subjects": ["jobs.>"], "retention": "workqueue"`)
	for subject, why := range map[string]string{"mine.*": "PART stores only a part", "jobs.new": "JOBS is a work queue"} {
		s.declare(greeting("hello"), shop(subject), server)
		p.await("triggers to say "+why, func() bool { return strings.Contains(p.run(0, "triggers").out(), why) })
	}
}
