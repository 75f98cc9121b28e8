package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const essay = `name: essay
agents:
  default:
    command: |
      echo x > "$BOX/started"; until [ -e "$BOX/go" ]; do sleep 0.02; done
      cp "$AGENTLOOP_TASK" "$BOX/task"; cp .agentloop/inputs/facts "$BOX/facts"
      if [ "$AGENTLOOP_CYCLE" = 1 ]; then echo bad; else echo good; fi > out.txt
      seq -f 'これは %g 行目です' 3000 | tee long.txt
      printf 'a\0b' > data.bin
stages:
  - {id: write, role: Writer, outputs: [out.txt, data.bin], notes: [long.txt], gates: [file: {path: out.txt, contains: good}]}
`

func TestAnMCPClientRunsALoopAndReadsWhatItMade(t *testing.T) {
	for place, mode := range map[string]string{"folder": "auto", "server": "legacy"} {
		t.Run(place, func(t *testing.T) {
			p := newProject(t, map[string]string{"p.yaml": essay, "~/facts.txt": "tea is a leaf"})
			if place == "server" {
				serveAll(p, "--no-auth")
			}
			c := p.mcp(mode)
			contains(t, c.call("list_pipelines", nil), `"name":"bugfix"`, `"name":"test_command"`)
			equal(t, c.call("search_memory", toolArgs{"query": "an essay on tea"}), `{"cases":[]}`)
			equal(t, p.read(".agentloop/.gitignore"), "")

			started := c.loop("start_loop", toolArgs{
				"pipeline": "p.yaml", "goal": "an essay on tea", "inputs": toolArgs{"handle": "@p.yaml"}, "files": toolArgs{"facts": "~/facts.txt"},
			})
			p.awaitBoxed("started")
			busy := c.loop("follow_loop", toolArgs{"wait_seconds": 1})
			equal(t, busy.LoopID+busy.Status, started.LoopID+"running")
			contains(t, busy.story(), "write started")
			contains(t, c.refused("read_diff", nil), "has not completed")
			p.signal("go")
			done := c.loop("follow_loop", toolArgs{"after": busy.Cursor, "wait_seconds": 170})
			equal(t, done.Status, "completed")
			contains(t, done.Next, "agentloop apply "+done.LoopID)
			contains(t, done.story(), "cycle 1: write: file failed", "cycle 2: write: file passed")
			lacks(t, done.story(), "cycle 1: write started")
			equal(t, decode[struct{ Inputs map[string]string }](t, p.boxed("task")).Inputs["handle"], "@p.yaml")
			equal(t, p.boxed("facts"), "tea is a leaf")
			p.await("etapas.json to follow", func() bool { return decode[state](t, p.read("etapas.json")).Status == "completed" })

			contains(t, c.call("list_loops", nil), started.LoopID)
			contains(t, c.call("list_artifacts", nil), `"kind":"added","path":"out.txt"`, `"kind":"note","path":"long.txt"`)
			equal(t, c.call("read_artifact", toolArgs{"path": "out.txt"}), "good\n")
			contains(t, c.refused("read_artifact", toolArgs{"path": "data.bin"}), "not text")
			contains(t, c.refused("read_artifact", toolArgs{"path": "p.yaml"}), "has no file")
			equal(t, c.wholeArtifact("long.txt"), p.sh("seq -f 'これは %g 行目です' 3000"))
			contains(t, c.call("read_diff", nil), "+good")
			contains(t, c.call("read_logs", nil), "これは 3000 行目です", "the end]")
			equal(t, p.read("out.txt"), "")

			found := decode[struct {
				Cases []struct{ File, Trigger string }
			}](t, c.call("search_memory", toolArgs{"query": "an essay on tea", "limit": 1})).Cases
			equal(t, len(found), 1)
			contains(t, found[0].Trigger, "an essay on tea")
			contains(t, c.call("read_case", toolArgs{"file": found[0].File}), "# Case: ")
		})
	}
}

func (c *mcpClient) wholeArtifact(path string) (whole string) {
	c.Helper()
	more := regexp.MustCompile(`\n\[bytes .*(?:offset (\d+)|the end)\]$`)
	for offset := 0; ; {
		page := c.call("read_artifact", toolArgs{"path": path, "offset": offset})
		whole += more.ReplaceAllString(page, "")
		if offset, _ = strconv.Atoi(more.FindStringSubmatch(page)[1]); offset == 0 {
			return whole
		}
	}
}

