package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func repoPath(t *testing.T, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return absolute
}

const pdfs = "services/internal/source/testdata"

// researcher hands in each stage's file from the box: first spoiled by that
// stage's sed script, and then as it is.
const researcher = `#!/bin/sh
set -e
case $AGENTLOOP_STAGE in
discover) f=ratings.md;; fact_check) f=risks.md;; synthesize) f=synthesis.md;; stress_test) f=stress.md;; brief) f=brief.md;;
esac
cat > "$BOX/$AGENTLOOP_STAGE.prompt"
touch "$BOX/$AGENTLOOP_STAGE.sed"
sed -f "$BOX/$AGENTLOOP_STAGE.sed" "$BOX/$f" > $f
rm "$BOX/$AGENTLOOP_STAGE.sed"
`

func TestResearchRefusesAndThenPassesEveryGate(t *testing.T) {
	for language, c := range map[string]struct {
		goal          string
		spoil         map[string]string
		refused, kept []string
	}{
		"en": {
			"Should Larkmoor Bakery sign the flour contract?",
			map[string]string{
				"discover": "/mill.html/d", "fact_check": "s/brings 40%/brings 45%/; s/Keep a second supplier/TBD/",
				"synthesize": "s/= 10%/= 15%/; /^Compare/d", "stress_test": "s/= $864,000/= $86,400/; /^- Test/d", "brief": "3,6d; s/^# .*/It is safe./; /stress.md/d",
			},
			[]string{
				"mill.html is not rated", "the figure 45%", "R2 has no mitigation", "is 10%, not 15%", "synthesis.md has nothing that matches",
				"is 864000, not 86,400", "stress.md has nothing that matches", `"It is safe." cites no source`, "fewer than 30",
			},
			[]string{"**Source reliability:**", "mill.html | low", "**Synthesis template:** Compare the fixed", "**Risk heuristics:**", "take-or-pay clause"},
		},
		"ja": {
			"こはる製パンは小麦粉の供給契約を結ぶべきか",
			map[string]string{
				"discover": "s/小麦粉.csv/白書.pdf/", "fact_check": "s/単一の工場で/複数の工場で/", "synthesize": `s/\[^3\]$//; /^固定価格を/d`,
				"stress_test": "s/^## R1/## R2/; /^- 引取義務/d", "brief": "1,3d; s/^スーパーとの取引を失った場合、//; /^- /d; /契約書案/d; s/「損失 ＝ 最低引取量 × 減少率 × /「/; s/は年8,640万円になる/8,640万円/",
			},
			[]string{
				`"白書.pdf" is not among the sources`, "not in 製粉会社.html", `"他社からは購入できない。" cites no source`, "synthesis.md has nothing that matches",
				"R1 (likelihood 3, impact 5) has no stress scenario", "stress.md has nothing that matches", "states a scenario as a fact", "fewer than 30",
			},
			[]string{"**情報源の信頼性:**", "製粉会社.html | 低", "**統合テンプレート:** 固定価格を", "**リスク評価の経験則:**", "引取義務は"},
		},
	} {
		t.Run(language, func(t *testing.T) {
			p := newProject(t, map[string]string{"agentloop.yaml": "environment: {env: [BOX]}\nagents: {default: {command: '\"$BOX/agent.sh\"'}}\n"})
			if err := os.CopyFS(p.box, os.DirFS("testdata/research/"+language)); err != nil {
				t.Fatal(err)
			}
			p.write(p.box+"/agent.sh", researcher)
			for stage, script := range c.spoil {
				p.write(p.box+"/"+stage+".sed", script+"\n")
			}
			run := []string{"run", "research", c.goal, "--input", "sources=@" + repoPath(t, "examples/research/"+language), "--input", "language=" + language, "--json"}
			equal(t, p.run(3, run...).state().Escalation.Reason, "retries_exhausted")
			got := p.run(0, "resume", "--apply", "--json").state()
			equal(t, got.stages(), "discover:completed:2 fact_check:completed:2 synthesize:completed:2 stress_test:completed:2 brief:completed:2")
			contains(t, strings.Join(p.cases("negative"), "\n"), c.refused...)
			equal(t, p.read("brief.md"), p.boxed("brief.md"))
			equal(t, p.read("ratings.md"), "")
			contains(t, p.cases("positive")[0], c.kept...)
			harvested, _, _ := strings.Cut(p.cases("positive")[0], "```")
			lacks(t, harvested, "[^1]:", ":** |")
			lacks(t, p.boxed("fact_check.prompt"), "risk_matrix: [^")
			p.run(0, "recheck")

			p.run(0, run...)
			contains(t, p.boxed("synthesize.prompt"), c.kept...)
		})
	}
}

