package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const accessFile = "namespaces.yaml"

// mint adds a token to the site's config, and returns it.
func (s *site) mint(namespace, name, role string, flags ...string) string {
	s.Helper()
	return strings.TrimSpace(s.run(0, append([]string{"token", name, "--role", role, "--namespace", namespace, "--config", accessFile}, flags...)...).out())
}

// as returns the same folder, used with a token.
func (p *project) as(namespace, token string) *project {
	return &project{TB: p.TB, dir: p.dir, box: p.box, env: append(slices.Clip(p.env), "AGENTLOOP_NAMESPACE="+namespace, "AGENTLOOP_TOKEN="+token)}
}

func (s *site) get(token, path string) (int, string) {
	s.Helper()
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+s.address+path, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// needsSandbox skips the rest of a test if the worker's tasks have run unconfined.
func (d *daemon) needsSandbox() {
	if strings.Contains(d.log(), "no sandbox works") || os.Getenv("AGENTLOOP_SANDBOX") == "off" {
		d.Skip("needs a sandbox")
	}
}

// onlooker waits until it has company, then hands on all that it can find of any
// loop: in its own folders, in the others', and in the worker's caches.
const onlooker = `name: look
workspace: project
# A case may quote any other input to later loops.
inputs: {text: {private: true}, data: {private: true}}
agents:
  default:
    command: |
      me=$(cat .agentloop/inputs/data | head -1)
      cat > "$TMPDIR/prompt"; echo "$me" > scratch.log; echo "$me" > "$TMPDIR/scratch"; echo "$TMPDIR $PWD" > "$BOX/$me"
      until [ -e "$BOX/go" ]; do sleep 0.05; done
      found=$(grep -rhao 'mark-[ab][0-9]' . $(cat "$BOX"/mark-*) ../.. ../../.. 2>/dev/null | sort -u)
      echo "$found" > seen.txt
      echo '{"lessons": [{"type": "negative", "title": "A lesson of '"$(cat team.txt)"'", "dont": ["forget it"]}]}' > .agentloop/result.json
stages:
  - {id: look, role: Onlooker, outputs: [seen.txt], gates: [command: {run: "test -s seen.txt"}]}
`

func TestNothingOfALoopShowsInAnotherNorAcrossNamespaces(t *testing.T) {
	root := newProject(t, nil)
	s := newSite(root)
	s.write(accessFile, "namespaces:\n  a: {allow: {commands: true}, environment: {env: [BOX]}}\n  b: {allow: {commands: true}, environment: {env: [BOX]}}\n")
	tokens := map[string]string{"a": s.mint("a", "ci", "submitter"), "b": s.mint("b", "ci", "submitter")}
	workers := map[string]string{"a": s.mint("a", "w", "worker"), "b": s.mint("b", "w", "worker")}
	s.address = s.serve("--config", accessFile, "--workers", "0").address
	root.use(s)
	worker := s.worker("--namespace", "a", "--token", workers["a"])
	s.worker("--namespace", "b", "--token", workers["b"])
	contains(t, root.as("a", workers["b"]).run(4, "worker").err(), "no role in the namespace")

	data := func(mark string) string { return mark + strings.Repeat("\npadding", 1000) }
	user := func(namespace, id string) (*project, string) {
		p, mark := root.as(namespace, tokens[namespace]), "mark-"+namespace+id
		p.dir = t.TempDir()
		for path, content := range map[string]string{"look.yaml": onlooker, "own.txt": mark, "team.txt": "team " + namespace, ".gitignore": "*.log"} {
			p.write(path, content)
		}
		p.write("data.log", data(mark))
		p.run(0, "run", "look.yaml", "look round", "--input", "data=@data.log", "--input", "text="+mark, "--id", id, "--detach")
		root.awaitBoxed(mark)
		return p, mark
	}
	seesOnlyItself := func(p *project, mark string) {
		t.Helper()
		p.run(0, "resume", mark[len("mark-a"):], "--apply")
		worker.needsSandbox()
		equal(t, p.read("seen.txt"), mark+"\n")
	}
	// Two loops at once on a's one worker, and one with the same ID in b.
	a1, markA1 := user("a", "1")
	a2, markA2 := user("a", "2")
	b1, markB1 := user("b", "1")
	root.signal("go")
	seesOnlyItself(a1, markA1)
	seesOnlyItself(a2, markA2)
	seesOnlyItself(b1, markB1)
	// This one is given a workspace that another has used.
	seesOnlyItself(user("a", "3"))

	equal(t, len(decode[[]state](t, b1.run(0, "list", "--json").out())), 1)
	contains(t, b1.run(2, "status", "2").err(), "no loop")
	contains(t, a1.run(0, "memory", "list").out(), "team a")
	lacks(t, b1.run(0, "memory", "list").out()+b1.run(0, "memory", "search", "lesson of team a").out(), "team a")
	contains(t, b1.run(4, "list", "--namespace", "a").err(), "no role in the namespace")

	known := fmt.Sprintf("/artifacts/%x", sha256.Sum256([]byte(data(markA1))))
	for _, c := range []struct {
		token, namespace string
		want             int
	}{{tokens["a"], "a", http.StatusOK}, {tokens["b"], "b", http.StatusNotFound}, {tokens["b"], "a", http.StatusForbidden}, {"", "a", http.StatusUnauthorized}} {
		status, body := s.get(c.token, "/v1/namespaces/"+c.namespace+known)
		equal(t, status, c.want)
		equal(t, strings.Contains(body, markA1), c.want == http.StatusOK)
	}
}

func TestEachRoleDoesOnlyItsPartAndAVerdictBearsTheTokensName(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "", "p.yaml": `
agents: {default: {template: {out.txt: good}}}
stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}, approval: {by: legal}]}]`})
	s := newSite(p)
	submitter, viewer := s.mint("default", "ci", "submitter"), s.mint("default", "screen", "viewer")
	outsider, lawyer := s.mint("default", "design", "approver"), s.mint("default", "legal-review", "approver", "--group", "legal")
	lacks(t, s.read(accessFile), submitter)
	server := s.serve("--config", accessFile)
	s.address = server.address
	p.use(s)
	as := func(token string) *project { return p.as("default", token) }

	contains(t, p.run(4, "list").err(), "--token")
	contains(t, as(viewer).run(4, "run", "p.yaml").err(), "submitter")
	as(submitter).run(3, "run", "p.yaml", "--id", "one")
	contains(t, as(submitter).run(4, "approve", "one").err(), "approver")
	contains(t, as(outsider).run(4, "approve", "one").err(), `"legal"`)
	as(lawyer).run(4, "cancel", "one")
	contains(t, as(lawyer).run(0, "approve", "one", "--json").out(), `"legal-review"`)
	equal(t, as(viewer).status("one").Status, "completed")

	good := s.read(accessFile)
	s.write(accessFile, good+"    alow: {}\n")
	s.await("the refusal", func() bool { return strings.Contains(server.log(), "alow") })
	as(viewer).run(0, "list")
	s.write(accessFile, strings.Join(slices.DeleteFunc(strings.Split(good, "\n"), func(line string) bool { return strings.Contains(line, "screen") }), "\n"))
	s.await("the new config", func() bool { return strings.Contains(server.log(), "config is in force") })
	contains(t, as(viewer).run(4, "list").err(), "does not know this token")
}