func TestNoMCPToolAnswersForAPersonOrLeavesTheProject(t *testing.T) {
	good := oneStage("echo good > out.txt", "", "")["p.yaml"]
	p := newProject(t, map[string]string{
		"approval.yaml": strings.Replace(good, "good}]", "good}, approval]", 1),
		"refused.yaml":  oneStage("echo bad > out.txt", "max_retries: 0", "")["p.yaml"],
		"sly.yaml":      oneStage(`agentloop -C "$AGENTLOOP_PROJECT_DIR" approve "$(cat "$BOX/waiting")"; echo good > out.txt`, "", "")["p.yaml"],
		"notes.md":      "Three short words.",
	})
	outside := filepath.Join(p.box, "outside.txt")
	p.write(outside, "not the project's")
	equal(t, os.Symlink(outside, p.path("link.txt")), nil)
	// The project is entered through a link, as a shell would tell it.
	p.sh(`mkdir "$BOX/deep"; ln -s "$BOX/deep" deep; ln -s "$PWD" "$BOX/project"`)
	p.env = append(p.env, "PWD="+p.box+"/project")
	c := p.mcp("auto")
	var names []string
	for _, tool := range c.tools {
		names = append(names, tool.Name)
		contains(t, p.read(filepath.Join(repoRoot, "docs/mcp.md")), "`"+tool.Name+"`")
	}
	equal(t, strings.Join(names, " "),
		"cancel_loop follow_loop list_artifacts list_loops list_pipelines read_artifact read_case read_diff read_logs resume_loop run_gate search_memory start_loop")

	var waiting mcpLoop
	for _, each := range [][2]string{{"refused.yaml", "retries_exhausted"}, {"approval.yaml", "approval"}} {
		c.call("start_loop", toolArgs{"pipeline": each[0], "goal": "tea"})
		waiting = c.settled()
		equal(t, waiting.Reason, each[1])
		lacks(t, waiting.Next, "approve")
		contains(t, c.refused("resume_loop", nil), "waits for a person")
		contains(t, c.refused("cancel_loop", nil), "waits for a person")
		contains(t, c.refused("read_artifact", toolArgs{"path": "out.txt"}), "has not completed")
		contains(t, c.call("read_diff", toolArgs{"stage": "write"}), "only for reading", "+++ b/out.txt")
		equal(t, c.settled().Cursor, waiting.Cursor)
	}
	contains(t, c.refused("run_gate", toolArgs{"kind": "approval"}), "only in a pipeline")
	for _, kind := range []string{"command", "test_report", "lint_report"} {
		contains(t, c.refused("run_gate", toolArgs{"kind": kind, "options": toolArgs{"run": "agentloop approve"}}), "run the command yourself")
	}
	p.write(p.box+"/waiting", waiting.LoopID)
	c.call("start_loop", toolArgs{"pipeline": "sly.yaml"})
	equal(t, c.settled().Status, "completed")
	contains(t, c.call("read_logs", nil), "may not use the engine")
	equal(t, c.loop("follow_loop", toolArgs{"loop_id": waiting.LoopID}).Cursor, waiting.Cursor)

	p.run(0, "approve", waiting.LoopID)
	equal(t, c.loop("follow_loop", toolArgs{"loop_id": waiting.LoopID}).Status, "completed")

	contains(t, c.call("run_gate", toolArgs{"kind": "file", "path": p.path("notes.md"), "options": toolArgs{"min_words": 3}}), `"passed":true`)
	contains(t, c.call("run_gate", toolArgs{"kind": "file", "path": "notes.md", "options": toolArgs{"contains": []string{"tea"}}}), `"passed":false`, "tea")
	for _, path := range []string{outside, "link.txt", "../missing.txt"} {
		contains(t, c.refused("run_gate", toolArgs{"kind": "file", "path": path}), "outside the project")
		contains(t, c.refused("run_gate", toolArgs{"kind": "brand_voice", "path": "notes.md", "options": toolArgs{"guide": path}}), "outside the project")
		contains(t, c.refused("start_loop", toolArgs{"pipeline": path}), "outside the project")
		contains(t, c.refused("start_loop", toolArgs{"pipeline": "sly.yaml", "files": toolArgs{"a": path}}), "outside the project")
	}
	contains(t, c.refused("start_loop", toolArgs{"pipeline": "deep/../outside.txt"}), "outside the project")
	contains(t, c.refused("start_loop", toolArgs{"pipeline": "bugfix"}), "needs a goal")
	contains(t, c.refused("start_loop", toolArgs{"pipeline": "sly.yaml", "inputs": toolArgs{"a=@" + outside: ""}}), "cannot name an input")
	contains(t, c.refused("run_gate", toolArgs{"kind": "fille"}), `did you mean "file"`)
	c.refused("run_gate", toolArgs{"kind": strings.Repeat("x", 100_000)})
	contains(t, c.refused("follow_loop", toolArgs{"loop_id": "none"}), "none")
	contains(t, c.refused("follow_loop", toolArgs{"wait_seconds": -1}), "wait_seconds")

	// A mistake in the settings fails calls, not the session.
	p.write("agentloop.yaml", "langauge: ja\n")
	contains(t, c.refused("list_loops", nil), "agentloop.yaml:1")
	p.write("agentloop.yaml", "")
	c.call("list_loops", nil)
}

