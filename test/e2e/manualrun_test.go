package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// reader follows one page of the manual, in a folder that has what the page speaks of.
type reader struct {
	*project
	// server is what the page's addresses lead to. swaps holds pairs: the page's words, and ours.
	server string
	swaps  []string
	// before prepares for a line.
	before func(line string)
}

var (
	ourLine     = regexp.MustCompile(`^(agentloop|export) `)
	needsOthers = regexp.MustCompile(`docker|kubectl`)
	staysUp     = regexp.MustCompile(`^agentloop (serve|worker|ui)\b[^&#\n]*`)
)

// Every line that starts with agentloop is run as it stands, except in blocks that need Docker or Kubernetes.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for name, page := range filesOf(t, "README*.md", "docs/*.md") {
		var lines []string
		for _, block := range codeBlocks(page, "sh") {
			for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
				if ourLine.MatchString(line) && !needsOthers.MatchString(block) {
					lines = append(lines, line)
				}
			}
		}
		if !strings.Contains(strings.Join(lines, ""), "agentloop ") {
			continue
		}
		t.Run(filepath.Base(name), func(t *testing.T) {
			r := readerOf(t, filepath.Base(name), page)
			if r.server == "" {
				r.server = freeAddress(t)
			}
			swap := strings.NewReplacer(append(r.swaps, "127.0.0.1:7420", r.server, "loops.example.com:7420", r.server)...)
			for _, line := range lines {
				if r.before != nil {
					r.before(line)
				}
				r.follow(swap.Replace(line))
			}
		})
	}
}

func (r *reader) follow(line string) {
	r.Helper()
	lacks(r, line, "example.com:", "localhost", "https://")
	switch found := staysUp.FindStringSubmatch(line); {
	case strings.HasPrefix(line, "export "):
		r.env = append(r.env, strings.Fields(line)[1])
	case found != nil:
		address := freeAddress(r)
		if found[1] == "serve" {
			address = r.server
		}
		d := (&site{project: r.project}).launch("/bin/sh", address, "-c", "exec "+found[0]+" --listen "+address)
		if found[1] != "ui" {
			d.ready()
			return
		}
		r.await("the console's address", func() bool { return strings.Contains(d.log(), "http://"+address) })
	case strings.HasPrefix(line, "agentloop reject"):
		r.sh("{ " + line + "} || test $? = 3") // the next attempt waits for a person too
	default:
		r.sh(line)
	}
}

func readerOf(t *testing.T, name, page string) *reader {
	t.Helper()
	switch name {
	case "content.md":
		kit := copyKits[0]
		p := kit.project(t, map[string]string{"piece": kit.text(kit.fact, kit.footnote)})
		p.sh("cp -R " + repoRoot + "/examples/content/en/. . && mv sources facts")
		return &reader{project: p}
	case "research.md":
		p := newProject(t, map[string]string{"agentloop.yaml": agentInBox})
		equal(t, os.CopyFS(p.box, os.DirFS("testdata/research/en")), nil)
		equal(t, os.CopyFS(p.path("reports"), os.DirFS(repoRoot+"/examples/research/en")), nil)
		p.write(p.box+"/agent.sh", researcher)
		return &reader{project: p, before: func(line string) {
			if strings.Contains(line, "gate citations") {
				p.write("brief.md", "The price is fixed.[^1]\n\n[^1]: contract.txt \"The price is fixed at $540 a tonne\"\n")
			}
		}}
	case "sales.md":
		p, _ := salesProject(t, "en")
		p.write(p.box+"/sequence1", salesCases["en"].sequence)
		p.write("leads.csv", "E-mail,News\na@lead.example,"+leadFacts)
		return &reader{project: p, swaps: []string{"leads.xlsx", "leads.csv"}}
	case "planning.md":
		p, _ := autoProject(t, map[string][]modelAnswer{drafting: {says(guideDraft)}, "the Outliner": {says("1. Boil")}, "the Guide Writer": {says("good")}})
		return &reader{project: p}
	case "fan-out.md":
		needs(t, "jq")
		p := newProject(t, map[string]string{"p.yaml": codeBlocks(page, "yaml")[0], "agentloop.yaml": agentInBox, "Makefile": "test:\n\t! grep -r oldapi src\n"})
		p.sh("mkdir src; for name in a b c d; do echo oldapi > src/$name; done")
		p.write(p.box+"/agent.sh", "#!/bin/sh\necho newapi > \"$(jq -r .item \"$AGENTLOOP_TASK\")\"\n")
		p.run(0, "run", "p.yaml")
		return &reader{project: p}
	}
	r := shopkeeper(t)
	r.prepareFor(name, page)
	return r
}