// citing is a pipeline whose agent runs a script, to write b.md.
func citing(workspace, sources, script string) string {
	return fmt.Sprintf(`workspace: %s
max_retries: 0
on_exhausted: fail
inputs: {docs: {sources: true, default: ""}}
agents: {default: {command: %q}}
stages: [{id: write, role: Writer, outputs: [b.md], gates: [citations: {path: b.md, sources: %q}]}]
`, workspace, script, sources)
}

func writeClaim(footnote string) string {
	return `printf '%s\n\n%s\n' 'It is so.[^1]' '[^1]: ` + footnote + `' > b.md`
}

func TestAnAgentCannotSupplyOrEditItsSources(t *testing.T) {
	for name, c := range map[string]struct{ workspace, sources, script, reason string }{
		"edits an input":         {"none", "{{.inputs.docs}}", "cd .agentloop/inputs/docs && chmod -R u+w . && echo Sales fell. > a.txt; cd ../../..; " + writeClaim(`a.txt "Sales fell"`), "is not in a.txt"},
		"edits the project's":    {"project", "docs", "echo Sales fell. > docs/a.txt; " + writeClaim(`a.txt "Sales fell"`), "is not in a.txt"},
		"adds to the project's":  {"project", "docs", "echo Sales fell. > docs/new.txt; " + writeClaim(`new.txt "Sales fell"`), "not among the sources"},
		"cites a link out":       {"project", "docs", writeClaim(`link.txt "Sales fell"`), "not among the sources"},
		"cites outside a folder": {"project", "docs", writeClaim(`../other.txt "Sales fell"`), "not among the sources"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, map[string]string{"docs/a.txt": "Sales rose.", "other.txt": "Sales fell.", "p.yaml": citing(c.workspace, c.sources, c.script)})
			p.sh("ln -s ../other.txt docs/link.txt")
			contains(t, p.run(1, "run", "p.yaml", "--input", "docs=@docs/a.txt", "--json").state().refusals(), c.reason)
		})
	}
}

func TestSourcesAreFetchedOnlyWhereAllowedAndReadByPage(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(repoPath(t, pdfs))))
	t.Cleanup(server.Close)
	url := server.URL + "/chromium.pdf"
	p := newProject(t, map[string]string{
		"urls.txt": "# one report\n" + url + "\n",
		"p.yaml":   citing("none", "{{.inputs.docs}}", `cat .agentloop/inputs/docs/*.txt .agentloop/inputs/docs/*.json > "$BOX/seen"; `+writeClaim(url+" p. 2「売上高は1億円」")),
	})
	contains(t, p.run(2, "run", "p.yaml", "--input", "docs="+url).err(), url, "loopback", "allow_private")
	p.env = append(p.env, "AGENTLOOP_FETCH_ALLOW_PRIVATE=127.0.0.1")

	refused := p.run(2, "run", "p.yaml", "--input", "docs=@"+repoPath(t, pdfs)).err()
	contains(t, refused, "scan.pdf has no text", "encrypted.pdf is encrypted")
	lacks(t, refused, "chromium.pdf is", "chromium.pdf has")
	equal(t, p.read("etapas.json"), "")

	contains(t, p.run(0, "run", "p.yaml", "--input", "docs=@urls.txt").err(), "reading "+url)
	hash, _, _ := strings.Cut(p.sh("sha256sum "+repoPath(t, pdfs+"/chromium.pdf")), " ")
	contains(t, p.boxed("seen"), "[page 2]\n売上高は１億円", url, hash)
}

func TestCitationsAlone(t *testing.T) {
	p := newProject(t, map[string]string{"secret.txt": "Sales fell.", "docs/a.txt": "Sales rose."})
	p.sh("ln -s ../secret.txt docs/link.txt; ln -s .. docs/up")
	brief := filepath.Join(p.box, "b.md")
	for footnote, reason := range map[string]string{
		`a.txt "Sales rose"`: "", `link.txt "Sales fell"`: "not among the sources", `up/secret.txt "Sales fell"`: "not among the sources",
	} {
		p.write(brief, "It is so.[^1]\n\n[^1]: "+footnote+"\n")
		for _, sources := range []string{"docs", filepath.Join(p.dir, "docs") + "/"} {
			contains(t, p.run(min(1, len(reason)), "gate", "citations", brief, "--set", "sources="+sources).out(), reason)
		}
	}
	contains(t, p.run(2, "gate", "citations", brief, "--set", "sources=nowhere").err(), "nowhere")
	p.write("b.md", "It is so.[^1]\n\n[^1]: b.md \"It is so. It is so\"\n[^2]: b.md \"Sales fell\"\n")
	contains(t, p.run(1, "gate", "citations", "b.md", "--set", "sources=.").out(), "cites the text itself")
}
