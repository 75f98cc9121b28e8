package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// alone gives the user a scratch home, no variables, and a PATH of only these
// stand-ins and the tools that agentloop needs. So nothing real is ever found.
func (p *project) alone(standIns map[string]string) (home string) {
	p.Helper()
	home = p.TempDir()
	p.sh(`mkdir ` + home + `/bin; for tool in git sh cat cut ls sleep mkdir; do ln -s "$(command -v $tool)" ` + home + `/bin; done`)
	for name, script := range standIns {
		p.write(filepath.Join(home, "bin", name), "#!/bin/sh\n"+script)
	}
	p.env = slices.DeleteFunc(p.env, func(variable string) bool {
		return !strings.HasPrefix(variable, "AGENTLOOP_") && !strings.HasPrefix(variable, "BOX=")
	})
	p.env = append(p.env, "HOME="+home, "PATH="+filepath.Join(home, "bin"))
	return home
}

const (
	claudeWorks = `echo good > out.txt
echo '{"type":"assistant","message":{"id":"1","content":[{"type":"tool_use","name":"Bash","input":{"command":"make test"}}]}}'
`
	claudeEnds = `echo '{"type":"result","result":"All done.","total_cost_usd":0.5,"usage":{"input_tokens":100,"cache_read_input_tokens":50,"output_tokens":20}}'
`
	claudeMeets = `echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":'$status',"result":"No","usage":{"input_tokens":7}}'; exit 1
`
)

func withClaude(t *testing.T, script, top string) *project {
	t.Helper()
	p := newProject(t, map[string]string{"p.yaml": top + `
workspace: project
agents: {default: {cli: claude, model: opus}}
stages: [{id: write, role: Careful Writer, prompt: Write., outputs: [out.txt], gates: [file: {path: out.txt, contains: good}]}]
`})
	p.alone(map[string]string{"claude": script})
	return p
}

func TestACLIDoesAStageInPlainView(t *testing.T) {
	p := withClaude(t, `cat > "$BOX/prompt"; echo "$@" > "$BOX/args"; echo "key $ANTHROPIC_API_KEY" >&2
mkdir .claude; echo '{}' > .claude/settings.local.json
`+claudeWorks+waitFor("go")+"\n"+claudeEnds, "")
	p.env = append(p.env, "ANTHROPIC_API_KEY=made-up-key-for-tests")
	run := p.start("run", "p.yaml", "--json")
	p.awaitBoxed("args")
	p.await("the tool call to show", func() bool { return strings.Contains(p.run(0, "logs").out(), "> Bash make test") })
	p.signal("go")
	ended := run.exits(0).state()
	contains(t, p.boxed("prompt"), "You are the Careful Writer.")
	contains(t, p.boxed("args"), "--model opus")
	contains(t, run.out(), `"summary": "All done."`)
	contains(t, p.run(0, "logs").out(), "key [secret]", ".claude/settings.local.json is a coding CLI's own file")
	equal(t, strings.Join(ended.Artifacts, " "), "out.txt")
	equal(t, [3]float64{float64(ended.Metrics.InputTokens), float64(ended.Metrics.OutputTokens), ended.Metrics.CostUSD}, [3]float64{150, 20, 0.5})
}

func TestACLIMayCallForAPersonButNotCountItsOwnTokens(t *testing.T) {
	p := withClaude(t, `echo '{"blocked": "The task contradicts itself.", "usage": {"input_tokens": 1}}' > .agentloop/result.json
`+claudeEnds, "")
	ended := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, ended.Escalation.Reason, "blocked")
	contains(t, ended.Escalation.Detail, "contradicts")
	equal(t, ended.Metrics.InputTokens, 150)
}

func TestACLIsLoginStaysOutOfTheRecord(t *testing.T) {
	p := withClaude(t, `read -r login < "$CLAUDE_CONFIG_DIR/.credentials.json"; echo "$login" > out.txt; echo "$login"
echo '{"summary": "I used made-up-token-for-tests."}' > .agentloop/result.json
`, "max_retries: 0")
	p.write(p.sh(`printf %s "$HOME/.claude/.credentials.json"`), `{"claudeAiOauth": {"accessToken": "made-up-token-for-tests"}}`)
	record := p.run(3, "run", "p.yaml", "--json").out() + p.run(0, "cancel").out() + p.run(0, "logs").out() + strings.Join(p.cases("negative"), "")
	contains(t, record, "I used [secret].", `"accessToken":"[secret]"`)
	lacks(t, record, "made-up")
}

func TestACLIsOutageSpendsNoRetry(t *testing.T) {
	p := withClaude(t, `[ -e "$BOX/failed" ] || { echo x > "$BOX/failed"; status=529; `+claudeMeets+"}\n"+claudeWorks+claudeEnds, "max_retries: 0")
	ended := p.run(0, "run", "p.yaml", "--json").state()
	equal(t, ended.Metrics.TotalCycles, 1)
	equal(t, ended.Metrics.InputTokens, 157)
	equal(t, len(p.cases("negative")), 0)
}

func TestACLIsBadKeyCallsAPersonAtOnce(t *testing.T) {
	p := withClaude(t, `echo run >> "$BOX/runs"; status=401; `+claudeMeets, "")
	p.env = append(p.env, "ANTHROPIC_API_KEY=made-up-key-for-tests")
	ended := p.run(3, "run", "p.yaml", "--json").state()
	equal(t, ended.Escalation.Reason, "infrastructure")
	contains(t, ended.Escalation.Detail, "(ANTHROPIC_API_KEY) was refused", "claude auth login")
	equal(t, p.boxed("runs"), "run\n")
}

func TestACLIThatCrashesAtWorkFailsTheStage(t *testing.T) {
	ended := withClaude(t, claudeWorks+"exit 1", "max_retries: 1").run(3, "run", "p.yaml", "--json").state()
	equal(t, ended.Escalation.Reason, "retries_exhausted")
	equal(t, ended.Metrics.TotalCycles, 2)
}
