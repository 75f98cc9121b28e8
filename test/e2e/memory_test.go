package e2e

import (
	"maps"
	"strings"
	"testing"
)

var writtenCases = map[string]string{
	".loop-memory/negative-cases/CASE-001-float-money.md": "# Case: Floats lost a cent on invoices\n- **Date:** 2026-03-04\n- **Domain:** Engineering\n" +
		"- **Trigger/Context:** Rounding invoice totals\n\n## Lessons and Heuristics\n- Do: count in cents.\n- Don't: sum floats.\n",
	".loop-memory/positive-cases/CASE-001-cents.md":   "# Case: Integer cents made invoice totals exact\n",
	".loop-memory/positive-cases/CASE-002-gardens.md": "# Case: Mulch keeps roses alive through frost\n",
	".loop-memory/negative-cases/CASE-002-keigo.md":   "# ケース: 請求書の端数処理で合計がずれた\n- **ドメイン:** エンジニアリング\n- **トリガー/コンテキスト:** 消費税の端数処理\n",
}

func withCases(files map[string]string) map[string]string {
	maps.Copy(files, writtenCases)
	return files
}

func TestStagesAreGivenOnlyRelevantCases(t *testing.T) {
	for goal, want := range map[string]string{
		"invoice totals are off by a cent": "CASE-001-float-money.md CASE-001-cents.md",
		"消費税の端数がずれる":                       "CASE-002-keigo.md",
		"submarine navigation":             "",
	} {
		t.Run(goal, func(t *testing.T) {
			p := newProject(t, withCases(oneStage("echo good > out.txt", "", "")))
			equal(t, strings.Join(p.run(0, "run", "p.yaml", goal, "--json").state().Stages[0].MemoryConsulted, " "), want)
		})
	}
}

func TestMemoryListAndSearchNeedNoStore(t *testing.T) {
	p := newProject(t, withCases(map[string]string{}))
	type entry struct {
		File, Type, Title, Date, Domain, Trigger string
		Do, Dont                                 []string
		Score                                    float64
	}
	var floats entry
	for _, listed := range decode[[]entry](t, p.run(0, "memory", "list", "--json").out()) {
		if listed.File == "negative-cases/CASE-001-float-money.md" {
			floats = listed
		}
	}
	equal(t, strings.Join([]string{floats.Type, floats.Date, floats.Domain, floats.Trigger, floats.Do[0], floats.Dont[0]}, "|"),
		"negative|2026-03-04|engineering|Rounding invoice totals|count in cents.|sum floats.")

	hits := decode[[]entry](t, p.run(0, "memory", "search", "frost", "--json").out())
	equal(t, len(hits) == 1 && hits[0].Score > 0, true)
	equal(t, len(decode[[]entry](t, p.run(0, "memory", "search", "invoice", "--limit", "1", "--json").out())), 1)
	lines := strings.Split(p.sh(`printf 'roses\r\n\n端数処理' | agentloop memory search - --json`), "\n")
	contains(t, lines[0], "gardens")
	equal(t, lines[1], "[]")
	contains(t, lines[2], "keigo")
	equal(t, p.sh("ls -A"), ".loop-memory\nagentloop.yaml\n")
}

func TestADamagedCaseIsNamedAndLeftAlone(t *testing.T) {
	const path, bytes = ".loop-memory/positive-cases/CASE-007-broken.md", "\x00\x01\x02\xff"
	files := oneStage("echo good > out.txt", "", "")
	files[path] = bytes
	p := newProject(t, files)
	equal(t, strings.Count(p.run(0, "run", "p.yaml", "tides").err(), "CASE-007-broken.md"), 1)
	contains(t, p.run(0, "memory", "list").err(), "warning", "CASE-007-broken.md")
	equal(t, p.read(path), bytes)
	contains(t, p.read(".loop-memory/positive-cases/CASE-008-tides.md"), "# Case: tides")
}

func TestARepeatStrengthensItsCasesAndSparesEdits(t *testing.T) {
	p := newProject(t, oneStage(learnsOnRetry, "", ""))
	p.run(0, "run", "p.yaml", "tidal power")
	p.sh(`for file in .loop-memory/*/*.md; do echo "- Do: mind my note." >> "$file"; done`)
	before := p.sh("cat .loop-memory/*/*.md")
	again := p.run(0, "run", "p.yaml", "Tidal power!")
	equal(t, strings.Count(again.out(), "strengthened"), 2)
	equal(t, p.sh("cat .loop-memory/*/*.md"), before)
	equal(t, strings.Count(p.run(0, "memory", "list", "--json").out(), `"seen": 2`), 2)
}

func TestCasesInJapanese(t *testing.T) {
	p := newProject(t, oneStage(learnsOnRetry, "domain: sales", ""))
	p.run(0, "run", "p.yaml", "潮力発電の提案書", "--input", "language=ja")
	contains(t, p.cases("negative")[0], "# ケース: ", "- **タイプ:** ネガティブ", "- **ドメイン:** セールス", "## パターン/テクニック", "代わりに合格した内容")
	contains(t, p.cases("positive")[0], "# ケース: 潮力発電の提案書", "- **タイプ:** ポジティブ")
	contains(t, p.run(0, "memory", "search", "潮力", "--json").out(), `"type": "positive"`, `"type": "negative"`)
}

func TestPrivateInputsNeverEnterACase(t *testing.T) {
	p := newProject(t, oneStage(`{ echo "dear ACME   holdings"; cat .agentloop/inputs/terms; } | tee out.txt; test "$AGENTLOOP_CYCLE" = 2 && echo good >> out.txt`,
		"inputs: {customer: {private: true}, terms: {private: true}}", "harvest: {letter: out.txt}"))
	p.write("terms.txt", "rebate of 17 percent\n")
	p.run(0, "run", "p.yaml", "write to Acme Holdings", "--input", "customer=Acme Holdings", "--input", "terms=@terms.txt")
	written := strings.ToLower(p.sh("ls -R .loop-memory; cat .loop-memory/*/*.md"))
	contains(t, written, "dear [private]")
	lacks(t, written, "acme", "holdings", "rebate")
}

func TestNoCellOfAPrivateFileEntersACase(t *testing.T) {
	p := newProject(t, oneStage(`echo "good: a company named Acme Holdings, near Dayton" > out.txt`, "inputs: {row: {private: true}, card: {private: true}}", ""))
	p.write("row.csv", "company,size\r\n\"Acme Holdings\",12\r\n")
	p.write("card.yaml", "near: 'Dayton'\n")
	p.run(0, "run", "p.yaml", "greet them", "--input", "row=@row.csv", "--input", "card=@card.yaml")
	contains(t, p.cases("positive")[0], "a company named [private], near [private]")
}

func TestACommandsComplaintIsTheLesson(t *testing.T) {
	files := oneStage("echo draft > out.txt", "max_retries: 0", "")
	files["p.yaml"] = strings.Replace(files["p.yaml"], "file: {path: out.txt, contains: good}", `command: {run: 'printf "checking\nA ticket %s name a queue.\n1 file\n" must; exit 1'}`, 1)
	p := newProject(t, files)
	p.run(3, "run", "p.yaml", "file a ticket")
	contains(t, p.cases("negative")[0], "# Case: Refused work on out.txt: A ticket must name a queue\n", "shown above: A ticket must name a queue.\n")
}
