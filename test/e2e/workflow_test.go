package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type workflowJob struct {
	Env   map[string]string
	Steps []struct {
		Uses, Run, If string
		Env           map[string]string
	}
}

// hub stands in for GitHub: a bare repository, and a gh that writes down its calls.
type hub struct {
	*project
	jobs map[string]workflowJob
	log  string
}

const (
	issueTitle = "--help \"; touch $BOX/injected; `touch $BOX/injected` $(touch $BOX/injected) @someone fixes #9"
	issueBody  = "'; touch $BOX/injected #\n$(touch $BOX/injected)\nEOF\n::error::made up\n"
)

// newHub pushes the project to a new remote, and opens issue 7.
func newHub(p *project) *hub {
	p.Helper()
	needs(p, "jq")
	var workflow struct{ Jobs map[string]workflowJob }
	equal(p, yaml.Unmarshal([]byte(p.read(filepath.Join(repoRoot, "examples/github-actions/bugfix.yml"))), &workflow), nil)
	event, _ := json.Marshal(map[string]any{"issue": map[string]any{"number": 7, "title": issueTitle, "body": issueBody}})
	p.write(p.box+"/event.json", string(event))
	p.write(p.box+"/bin/gh", "#!/bin/sh\necho \"$*\" >> \"$BOX/gh\"\nfor last; do :; done\ncp \"$last\" \"$BOX/body\"\n")
	// Linking agentloop once more would take longer than the rest of the test.
	p.write(p.box+"/source/Makefile", "install:\n\tln -s "+binDir+" $(GOBIN)\n")
	p.sh(`for dir in "$BOX/source" .; do git -C "$dir" init -qb main; git -C "$dir" add .; git -C "$dir" commit -qm start; done
		git clone -q --bare . "$BOX/remote"`)
	return &hub{project: p, jobs: workflow.Jobs}
}

// job runs a job's shell steps in a fresh clone as a runner would, and reports whether all passed.
func (h *hub) job(name string) bool {
	h.Helper()
	dir, temp, passed := h.TempDir(), h.TempDir(), true
	values := strings.NewReplacer("${{ vars.AGENTLOOP_SOURCE }}", "file://"+h.box+"/source", "${{ github.event.issue.number }}", "7")
	for _, step := range h.jobs[name].Steps {
		lacks(h, step.Run, "${{")
		switch action, _, _ := strings.Cut(step.Uses, "@"); {
		case !passed && step.If == "":
		case action == "actions/checkout":
			h.sh(`git clone -q "$BOX/remote" ` + dir + "; touch " + dir + "/left-by-a-step")
		case action == "actions/upload-artifact":
			h.sh(`cp -R ` + temp + `/result "$BOX"`)
		case action == "actions/download-artifact":
			h.sh(`cp -R "$BOX/result" ` + temp)
		case step.Run != "":
			command := exec.CommandContext(h.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
			path := strings.ReplaceAll(h.read(temp+"/path"), "\n", ":") + h.box + "/bin:" + os.Getenv("PATH")
			command.Dir, command.Env = dir, append(slices.Clip(h.env), "PATH="+path, "RUNNER_TEMP="+temp, "GITHUB_PATH="+temp+"/path",
				"GITHUB_EVENT_PATH="+h.box+"/event.json", "GITHUB_STEP_SUMMARY="+h.box+"/summary", "GITHUB_REF_NAME=main", "GITHUB_RUN_ID=42", "GITHUB_RUN_ATTEMPT=1")
			for _, env := range []map[string]string{h.jobs[name].Env, step.Env} {
				for key, value := range env {
					command.Env = append(command.Env, key+"="+values.Replace(value))
				}
			}
			output, err := command.CombinedOutput()
			h.log, passed = h.log+string(output), passed && err == nil
		}
	}
	return passed
}

func (h *hub) ends(name string, passes bool) {
	h.Helper()
	if h.job(name) != passes {
		h.Fatalf("job %s should have passed: %t\n%s", name, passes, h.log)
	}
	equal(h, h.sh(`find "$BOX" -name injected`), "")
}

func (h *hub) branches() string {
	return h.sh(`git -C "$BOX/remote" branch --format '%(refname:short)'`)
}

func TestTheExampleWorkflowOpensAPullRequestForAVerifiedFix(t *testing.T) {
	h := newHub(bugProject(t, `cp .agentloop/inputs/report "$BOX/given"; `+fixed, ":"))
	h.ends("fix", true)
	equal(t, h.boxed("given"), issueBody+"\n")
	h.ends("publish", true)
	const branch = "agentloop/issue-7-42-1"
	contains(t, h.boxed("gh"), "pr create --base main --head "+branch+" --title Fix the bug reported in #7 --body-file")
	contains(t, h.boxed("body"), "**Verified", "```text\n--help", "fixes (#9)", "Return the larger value from Max.", "- `calc: TestSecond`", "- `calc.go` changed", "\nCloses #7.\n")
	contains(t, h.boxed("summary"), "**Verified")
	changed := h.sh(`git -C "$BOX/remote" diff --name-only main ` + branch)
	contains(t, changed, ".loop-memory/positive-cases/", "calc.go\nsecond_test.go\n")
	equal(t, strings.Count(changed, "\n"), 3)
	contains(t, h.run(0, "gate", "test_report", h.box+"/result/gates.xml", "--json").out(), `"passed": 7`)

	h.sh(`git -C "$BOX/remote" branch -qD ` + branch + `; mkdir .github; echo x > .github/action.yml; git add .github; git diff --cached >> "$BOX/result/change.patch"`)
	h.ends("publish", false)
	contains(t, h.log, "edits .github/")
	equal(t, h.branches(), "main\n")
}

func TestTheExampleWorkflowCommentsWhenThereIsNoFix(t *testing.T) {
	for agents, want := range map[string]string{
		`{default: {command: "echo '{\"blocked\": \"No such function\"}' > .agentloop/result.json"}}`: "No such function",
		"{default: {comand: misspelt}}": "could not start",
	} {
		t.Run(want, func(t *testing.T) {
			h := newHub(newProject(t, map[string]string{"agentloop.yaml": "test_command: go test ./...\nagents: " + agents + "\n"}))
			h.ends("fix", false)
			h.ends("publish", true)
			contains(t, h.boxed("gh"), "issue comment 7 --body-file")
			contains(t, h.boxed("body"), want)
			equal(t, h.branches(), "main\n")
		})
	}
}

func TestTheExampleWorkflowCommentsWhenItCannotInstall(t *testing.T) {
	h := newHub(newProject(t, map[string]string{"README.md": "A shop."}))
	h.sh(`rm -rf "$BOX/source"`)
	h.ends("fix", false)
	h.ends("publish", true)
	contains(t, h.boxed("body"), "could not start")
}
