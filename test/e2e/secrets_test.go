package e2e

import (
	"strings"
	"syscall"
	"testing"
)

// The loop is hosted by a command that lacks the variable, so only its worker knows the secret.
func TestSecretsStayOutOfLogsCasesAndState(t *testing.T) {
	const login = `tr0ub4dor "and" three`
	shaped := "gh" + "p_" + strings.Repeat("aB3d", 9)
	p := newProject(t, map[string]string{"p.yaml": `
environment: {env: [SHOP_LOGIN]}
agents:
  default:
    command: |
      echo "using $SHOP_LOGIN and ` + shaped + `"
      echo '{"summary": "used ` + shaped + `"}' > .agentloop/result.json
      echo "cycle $AGENTLOOP_CYCLE with $SHOP_LOGIN" > out.txt
stages:
  - id: write
    role: Careless Writer
    outputs: [out.txt]
    harvest: {result: out.txt}
    gates:
      - test_report: {run: 'echo 1..1; grep -q "cycle 2" out.txt && echo ok 1 || echo "not ok 1 - login $SHOP_LOGIN"'}
`})
	p.write("host.yaml", oneStage(`echo x > "$BOX/hosting"; `+waitFor("never"), "", "")["p.yaml"])
	host := p.start("run", "host.yaml")
	p.awaitBoxed("hosting")
	p.env = append(p.env, "SHOP_LOGIN="+login)
	ran := p.run(0, "run", "p.yaml", "log in", "--json", "--apply")
	logs := p.run(0, "logs").out()
	contains(t, logs, "using [secret] and [secret]")
	cases := strings.Join(append(p.cases("negative"), p.cases("positive")...), "\n")
	contains(t, cases, "cycle 1 with [secret]", "cycle 2 with [secret]", "login [secret]")
	for _, shown := range []string{ran.out(), ran.err(), logs, cases, p.read("etapas.json"), p.run(0, "events", "--json").out()} {
		lacks(t, shown, "tr0ub4dor", shaped)
	}
	contains(t, p.read("out.txt"), login)
	host.kill(syscall.SIGINT).exits(130)
}

func TestLogsShowARunningAgentAndRepeatNothing(t *testing.T) {
	p := newProject(t, oneStage(`echo first line; `+waitFor("seen")+`; echo last line; echo good > out.txt`, "", ""))
	running := p.start("run", "p.yaml")
	p.await("the loop", func() bool { return strings.Contains(p.read("etapas.json"), "in_progress") })
	p.await("the live log", func() bool { return strings.Contains(p.run(0, "logs").out(), "first line") })
	p.signal("seen")
	running.exits(0)
	equal(t, p.run(0, "logs").out(), "==> cycle 1, write, agent\nfirst line\nlast line\n")
}

func TestWhatAPersonTypesIsMaskedToo(t *testing.T) {
	const typed = "correct-horse-battery"
	files := oneStage("echo good $AGENTLOOP_CYCLE > out.txt", "inputs: {flag: {default: no, private: true}}", "")
	p := newProject(t, map[string]string{"p.yaml": strings.Replace(files["p.yaml"], "good}]", "good}, approval]", 1)})
	p.env = append(p.env, "SHOP_TOKEN="+typed)
	p.run(3, "run", "p.yaml", "a note on "+typed)
	p.run(3, "reject", "--reason", "not with "+typed)
	p.run(0, "approve")
	kept := p.sh("find .loop-memory; cat etapas.json .loop-memory/*/*.md")
	contains(t, kept, "a note on [secret]", "not with [secret]")
	lacks(t, kept, typed)

	p.write("out.txt", "mine")
	contains(t, p.run(2, "artifacts", "--out", ".").err(), "overwrite your out.txt")
	equal(t, p.read("out.txt"), "mine")
}
