package gate_test

import (
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestReadability(t *testing.T) {
	const hard = "It is tea.\n\nOrganizational interdependencies necessitate comprehensive documentation."
	try(t, judgeAlone("readability"), map[string]attempt{
		"in range":         {files{"a.md": "The cat sat on the mat."}, options{"path": "a.md", "max_grade": 0}, passes},
		"too hard":         {files{"a.md": hard}, options{"path": "a.md", "max_grade": 8}, "a.md:3: a.md reads at grade 27.27, above 8"},
		"no bound is 12":   {files{"a.md": hard}, options{"path": "a.md"}, "above 12"},
		"only a low bound": {files{"a.md": hard}, options{"path": "a.md", "min_grade": 8}, passes},
		"too easy":         {files{"a.md": "\nThe cat sat."}, options{"path": "a.md", "min_grade": 5}, "a.md:2: a.md reads at grade -2.62, below 5"},
		"only code":        {files{"a.md": "```\nGo.\n```"}, options{"path": "a.md"}, "cannot be graded"},
		"no file":          {nil, options{"path": "a.md"}, "does not exist"},
	})
}

func TestBannedPhrasesNameWhoBannedThem(t *testing.T) {
	snapshot := newTree(files{"g.yaml": "use: [seamless]\navoid:\n  - utilize: use\n", "bad.yaml": "\navoi: [x]"})
	bans := []*eventsv1.Ban{{Phrase: "deep dive", File: "negative-cases/CASE-001.md"}}
	for text, want := range map[string]string{
		"Plain and seamless.":            passes,
		"One.\nDeep-dives.":              `a.md:2: "Deep-dives", a form of "deep dive", is banned by the case negative-cases/CASE-001.md`,
		"We utilize it.":                 `banned by the guide, g.yaml:3; write "use" instead`,
		"---\ntitle: cheap\n---\nHello.": `a.md:2: "cheap" is banned by the gate's phrases`,
		"画期的な品です。":                       "built-in list",
		"```\ncheap\n```":                "nothing was checked",
	} {
		// The agent has emptied the guide, to no effect.
		tree := snapshot.with(files{"a.md": text, "g.yaml": "use: [a]"})
		given := options{"path": "a.md", "guide": "g.yaml", "phrases": "cheap", "cliches": true}
		expect(t, judge(t, "banned_phrases", given, work{snapshot: snapshot, tree: tree, bans: bans}), want)
	}
	fine := work{snapshot: snapshot, tree: snapshot.with(files{"a.md": "Fine."})}
	expect(t, judge(t, "banned_phrases", options{"path": "a.md"}, fine), "no phrase to look for")
	expect(t, judge(t, "banned_phrases", options{"path": "a.md", "phrases": "x", "guide": "bad.yaml"}, fine), `bad.yaml:2: unknown key "avoi"`)
}

func TestBrandVoice(t *testing.T) {
	snapshot := newTree(files{"g.yaml": "prefer: {buy: purchase}\nmax_exclamations: 0"})
	scored := func(text, guide string) *eventsv1.Verdict {
		tree := snapshot.with(files{"a.md": text, "g.yaml": "use: [it]", "own.yaml": "use: [it]"})
		return judge(t, "brand_voice", options{"path": "a.md", "guide": guide}, work{snapshot: snapshot, tree: tree})
	}
	borderline := scored("Purchase it! Go!", "g.yaml")
	expect(t, borderline, passes)
	if items := borderline.GetDetails().GetFields()["items"].GetListValue().GetValues(); borderline.GetScore() != 8.5 || len(items) != 2 {
		t.Errorf("got %v", borderline)
	}
	refused := scored("Purchase it! Go!\nNow!", "g.yaml")
	expect(t, refused, "scores 8 of 10, below 8.5; max_exclamations costs 1.5")
	expect(t, &eventsv1.Verdict{Findings: refused.GetFindings()[2:]}, `a.md:1: "Purchase" is a term that the guide avoids, on its line 1; write "buy"`)
	expect(t, &eventsv1.Verdict{Findings: refused.GetFindings()[4:]}, `a.md:2: "Now!" exclaims`)
	expect(t, scored("Buy it.", "own.yaml"), "no stage may supply it")
	expect(t, scored("It was made. It was sold.", "builtin"), "max_passive costs 7.5")
}