func (r *reader) prepareFor(name, page string) {
	switch name {
	case "README.md", "README.ja.md", "mcp.md":
		r.env = append(r.env, "PATH="+r.alone(nil)+"/bin:"+binDir)
	case "backup.md":
		r.env = append(r.env, "HOME="+r.TempDir())
		r.run(0, "run", "reply.yaml", "--input", "email=a@example.com")
		r.server = newSite(r.project).serve("--no-auth").address
	case "memory.md":
		r.server = newSite(r.project).serve("--no-auth").address
	case "on-call.md", "spend.md", "upgrades.md":
		r.env = append(r.env, "HOME="+r.TempDir())
		r.server = serveAll(r.project, "--no-auth").address
		r.run(0, "run", "reply.yaml", "--id", "ID")
	case "cluster.md":
		r.before = func(line string) {
			if r.restock(line); strings.HasPrefix(line, "agentloop worker ") {
				r.write("worker.token", "any")
			}
		}
	case "tracing.md":
		r.swaps = []string{"http://localhost:4318", newReceiver(r).url}
	case "review.md":
		r.write("p.yaml", `agents: {default: {template: {draft.md: Tea}}}
stages: [{id: draft, role: Writer, outputs: [draft.md], gates: [approval: {}]}]`)
		r.before = func(string) { r.run(3, "run", "p.yaml") }
		r.before("")
		r.swaps = []string{"3f9a61c07be2", r.digestOf(0)[:12]}
	case "gitops.md", "triggers.md":
		r.joinTeam()
		if name == "gitops.md" {
			r.write("namespaces.yaml", codeBlocks(page, "yaml")[0])
			r.write("pipelines/notes.yaml", r.read("reply.yaml"))
		}
	}
}

// joinTeam starts a server that shares bugfix@1, and has a trigger with a failed delivery.
func (r *reader) joinTeam() {
	repository, s := serveGit(r.project), newSite(r.project)
	s.declare("", map[string]string{"shop": `pipelines: {bugfix@1: {builtin: bugfix, inputs: {test_command: sh run-tests.sh}}}
agents: {default: {command: '"$BOX/agent.sh"'}}
repositories: [{url: '` + repository + `', secret: git}]
triggers: {issues: {github: {secret: hook}, pipeline: bugfix@1, goal: "{{.payload.title}}", repo: '` + repository + `'}}`})
	server := s.serve("--config", accessFile)
	s.address = server.address
	s.hook("shop/issues", hookSecret, "issues", "DELIVERY", `{"no": "title"}`)
	r.use(s)
	r.project, r.swaps = r.adminOf("shop"), []string{"https://git.example.com/shop/cart", repository}
	r.before = func(line string) {
		if strings.Contains(line, "triggers retry") {
			s.write(accessFile, strings.Replace(s.read(accessFile), ".payload.title", ".payload.no", 1))
			r.await("the mended config", func() bool { return strings.Contains(server.log(), "the changed config is in force") })
		} else if strings.Contains(line, "triggers drop") {
			s.hook("shop/issues", hookSecret, "issues", "DELIVERY", `{}`)
		}
	}
}

const (
	agentInBox = "environment: {env: [BOX]}\nagents: {default: {command: '\"$BOX/agent.sh\"'}}\n"
	wrongTotal = "total() { echo $(($1 > 5000 ? $1 : $1 + 500)); }\n"
	aLesson    = "# Lessons\n\n- Never keep money in floats, because they lose cents.\n"
)

// shopkeeper has a shop with the manual's bug, tickets to answer, and some lessons.
func shopkeeper(t *testing.T) *reader {
	t.Helper()
	p := newProject(t, map[string]string{
		"agentloop.yaml": agentInBox + "test_command: sh run-tests.sh\n",
		"run-tests.sh":   `. ./total.sh; n=0; for t in tests/*; do n=$((n+1)); if . ./$t; then echo "ok $n - $t"; else echo "not ok $n - $t"; fi; done; echo 1..$n`,
		"tests/small.sh": `[ "$(total 100)" = 600 ]`, "total.sh": wrongTotal, "README.md": strings.Repeat("A shop for tea. ", 60),
		"reply.yaml": `agents: {default: {template: {reply.txt: "Thank you for writing."}}}
stages: [{id: reply, role: Clerk, outputs: [reply.txt], harvest: {hook: reply.txt}, gates: [file: {path: reply.txt}]}]`,
		"tickets.csv": "email\na@example.com\nb@example.com\n", "crm.csv": "email,replied\na@example.com,yes\nb@example.com,no\n",
		"config.yaml": "namespaces: {team-a: {}}",
		"LESSONS.md":  aLesson, "tasks/lessons.md": aLesson, "docs/solutions/money.md": aLesson, ".learnings/LEARNINGS.md": aLesson,
		"draft.md": "# Case: Receipts showed the wrong day\n- **Type:** negative\n\n## Lessons and Heuristics\n- Do: print the shop's local date.\n",

		".loop-memory/positive-cases/CASE-004-shortcut.md": "# Case: A shortcut for small orders\n\n## Lessons and Heuristics\n- Do: skip the queue.\n",
		".loop-memory/negative-cases/CASE-007-storage.md":  "# Case: Tokens leaked\n- **Proposed guard:** `localStorage`\n\n## Lessons and Heuristics\n- Don't: store them there.\n",
	})
	p.write(p.box+"/agent.sh", byStage(`
reproduce) echo '[ "$(total 5000)" = 5000 ]' > tests/free.sh;;
root_cause) echo The threshold itself is left out. > root-cause.md;;
fix) echo '`+strings.Replace(wrongTotal, ">", ">=", 1)+`' > total.sh;;
test) echo Checked both sides of it. > test-notes.md;;
document) echo Ship free from the threshold on. > fix-summary.md;;`))
	r := &reader{project: p}
	r.before = r.restock
	return r
}

// restock puts the bug back for a line that fixes it.
func (r *reader) restock(line string) {
	if strings.Contains(line, "run bugfix") {
		r.write("total.sh", wrongTotal)
		_ = os.Remove(r.path("tests/free.sh"))
	}
}
