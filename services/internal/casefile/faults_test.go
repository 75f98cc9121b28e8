package casefile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

const negative = eventsv1.CaseType_CASE_TYPE_NEGATIVE

func faultsOf(text string) (found []string) {
	for _, fault := range Faults([]byte(text), negative) {
		found = append(found, fmt.Sprintf("%d %v %s; %s", fault.Line, fault.Fatal, fault.Cause, fault.Remedy))
	}
	return found
}

func TestAFaultIsNamedAtItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"- **Guard:** `a(?=b)`":          "true the guard is unusable: it is no RE2",
		"Guard: .*":                      "true the guard is unusable: it matches every line; make",
		`Guard: "TODO"`:                  "false the marks round the guard",
		"- **Guard:**":                   "false this Guard line is read as text",
		"- **Gaurd:** `a`":               `false "Gaurd" is no label, so the line is read as text; did you mean "Guard"?`,
		"Pined: true":                    `false "Pined" is no label`,
		"・ドメイソ：セールス":                     `false "ドメイソ" is no label`,
		"## Lesons and Heuristics":       `false "Lesons and Heuristics" is no label`,
		"Pinned: always":                 `false the Pinned value "always" is not understood`,
		"Date: 03/04/2026":               `false the date "03/04/2026" is ambiguous`,
		"Date: 2026-02-30":               `false "2026-02-30" is no date`,
		"Date: YYYY-MM-DD":               `false "Date: YYYY-MM-DD" is a template's placeholder`,
		"- Domain: [sales | research]":   `false "Domain: [sales | research]" is a template's`,
		"[ここに説明]":                        `false "[ここに説明]" is a template's`,
		"- Type: ポジティブ":                  "false its Type is ポジティブ, but its folder makes it negative",
		"- Type: neutral":                `false the Type "neutral" is not understood`,
		"Date: 2026-01-02 | Pinned: huh": "false the Pinned value",
	} {
		for before, number := range map[string]int{"# T\n": 2, "\ufeff\r\n---\r\ntags: [a]\r\n---\r\n# T\r\n": 6} {
			if got := faultsOf(before + line + "\n- Do: x"); len(got) != 1 || !strings.HasPrefix(got[0], fmt.Sprint(number, " ", want)) {
				t.Errorf("%q gave %q", before+line, got)
			}
		}
	}
	for text, want := range map[string]string{
		"words":                               "1 true it has no title",
		"# T\n\n\xff\xfe\xfd\xfc\xfb":         "3 true it is not text",
		"# T\nwords":                          "1 false it has no lessons",
		"\n---\ntitle: T\nguard: '('\n---":    "4 true the guard is unusable",
		"# T\n- Do: x\n## Pattern\nGuard: ab": "4 false this Guard line is read as text",
	} {
		if got := faultsOf(text); len(got) != 1 || !strings.HasPrefix(got[0], want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestWhatIsReadOrWrittenHasNoFault(t *testing.T) {
	quoting := Case{Title: "[x]", Source: "loop a (lesson b)", Pattern: "Gaurd: a\nGuard: `(`\n[some output]\nDate: 1/2/2026\n### Why"}
	for _, text := range []string{
		roundingEnglish, roundingJapanese, "\ufeff" + strings.NewReplacer("- ", "• ", "## ", "", "```\n", "", ": ", "：").Replace(roundingJapanese),
		"# T\n- Domain: [sales]\n- Guard: `[ab]`\nData: 3 rows\nNote: see [x]\n- Do: x", string(Format(quoting, "en")),
	} {
		if got := faultsOf(text); got != nil {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestAmendChangesOnlyItsFields(t *testing.T) {
	header := Header{Domain: "Sales", Source: "a person (id 1)", Type: eventsv1.CaseType_CASE_TYPE_POSITIVE}
	for _, text := range []string{roundingEnglish, roundingJapanese, "# T", "T\n===\nwords\n", "# T\nTrigger: a\n  b\n", "---\ntitle: T\ntype: negative\nsource: x\n---\nwords"} {
		want := mustParse(t, text)
		want.Domain, want.Source, want.Type = "sales", header.Source, header.Type
		amended, err := Amend(text, header)
		if err != nil || !reflect.DeepEqual(mustParse(t, amended), want) || strings.Count(amended, "\n") > strings.Count(text, "\n")+3 {
			t.Errorf("%q became %q, %v", text, amended, err)
		}
	}
}

func TestStartsTellsCasesFromOtherMarkdown(t *testing.T) {
	for text, want := range map[string][]int{
		roundingJapanese: {1},
		"# Case: a\n```\n# Case: b\n```\n# Case: c": {1, 5},
		"# Cents\n## Lessons and Heuristics\n- x":   {1},
		"# Lessons\n## Context\n- Do: x":            nil,
		"---\ntitle: T\n---\n## Pattern\nwords":     nil,
	} {
		if got := Starts(text); !slices.Equal(got, want) {
			t.Errorf("%q gave %v", text, got)
		}
	}
}
