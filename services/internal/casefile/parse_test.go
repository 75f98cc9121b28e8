package casefile

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

var rounding = Case{
	Title: "Rounding each line loses a cent", Date: "2026-03-14", Domain: "engineering",
	Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Trigger: "Totals of carts with a discount", Guards: []string{`Round\(line`},
	Pattern: "The errors add up.", Artifact: "-sum += Round(line)\n+sum += line", ArtifactLanguage: "diff",
	Do: []string{"round the total once."}, Dont: []string{"round inside the loop."},
}

const roundingEnglish = `# Case: Rounding each line loses a cent
- **Date:** 2026-03-14
- **Domain:** engineering
- **Type:** negative
- **Trigger/Context:** Totals of carts with a discount
- **Guard:** ` + "`Round\\(line`" + `

## Pattern/Technique
The errors add up.

## Artifact/Snippet/Prompt
` + "```diff\n-sum += Round(line)\n+sum += line\n```" + `

## Lessons and Heuristics
- Do: round the total once.
- Don't: round inside the loop.
`

var roundingJapanese = strings.NewReplacer(
	"Case", "ケース", "Date", "日付", "Domain", "ドメイン", "engineering", "エンジニアリング", "Type", "タイプ",
	"negative", "ネガティブ", "Trigger/Context", "トリガー/コンテキスト", "Pattern/Technique", "パターン/テクニック",
	"Artifact/Snippet/Prompt", "具体的な成果物/コードスニペット/プロンプト", "Lessons and Heuristics", "教訓とヒューリスティック",
).Replace(roundingEnglish)

func mustParse(t *testing.T, text string) Case {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return c
}

func TestParseReadsCasesAsPeopleTypeThem(t *testing.T) {
	habits := map[string][]string{
		"as written":          {},
		"full-width colons":   {":** ", "：**", ": ", "："},
		"round bullets":       {"\n- ", "\n• "},
		"Japanese bullets":    {"\n- ", "\n・"},
		"star bullets":        {"\n- ", "\n* "},
		"no bullets":          {"\n- ", "\n"},
		"bare headings":       {"## ", "", "# ", ""},
		"no space after #":    {"# ", "#"},
		"no bold":             {"**", ""},
		"colon outside bold":  {":**", "**:"},
		"bold lessons":        {"Do:", "**Do:**", "Don't:", "**Don't**:"},
		"unclosed fence":      {"```\n", ""},
		"unclosed, bare":      {"```\n", "", "## ", "", "\n- ", "\n• "},
		"tildes":              {"```", "~~~"},
		"curly apostrophe":    {"Don't", "Don’t"},
		"letter case":         {"Don't", "DON'T", "Date", "date", "engineering", "Engineering", "negative", "NEGATIVE"},
		"spaced labels":       {"/", " / ", " and ", " & "},
		"colour codes":        {"# Case", "\x1b[1m# Case", "cent", "cent\x1b[0m"},
		"final stops":         {"engineering", "Engineering.", "ネガティブ", "ネガティブ。"},
		"CRLF":                {"\n", "\r\n"},
		"wrapped lines":       {"with a", "\n  with a", "the total", "\n  the total"},
		"lessons in sublists": {"Do: ", "Do:\n  - ", "Don't: ", "Don't:\n  - "},
		"lesson headings":     {"- Do: ", "### Do\n\n- ", "- Don't: ", "\n### Don't\n"},
		"Word's bullets":      {"\n- ", "\n\uf0b7\t"},
		"bullets not encoded": {"\n- **", "\no **", "\n- Do", "\n? Do"},
		"check boxes":         {"\n- D", "\n- [x] D"},
		"circled numbers":     {"\n- Do:", "\n①Do:", "\n- Don", "\n２．Don"},
		"lenticular brackets": {"- **", "【", ":** ", "】"},
		"bold without colons": {":**", "**", "Do:", "**Do**", "Don't:", "**Don't**"},
		"dashes for colons":   {"Do:", "Do -", "Don't:", "Don't —", "Case:", "Case -"},
		"plain orders":        {"Do:", "Always", "Don't:", "Do not"},
		"asides":              {"Do:", "Do（推奨）:", "negative", "Negative (a bug)", "ネガティブ", "ネガティブケース"},
		"numbered title":      {"Case:", "CASE-012:", "ケース:", "ケース１２："},
		"fields on one line":  {"14\n- ", "14 | "},
		"fields in a table":   {"- **Date:** 2026-03-14", "| | |\n|---|---|\n| **Date** | 2026-03-14 |"},
		"closed at the end":   {"```\n", "", "loop.\n", "loop.\n```\n"},
		"unclosed, no marks":  {"```\n", "", "## Lessons and Heuristics", "", "\n- D", "\nD"},
		"copied from a chat":  {"# Case", "````markdown\n# Case", "# ケース", "````md\n# ケース", "loop.\n", "loop.\n````\n"},
		"fields left empty":   {"cent\n", "cent\nGuard: none\nBanned: N/A\nRetired: なし\n"},
		"wide backticks":      {"`Round\\(line`", "｀Round\\(line｀"},
		"emoji":               {"- Do:", "- ✅ Do:", "- Don't:", "- ❌ Don't:"},
	}
	for name, changes := range habits {
		for _, text := range []string{roundingEnglish, roundingJapanese, "\ufeff\n" + roundingEnglish} {
			typed := strings.NewReplacer(changes...).Replace(text)
			if got := mustParse(t, typed); !reflect.DeepEqual(got, rounding) {
				t.Errorf("%s: got %+v from:\n%s", name, got, typed)
			}
		}
	}
}

