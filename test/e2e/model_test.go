package e2e

import (
	"net/http"
	"strings"
	"testing"
)

// modelProject has a pipeline p.yaml of one stage, which must leave "hello" in out.txt.
func modelProject(t *testing.T, script func(modelRequest) modelAnswer, options ...string) (*project, *modelServer) {
	t.Helper()
	p := newProject(t, nil)
	server := newModelServer(t, script)
	p.write("p.yaml", `
max_retries: 0
on_exhausted: fail
agents: {default: `+server.agent(options...)+`}
stages:
  - {id: greet, role: Greeter, prompt: Greet the reader., outputs: [out.txt], gates: [{file: {path: out.txt, contains: hello}}]}
`)
	return p, server
}

func (p *project) artifact(name string) string {
	p.Helper()
	p.run(0, "artifacts", "--out", p.box)
	return p.boxed(name)
}

func TestAModelFixesABugWithTools(t *testing.T) {
	p := newProject(t, map[string]string{
		"go.mod": "module calc\n\ngo 1.22\n", "calc.go": buggy,
		"first_test.go": goTest("TestFirst", `if Max(2, 1) != 2 { t.Fatal("not the first") }`),
	})
	turns := map[string][]modelAnswer{
		"QA Reproducer": {
			calls("search", "pattern", "func Max"),
			calls("write_file", "path", "second_test.go", "content", goTest("TestSecond", `if Max(1, 2) != 2 { t.Fatal("not the second") }`)),
			calls("run_command", "command", "go test ./..."),
			says("TestSecond fails."),
		},
		"Root Cause": {calls("read_file", "path", "calc.go"), says("Max returns a on both of its branches.")},
		"Core Fix":   {calls("edit_file", "path", "calc.go", "old_text", "}\n\treturn a", "new_text", "}\n\treturn b"), says("Max now returns b.")},
		"Regression": {calls("write_file", "path", "test-notes.md", "content", "Checked equal values too."), says("Checked.")},
		"Technical":  {says("Return the larger value from Max.")},
	}
	server := newModelServer(t, func(request modelRequest) modelAnswer {
		for role, answers := range turns {
			if strings.HasPrefix(request.prompt(), "You are the "+role) && request.turn() < len(answers) {
				return answers[request.turn()]
			}
		}
		return modelAnswer{status: http.StatusBadRequest, text: "off the script"}
	})
	p.write("agentloop.yaml", "agents: {default: "+server.agent()+"}\n")

	got := p.run(0, "run", "bugfix", "Max ignores its second argument", "--apply", "--json").state()
	equal(t, got.stages(), "reproduce:completed:1 root_cause:completed:1 fix:completed:1 test:completed:1 document:completed:1")
	equal(t, p.read("calc.go"), strings.Replace(buggy, "}\n\treturn a", "}\n\treturn b", 1))
	requests := server.requests()
	equal(t, got.Metrics.InputTokens, 100*len(requests))
	contains(t, requests[1].last(), "calc.go:3:func Max")
	contains(t, requests[3].last(), "not the second", "[exit status 1]")
	lacks(t, requests[4].body, "TestSecond fails.")
	contains(t, requests[6].prompt(), "Max returns a on both of its branches.")
	contains(t, p.run(0, "logs").out(), "> run_command command=go test ./...", "Edited calc.go at line 6.", "Max now returns b.")
}

func TestAModelWithoutToolsIsShownItsFilesAndAnswersWithTheOutput(t *testing.T) {
	p := newProject(t, map[string]string{"facts.txt": "The launch is on Friday."})
	server := newModelServer(t, inOrder(
		says("<think>Which day?</think>\nHere it is:\n```json\n{\"day\": \"Monday\"}\n```\nEnjoy!"),
		says("```json\n{\"day\": \"Friday\"}\n```"),
		says("We launch on Friday."),
	))
	p.write("p.yaml", `
agents: {default: `+server.agent("tools: false")+`}
stages:
  - {id: extract, role: Extractor, prompt: Find the day., outputs: [day.json], gates: [{file: {path: day.json, contains: Friday}}]}
  - {id: announce, role: Announcer, prompt: Announce it., outputs: [post.md], gates: [{file: {path: post.md, contains: Friday}}]}
`)
	got := p.run(0, "run", "p.yaml", "announce the launch", "--input", "facts=@facts.txt", "--json").state()
	equal(t, got.stages(), "extract:completed:2 announce:completed:1")
	equal(t, p.artifact("day.json"), "{\"day\": \"Friday\"}\n")
	requests := server.requests()
	equal(t, len(requests[0].Tools), 0)
	contains(t, requests[0].prompt(), "The launch is on Friday.")
	contains(t, requests[1].prompt(), "was refused", `{"day": "Monday"}`)
	lacks(t, requests[1].prompt(), "Which day?", "Enjoy!")
	contains(t, requests[2].prompt(), "day.json:\n```\n{\"day\": \"Friday\"}")
}

func TestAServerThatRejectsToolsIsAskedWithoutThem(t *testing.T) {
	p, server := modelProject(t, inOrder(modelAnswer{status: http.StatusBadRequest, text: "stand-in does not support tools"}, says("hello")))
	p.run(0, "run", "p.yaml", "greet")
	equal(t, p.artifact("out.txt"), "hello\n")
	equal(t, len(server.requests()[1].Tools), 0)
}