func TestNoMCPToolTakesWhatTheSandboxHides(t *testing.T) {
	files := oneStage("echo good > out.txt", "", "")
	for _, path := range []string{".env", "api/.env", "api/main.txt", "lent/.env", "payroll/march.txt", "payroll/open/rules.txt", ".agentloop/note.txt"} {
		files[path] = "made up"
	}
	// A project stays readable inside a hidden folder.
	files["agentloop.yaml"] = "sandbox: {hidden: [payroll, ..], readable: [lent/.env, payroll/open]}\n"
	p := newProject(t, files)
	equal(t, os.Symlink(".env", p.path("link.txt")), nil)
	c := p.mcp("auto")
	for _, path := range []string{".env", p.path("api/.env"), "link.txt", "payroll/march.txt", ".agentloop/note.txt"} {
		contains(t, c.refused("run_gate", toolArgs{"kind": "file", "path": path}), "hidden from agents")
		contains(t, c.refused("start_loop", toolArgs{"pipeline": path}), "hidden from agents")
		contains(t, c.refused("start_loop", toolArgs{"pipeline": "p.yaml", "files": toolArgs{"a": path}}), "hidden from agents")
	}
	for _, folder := range []string{".", "api", "payroll"} {
		contains(t, c.refused("start_loop", toolArgs{"pipeline": "p.yaml", "files": toolArgs{"a": folder}}), "hidden from agents")
	}
	for _, path := range []string{"api/main.txt", "lent/.env", "payroll/open/rules.txt"} {
		contains(t, c.call("run_gate", toolArgs{"kind": "file", "path": path}), `"passed":true`)
	}
	c.call("start_loop", toolArgs{"pipeline": "p.yaml", "files": toolArgs{"a": "lent", "b": "payroll/open"}})
	equal(t, c.settled().Status, "completed")
}

func TestALoopOutlastsItsMCPClient(t *testing.T) {
	p := newProject(t, oneStage(`echo x > "$BOX/started"; `+waitFor("go")+"; echo good > out.txt", "", ""))
	var ids []string
	// These clients die, or signal the server, in the middle of a call.
	for _, end := range []syscall.Signal{0, syscall.SIGTERM, syscall.SIGKILL} {
		p.write(p.box+"/started", "")
		server := exec.CommandContext(t.Context(), filepath.Join(binDir, "agentloop"), "mcp")
		server.Dir, server.Env = p.dir, p.env
		in, _ := server.StdinPipe()
		out, _ := server.StdoutPipe()
		log, _ := server.StderrPipe()
		equal(t, server.Start(), nil)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"start_loop","arguments":{"pipeline":"p.yaml"}}}`)
		p.awaitBoxed("started")
		p.await("the loop to be the latest", func() bool { return strings.Contains(p.read("etapas.json"), "in_progress") })
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"follow_loop","arguments":{"wait_seconds":600}}}`)
		ids = append(ids, p.status().LoopID)
		if end == 0 {
			_, _, _ = out.Close(), log.Close(), in.Close()
		} else {
			equal(t, server.Process.Signal(end), nil)
		}
		_ = server.Wait()
		equal(t, server.ProcessState.ExitCode(), map[syscall.Signal]int{0: 0, syscall.SIGTERM: 143, syscall.SIGKILL: -1}[end])
		p.await("the agent to end", func() bool { return p.tasks() == 0 })
		equal(t, os.Remove(p.path("etapas.json")), nil)
	}

	c := p.mcp("auto")
	equal(t, strings.Count(c.call("list_loops", nil), `"interrupted"`), 3)
	contains(t, c.settled().Next, "resume_loop")
	equal(t, c.loop("cancel_loop", toolArgs{"loop_id": ids[0]}).Status, "cancelled")
	contains(t, c.refused("resume_loop", toolArgs{"loop_id": ids[0]}), "is cancelled")
	p.signal("go")
	for _, id := range ids[1:] {
		equal(t, c.loop("resume_loop", toolArgs{"loop_id": id}).Status, "running")
		equal(t, c.settled().Status, "completed")
	}

	equal(t, os.Remove(p.box+"/go"), nil)
	c.leave()
	serveAll(p, "--no-auth")
	c = p.mcp("auto")
	c.call("start_loop", toolArgs{"pipeline": "p.yaml"})
	c.leave()
	p.signal("go")
	p.run(0, "events", "--follow")
	equal(t, p.status().Status, "completed")
}

func TestInitPutsTheSkillWhereCodingCLIsLook(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "agents: {default: {command: ./agent.sh}}\n"})
	contains(t, p.run(2, "init", "--skill", "claude,vim").err(), `--skill "vim" is unknown`, "opencode")
	equal(t, p.read("SKILL.md"), "")
	lacks(t, p.run(0, "init").out(), ".claude", ".agents")
	lacks(t, p.run(0, "init", "--skill", "Claude").out(), ".agents")
	contains(t, p.read(".claude/skills/agentloop/SKILL.md"), "---\nname: \"agentloop\"\n", "start_loop")

	p.write(".claude/skills/agentloop/SKILL.md", "mine")
	equal(t, strings.Count(p.run(0, "init", "--skill", "all,codex").out(), ".agents/skills/agentloop/SKILL.md"), 1)
	equal(t, p.read(".claude/skills/agentloop/SKILL.md"), "mine")
	contains(t, p.read(".agents/skills/agentloop/SKILL.md"), "---\nname: \"agentloop\"\n")
	equal(t, p.read(".agents/skills/agentloop/references/domain-examples.md"), p.read("references/domain-examples.md"))
}