func TestAPipelineIsNotGivenTheOperatorsKeys(t *testing.T) {
	const key = "operators-key-0123456789"
	p := newProject(t, map[string]string{"agentloop.yaml": "distiller: none\n"})
	ours, theirs := newModelServer(t, inOrder(says("good"))), newModelServer(t, inOrder(says("good")))
	s := newSite(p)
	s.write("mounted.token", "mounted-token-0123456789\n")
	s.write(accessFile, `namespaces:
  default: {agents: {default: `+ours.agent()+`}, allow: {model_urls: true}}
  shell: {allow: {commands: true}, environment: {env: [BOX]}, tokens: [{name: w, role: worker, token_file: mounted.token}]}
`)
	plain, shell := s.mint("default", "ci", "submitter"), s.mint("shell", "ci", "submitter")
	s.env = append(s.env, "OPENAI_API_KEY="+key, "AGENTLOOP_TOKEN=workers-own-0123456789")
	server := s.serve("--config", accessFile)
	s.address = server.address
	p.use(s)
	const stages = "\nstages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}]}]"
	run := func(want int, namespace, token, agent string) string {
		t.Helper()
		p.write("p.yaml", agent+stages)
		return p.as(namespace, token).run(want, "run", "p.yaml").err()
	}

	run(0, "default", plain, "")
	equal(t, ours.requests()[0].header.Get("Authorization"), "Bearer "+key)
	contains(t, ours.requests()[0].body, "run_command")
	run(0, "default", plain, "agents: {default: "+theirs.agent()+"}")
	lacks(t, fmt.Sprint(theirs.requests()), key, "run_command")
	contains(t, run(2, "default", plain, "agents: {default: "+theirs.agent("api_key_env: OPENAI_API_KEY")+"}"), `stage "write"`, "allow.variables")
	contains(t, run(2, "default", plain, "agents: {default: {command: env}}"), "allow.commands")

	// The box is not masked, as logs are.
	look := fmt.Sprintf(`(env; cat /proc/%d/environ %s) > "$BOX/seen"; echo good > out.txt`, server.command.Process.Pid, filepath.Join(s.dir, "mounted.token"))
	run(0, "shell", shell, fmt.Sprintf("agents: {default: {command: %q}}", look))
	server.needsSandbox()
	contains(t, p.boxed("seen"), "AGENTLOOP_STAGE=write")
	lacks(t, p.boxed("seen"), key, "workers-own", "mounted-token")
}