func TestAModelsLastWordsReplaceNoFileThatItChoseToKeep(t *testing.T) {
	p, _ := modelProject(t, inOrder(says("hello"), calls("read_file", "path", "out.txt"), says("It needs no change.")))
	p.write("p.yaml", p.read("p.yaml")+"  - {id: review, role: Reviewer, outputs: [out.txt], gates: [{file: {path: out.txt}}]}\n")
	p.run(0, "run", "p.yaml", "greet")
	equal(t, p.artifact("out.txt"), "hello\n")
}

func TestAnAnswerReplacesNoFileThatTheModelSawOnlyInPart(t *testing.T) {
	p, _ := modelProject(t, inOrder(says("hello")), "tools: false", "context_tokens: 2048")
	p.write("p.yaml", "workspace: project\n"+p.read("p.yaml"))
	p.write("out.txt", strings.Repeat("a long line\n", 1000))
	contains(t, p.run(1, "run", "p.yaml", "greet", "--json").state().refusals(), "out.txt could not be shown to it whole")
}

func TestAModelIsRemindedOfAFileThatItForgot(t *testing.T) {
	p, server := modelProject(t, inOrder(
		calls("write_file", "path", "wrong.txt", "content", "hello"), says("I wrote hello."),
		calls("write_file", "path", "out.txt", "content", "hello there"), says("Done."),
	))
	p.run(0, "run", "p.yaml", "greet")
	contains(t, server.requests()[2].last(), "You have not written out.txt")
	equal(t, p.artifact("out.txt"), "hello there")
}

func TestAModelsKeyReachesItsServerAndNoTool(t *testing.T) {
	p, server := modelProject(t, inOrder(calls("run_command", "command", "env"), says("hello")), "api_key_env: STAND_IN_KEY")
	missing := p.run(3, "run", "p.yaml", "greet", "--json").state()
	equal(t, missing.Escalation.Reason, "infrastructure")
	contains(t, missing.Escalation.Detail, "STAND_IN_KEY is not set")

	p.env = append(p.env, "STAND_IN_KEY=made-up-for-this-test")
	p.run(0, "resume")
	request := server.requests()[1]
	equal(t, request.header.Get("Authorization"), "Bearer made-up-for-this-test")
	contains(t, request.last(), "AGENTLOOP_STAGE=greet")
	lacks(t, request.last(), "STAND_IN_KEY")
}

func TestAModelCanCallAPerson(t *testing.T) {
	for name, answers := range map[string][]modelAnswer{
		"by its tool":    {calls("report_blocked", "reason", "the reader is unknown")},
		"by its answer":  {says("BLOCKED: the reader is unknown")},
		"by result.json": {calls("write_file", "path", ".agentloop/result.json", "content", `{"blocked": "the reader is unknown"}`), says("Sorry.")},
	} {
		t.Run(name, func(t *testing.T) {
			p, server := modelProject(t, inOrder(answers...))
			got := p.run(3, "run", "p.yaml", "greet", "--json").state()
			equal(t, got.Escalation.Reason, "blocked")
			contains(t, got.Escalation.Detail, "the reader is unknown")
			equal(t, len(server.requests()), len(answers))
		})
	}
}

func TestAModelsFailuresAreNamed(t *testing.T) {
	for cause, answer := range map[string]modelAnswer{
		"refused the task":       {text: "hello", finish: "content_filter"},
		"truncated":              {text: "hello, and", finish: "length"},
		"malformed tool calls":   {calls: []toolCall{{"write_file", `{"path": "out.txt", `}}},
		"turn limit of 6":        calls("list_files"),
		"answer was empty":       says(""),
		"context window is full": {status: http.StatusBadRequest, code: "context_length_exceeded", text: "too long"},
		"timed out after 5s":     calls("run_command", "command", "sleep 600"),
	} {
		t.Run(cause, func(t *testing.T) {
			p, _ := modelProject(t, inOrder(answer), "max_turns: 6")
			if strings.HasPrefix(cause, "timed out") {
				p.write("p.yaml", strings.Replace(p.read("p.yaml"), "id: greet,", "id: greet, timeout: 5s,", 1))
			}
			contains(t, p.run(1, "run", "p.yaml", "greet", "--json").state().refusals(), cause)
		})
	}
}

// mcpServer speaks just enough of the protocol to offer one tool, which returns $GREETING.
const mcpServer = `#!/usr/bin/env python3
import json, os, sys
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "words", "version": "1"}},
    "tools/list": {"tools": [{"name": "greeting", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": os.environ["GREETING"]}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`

func TestAModelCallsAnMCPServerWhoseVariablesItCannotSee(t *testing.T) {
	p, server := modelProject(t, inOrder(calls("words__greeting"), calls("run_command", "command", "env"), says("hello")),
		"mcp: {words: {command: ./words.py, env: [GREETING]}}")
	p.write("words.py", mcpServer)
	p.env = append(p.env, "GREETING=hi")
	p.run(0, "run", "p.yaml", "greet")
	equal(t, server.requests()[1].last(), "hi")
	lacks(t, server.requests()[2].last(), "GREETING")
}

func TestAnAnswerThatRepeatsThePromptIsNoWork(t *testing.T) {
	p := newProject(t, nil)
	server := newModelServer(t, func(request modelRequest) modelAnswer { return says(request.prompt()) })
	p.writeAll(writers(server.agent("tools: false"), "max_retries: 0", 1))
	contains(t, p.run(3, "run", "p.yaml", "a good text", "--json").state().refusals(), "repeats its instructions")
}
