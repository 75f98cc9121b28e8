package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

// doctor returns a line for each check.
func (p *project) doctor(want int, args ...string) string {
	p.Helper()
	report := decode[struct {
		OK     bool
		Checks []struct{ Name, Status, Detail, Remedy string }
	}](p, p.run(want, append([]string{"doctor", "--json"}, args...)...).out())
	equal(p, report.OK, want == 0)
	var lines strings.Builder
	for _, check := range report.Checks {
		fmt.Fprintf(&lines, "%s %s: %s -> %s\n", check.Status, check.Name, check.Detail, check.Remedy)
		if (check.Status == "problem" || check.Status == "warning") && check.Remedy == "" {
			p.Errorf("%+v has no remedy", check)
		}
	}
	return lines.String()
}

func listingServer(t *testing.T) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path != "/v1/models" {
			t.Errorf("%s %s might cost money", r.Method, r.URL)
		}
		if r.Header.Get("Authorization") == "Bearer wrong-key" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"data": [{"id": "coder:7b"}]}`)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestInitWritesWhatItFindsAndTheLoopRuns(t *testing.T) {
	p := newProject(t, map[string]string{
		"go.mod": "module shop\n",
		"p.yaml": "stages: [{id: write, role: Writer, prompt: Write., outputs: [out.txt], gates: [file: {path: out.txt}]}]",
	})
	p.sh("rm agentloop.yaml")
	p.alone(map[string]string{"claude": claudeWorks + claudeEnds})
	server := listingServer(t)
	p.env = append(p.env, "ANTHROPIC_API_KEY=made-up-key-for-tests", "OLLAMA_HOST="+server.URL)

	refusal := p.run(2, "run", "p.yaml").err()
	contains(t, refusal, "has no agent", "Found claude", "Found Ollama", "agentloop doctor", "default: {cli: claude}")
	said := p.run(0, "init").out()
	contains(t, said, "Found claude, logged in by ANTHROPIC_API_KEY", "serving coder:7b", "is {cli: claude}", "go test")
	contains(t, p.read("agentloop.yaml"), "\n  default: {cli: claude}\n", "# default: {model: openai/coder:7b, base_url: "+server.URL+"/v1}", "\ntest_command: \"go test")
	lacks(t, refusal+said+p.read("agentloop.yaml"), "made-up")
	p.run(0, "run", "p.yaml")
	contains(t, p.doctor(0), "ok git", "ok settings", "ok agent default", " sandbox: ", "ok work folder", "ok store: 1 loop", "ok cases: 1 case")
}

func TestWithNothingFoundEachCommandSaysWhatToGet(t *testing.T) {
	p := newProject(t, map[string]string{"go.mod": "module shop\n"})
	p.sh("rm agentloop.yaml")
	p.alone(nil)
	for _, said := range []string{p.run(1, "doctor").out(), p.run(2, "run", "bugfix", "It fails").err(), p.run(0, "init", "--json").err()} {
		contains(t, said, "ANTHROPIC_API_KEY", "claude", "Ollama")
	}
	lacks(t, p.read("agentloop.yaml"), "\nagents:")
}

func TestDoctorAddsAMissingAgentOnce(t *testing.T) {
	const mine = "\ufeff# Ours.\r\nlanguage: ja # always\r\n"
	p := newProject(t, map[string]string{"agentloop.yaml": mine})
	p.write(filepath.Join(p.alone(map[string]string{"codex": "exit 1"}), ".codex/auth.json"), `{"tokens": {}}`)
	contains(t, p.doctor(1, "--check"), "problem settings", "default: {cli: codex}")
	equal(t, p.sh(`echo .[a-z]* *`), ".[a-z]* agentloop.yaml\n")
	contains(t, p.run(0, "init").out(), "kept  agentloop.yaml", "Run `agentloop doctor`")
	equal(t, p.read("agentloop.yaml"), mine)

	contains(t, p.doctor(0), "fixed settings: wrote the default agent {cli: codex}", "logged in by ~/.codex/auth.json", "its price is unknown")
	lacks(t, p.doctor(0), "fixed")
	equal(t, p.read("agentloop.yaml"), mine+"agents:\r\n  default: {cli: codex}\r\n")
}

func TestDoctorCreatesMissingSettings(t *testing.T) {
	p := newProject(t, nil)
	p.sh("rm agentloop.yaml")
	p.alone(nil)
	p.env = append(p.env, "OPENAI_BASE_URL="+listingServer(t).URL+"/v1")
	contains(t, p.doctor(0), "fixed settings", "ok agent default: openai/coder:7b")
	contains(t, p.read("agentloop.yaml"), "\n  default: {model: openai/coder:7b")
}

func TestDoctorNamesEachProblem(t *testing.T) {
	server, stopped := listingServer(t), listingServer(t)
	stopped.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	settings := fmt.Sprintf(`work_dir: inside
test_command: CI=1 nosuchrunner --all
prices: {"openai/coder:7b": {input: 1, output: 2}}
agents:
  default: {model: "openai/coder:7b", base_url: %[1]s}
  unlisted: {model: openai/other, base_url: %[1]s, mcp: {files: {command: [nosuchserver]}}}
  keyless: {model: openai/other, base_url: %[1]s, api_key_env: NO_KEY}
  refused: {model: openai/other, base_url: %[1]s, api_key_env: WRONG_KEY}
  stopped: {model: openai/other, base_url: %[2]s}
  absent: {cli: gemini}
  script: {command: ./gone.sh --fast, env: [NO_VALUE]}
`, server.URL+"/v1", stopped.URL+"/v1")
	p := newProject(t, map[string]string{"agentloop.yaml": settings, ".loop-memory/negative-cases/CASE-001-x.md": "\x00\x01\x02"})
	p.write(filepath.Join(p.alone(nil), "old", "git"), "#!/bin/sh\necho git version 2.9.5")
	p.env = append(p.env, "WRONG_KEY=wrong-key", "AGENTLOOP_WORK_DIR=", "AGENTLOOP_SANDBOX=off", "PATH="+strings.TrimSpace(p.sh(`echo "$HOME/old"`)))
	contains(t, p.doctor(1),
		"problem git: version 2.9.5", "ok agent default: its price is $1 in and $2 out",
		"does not list that model -> name one of: coder:7b", "MCP server files needs nosuchserver", "-> export NO_KEY",
		"it refuses the key -> set WRONG_KEY", "it cannot be reached", "npm install -g @google/gemini-cli",
		"problem agent script: its command needs ./gone.sh", "NO_VALUE is named, but not set", "needs nosuchrunner",
		"warning sandbox: it is off", "problem work folder", "warning cases: ", "CASE-001-x.md")
	equal(t, p.read("agentloop.yaml"), settings)

	p.write(".agentloop/nats", "not a folder")
	contains(t, p.doctor(1), "problem store")
	p.write("agentloop.yaml", "langage: ja\n")
	contains(t, p.doctor(1), "problem settings: agentloop.yaml:1:1")
}

func TestTheTestCommandOfTheSettingsIsUsed(t *testing.T) {
	p := newProject(t, map[string]string{"go.mod": "module shop\n", "agentloop.yaml": "test_command: ./mine.sh\n"})
	p.alone(nil)
	contains(t, p.run(2, "run", "bugfix", "It fails").err(), "tests: ./mine.sh")
}