func TestEvenWithEverythingAllowedNoServerIsSentTheWorkersToken(t *testing.T) {
	server := newModelServer(t, inOrder(says("good")))
	p := newProject(t, map[string]string{"p.yaml": "agents: {default: " + server.agent("api_key_env: AGENTLOOP_TOKEN") + `}
stages: [{id: write, role: Writer, outputs: [out.txt], gates: [file: {path: out.txt}]}]`})
	p.env = append(p.env, "AGENTLOOP_TOKEN=workers-own-0123456789")
	contains(t, p.run(3, "run", "p.yaml").err(), "AGENTLOOP_TOKEN")
	equal(t, len(server.requests()), 0)
}

func TestADraftIsHeldToWhatTheNamespaceAllows(t *testing.T) {
	p := newProject(t, map[string]string{"agentloop.yaml": "distiller: none\n"})
	readsOnly := strings.Replace(guideDraft, "command: {run: grep -q good guide.md}", "file: {path: guide.md}", 1)
	server := newModelServer(t, byRole(map[string][]modelAnswer{
		drafting:       {says(guideDraft), says("archetype: bugfix\ninputs: {test_command: make}"), says(readsOnly)},
		"the Outliner": {says("1. Boil")}, "the Guide Writer": {says("good")},
	}))
	s := newSite(p)
	s.write(accessFile, "namespaces:\n  default:\n    agents: {default: "+server.agent()+"}\n")
	token := s.mint("default", "ci", "submitter")
	s.address = s.serve("--config", accessFile).address
	p.use(s)
	equal(t, p.as("default", token).run(0, "run", "auto", "a guide", "--json").state().stages(), "outline:completed:1 write:completed:1")
	prompts := server.prompts(drafting)
	contains(t, prompts[0], "No command may run here")
	contains(t, prompts[1], "the command gate runs a command")
	contains(t, prompts[2], "the red gate runs a command")
}