func TestParseReadsShiftJIS(t *testing.T) {
	saved, err := japanese.ShiftJIS.NewEncoder().String(roundingJapanese)
	if err != nil {
		t.Fatal(err)
	}
	if got := mustParse(t, saved); !reflect.DeepEqual(got, rounding) {
		t.Errorf("got %+v", got)
	}
}

func TestParseReadsOtherShapes(t *testing.T) {
	for text, want := range map[string]Case{
		"# Only a title":                {Title: "Only a title"},
		"Underlined\n=====\nsome words": {Title: "Underlined", Pattern: "some words"},
		"# T\n## Root cause\nA race.\n## Lessons\n- lock first\n- Do: lock": {
			Title: "T", Pattern: "## Root cause\nA race.\n- lock first", Do: []string{"lock"},
		},
		"---\ntitle: 'A: b'\ndate: 2026/1/2\npinned: yes\ntags: [tax, 007]\ndont: [guess]\n---\n## Why\nBody": {
			Title: "A: b", Date: "2026-01-02", Pinned: true, Pattern: "tags: tax, 007\n## Why\nBody", Dont: []string{"guess"},
		},
		"---\ntitle: not: YAML\n---\nBody": {Title: "not: YAML", Pattern: "Body"},
		"# T\n## Pattern\nGuard: against nil\n## Lessons\n- **Guard:** `a` for now\nGuard: `b`\nPinned: true": {
			Title: "T", Pattern: "Guard: against nil", Guards: []string{"a", "b"}, Pinned: true,
		},
		"# T\n<!--\n- **Guard:** `a`\n-->":                {Title: "T", Pattern: "<!--\n- **Guard:** `a`\n-->"},
		"# T\n**Guard** the door\n- Pinned - on":          {Title: "T", Pattern: "**Guard** the door\n- Pinned - on"},
		"---\ntitle: T\nguards: [a, b]\n---":              {Title: "T", Guards: []string{"a", "b"}},
		"# T\n- Trigger: renewals\nOwner: sales":          {Title: "T", Trigger: "renewals", Pattern: "Owner: sales"},
		"# T\n## Artifact\nSubject: hello":                {Title: "T", Artifact: "Subject: hello"},
		"# T\n## Artifact\nRun:\n```sh\n# Do: it\n```":    {Title: "T", Pattern: "Run:", Artifact: "# Do: it", ArtifactLanguage: "sh"},
		"# T\nDomain: Legal\n## Trigger\n\nOn\nrenewal\n": {Title: "T", Domain: "Legal", Trigger: "On renewal"},
	} {
		if got := mustParse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q)\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestParseRefusesWhatIsNoCase(t *testing.T) {
	for _, text := range []string{"", "just words", "# Case:\n- Do: x", "#include <a.h>", "```\n# comment\n```", "## Pattern/Technique\nx"} {
		if got, err := Parse([]byte(text)); !errors.Is(err, ErrNoTitle) {
			t.Errorf("Parse(%q) = %+v, %v", text, got, err)
		}
	}
	if _, err := Parse([]byte("# Case: x\x00\x01")); err == nil || !strings.Contains(err.Error(), "not text") {
		t.Errorf("binary data gave %v", err)
	}
}

func TestDateSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-14": {
			"2026/3/14", "2026.03.14", "2026年3月14日", "２０２６年３月１４日（土）", "令和8年3月14日", "R8.3.14", "20260314", "March 14, 2026",
			"Sat, 14 Mar 2026", "14th of March 2026", "14-Mar-2026", "14.03.2026", "3/14/2026", "14/03/2026", "2026-03-14T23:00:00+09:00",
			"2026‐03‐14", "2026ー3ー14", "2026 03 14", "2026 March 14", "14/Mar/2026", "Mar-14-2026", "14-Mar-26", "3.14.2026", "14. 3. 2026",
			"20260314T0900", "Sat Mar 14 09:00:00 JST 2026", "R8-3-14",
		},
		"2019-05-01": {"令和元年5月1日"},
		"2019-04-30": {"平成31年4月30日", "H31.4.30"},
		"":           {"03/04/2026", "2026-02-30", "YYYY-MM-DD", "last week"},
	} {
		for _, spelling := range spellings {
			if got := mustParse(t, "# T\n- Date: "+spelling).Date; got != want {
				t.Errorf("%s was read as %q, want %q", spelling, got, want)
			}
		}
	}
}
