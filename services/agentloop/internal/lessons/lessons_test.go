package lessons

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

const today = "2027-01-01"

func fixtures(t *testing.T) map[string]string {
	t.Helper()
	files, _ := filepath.Glob("testdata/*.md")
	texts := map[string]string{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.Base(file)] = string(content)
	}
	if len(texts) == 0 {
		t.Fatal("no fixtures")
	}
	return texts
}

// digest gives a line for each lesson, and then for each run that is passed over.
func digest(text string) string {
	var out strings.Builder
	found, passed := Read(text)
	for _, lesson := range found {
		c := lesson.Case("notes.md", today)
		fmt.Fprintf(&out, "%d %s %s | %s | when %s | do %q | don't %q\n", lesson.Line(), map[bool]string{true: "-", false: "+"}[c.Type == mistake], c.Date, c.Title, c.Trigger, c.Do, c.Dont)
	}
	for _, run := range passed {
		fmt.Fprintf(&out, "%d-%d %s\n", run.Line, run.EndLine, run.Cause)
	}
	return out.String()
}

func TestEachShapeGivesItsLessons(t *testing.T) {
	for name, text := range fixtures(t) {
		want, err := os.ReadFile(filepath.Join("testdata", strings.TrimSuffix(name, ".md")+".want"))
		if got := digest(text); err != nil || got != string(want) {
			t.Errorf("%s (%v) gave:\n%s", name, err, got)
		}
	}
}

func TestPastedTextReadsAsTyped(t *testing.T) {
	text := fixtures(t)["list.md"]
	for _, pasted := range []string{strings.ReplaceAll(text, " ", "\u00a0"), strings.ReplaceAll(text, "\n", "\x1b[0m\n\x1b[1m")} {
		if got := digest(pasted); got != digest(text) {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestLessonsAreToldFromWhatSurroundsThem(t *testing.T) {
	for text, want := range map[string]string{
		"# Slips\n\nTrouble seen so far.\n\n**Areas**: web | api\n\n## Extra fields\n\nAdd these fields later.\n":      "",
		"# Lessons\nPurpose:\n- Stop repeating mistakes.\n\n## Entries\n- None yet.":                                   "",
		"## L-001: <what you learned>\n- Rule: the rule":                                                               "",
		"## Templates\n- Escape a value once only.\n- Keep logic out of them.":                                         "Escape a value once only|Keep logic out of them",
		"1. Pin the base image.\n2. Sort imports first.":                                                               "Pin the base image|Sort imports first",
		"[L-01] Pin the base image.\n[L-02] Sort imports first.":                                                       "Pin the base image|Sort imports first",
		"- L-01 (2026-01-02): Pin the base image.\n- 2026-01-03 L-02: Sort imports.":                                   "Pin the base image|Sort imports",
		"# Lessons\n\n**Locks must be short**\nOne write each.\n\n■ログは一行にする\n検索しやすい。":                                  "Locks must be short|ログは一行にする",
		"Lessons\n=======\n\nLocks must be short\n---\nOne write each.":                                                "Locks must be short",
		"## 2026-01-02 Slow build\n### Problem: cold cache\n### Fix: keep it":                                          "Slow build",
		"## [ERR-01] build\n## Summary\nIt hung.\n## [ERR-02] build\n## Summary\nIt died.":                             "It hung|It died",
		"# Never share a pool\nIt starves.\n## Story\nOne job took all.":                                               "Never share a pool",
		"---\ntitle: Team lessons\n---\n- Pin the base image.\n- Sort imports first.":                                  "Pin the base image|Sort imports first",
		"---\ntitle: Pools: never share\n---\n- One job took all.\n- The rest starved.":                                "Pools: never share",
		"---\nname: no-shared-pool\ndescription: Give each job a pool\n---\nOne job took all.":                         "Give each job a pool",
		"## 2026-01-02\nDate: 2026-01-02\nTaskRef: Tidy logs\n\n### Learnings\n- One line each.\n### Successes\n- Yes": "Tidy logs",
	} {
		var titles []string
		found, _ := Read(text)
		for _, lesson := range found {
			titles = append(titles, lesson.Case("notes.md", today).Title)
		}
		if checkNothingIsLost(t, text); strings.Join(titles, "|") != want {
			t.Errorf("%q gave:\n%s", text, digest(text))
		}
	}
}

// checkNothingIsLost looks for each line in the cases as they would be read back.
func checkNothingIsLost(t *testing.T, text string) {
	t.Helper()
	found, passed := Read(text)
	kept := map[int]string{}
	for _, lesson := range found {
		c, err := casefile.Parse(casefile.Format(lesson.Case("notes.md", today), "en"))
		if err != nil {
			t.Fatal(err)
		}
		if len(c.Guards)+len(c.Proposed)+len(c.Banned) > 0 || c.Pinned || c.Retired != "" {
			t.Errorf("the text at line %d took effect: %+v", lesson.Line(), c)
		}
		for _, l := range slices.Concat(lesson.lines, lesson.intro) {
			kept[l.number] = c.Pattern
		}
		for _, l := range lesson.above {
			if kept[l.number] = l.raw; l.level > 1 && !strings.Contains(c.Source, l.text) {
				t.Errorf("the Source %q lacks the heading %q", c.Source, l.text)
			}
		}
	}
	for i, raw := range strings.Split(text, "\n") {
		raw = strings.TrimSpace(raw)
		named := slices.ContainsFunc(passed, func(p Passed) bool { return p.Line <= i+1 && i+1 <= p.EndLine })
		if !named && !ruleMark().MatchString(raw) && !strings.Contains(kept[i+1], raw) {
			t.Errorf("line %d is lost: %q", i+1, raw)
		}
	}
}

func TestEveryLineSurvivesOrIsNamed(t *testing.T) {
	for name, text := range fixtures(t) {
		t.Run(name, func(t *testing.T) { checkNothingIsLost(t, text) })
	}
}

// FuzzRead joins the fixtures' lines in any order.
func FuzzRead(f *testing.F) {
	f.Add([]byte("\x00\x01\x00\x09\x00\x20\x00\x31\x00\x45\x00\x60\x00\x88\x00\xa0"))
	var pool []string
	files, _ := filepath.Glob("testdata/*.md")
	for _, file := range files {
		content, _ := os.ReadFile(file)
		pool = append(pool, strings.Split(string(content), "\n")...)
	}
	f.Fuzz(func(t *testing.T, picks []byte) {
		var lines []string
		for pick := range slices.Chunk(picks[:len(picks)&^1], 2) {
			lines = append(lines, pool[(int(pick[0])<<8|int(pick[1]))%len(pool)])
		}
		if checkNothingIsLost(t, strings.Join(lines, "\n")); t.Failed() {
			t.Log(strings.Join(lines, "\n"))
		}
	})
}

func keysOf(text string) []string {
	var keys []string
	found, _ := Read(text)
	for _, lesson := range found {
		keys = append(keys, lesson.key())
	}
	return keys
}

func TestKeysOutliveChangesThatTeachNothing(t *testing.T) {
	retyped := strings.NewReplacer("\n- ", "\n* ", "**Status**: open", "**Status**: done", "before you\n  touch", "before you touch", "\n\n", "  \n\n\n")
	for name, text := range fixtures(t) {
		keys := keysOf(text)
		if got := keysOf(retyped.Replace(text)); !slices.Equal(got, keys) {
			t.Errorf("%s, retyped, has the keys %v, not %v", name, got, keys)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(keys)))) != len(keys) {
			t.Errorf("%s has two lessons with one key", name)
		}
	}
}

func TestAFileThatGrowsKeepsItsKeys(t *testing.T) {
	for name, text := range fixtures(t) {
		whole, lines := keysOf(text), strings.Split(text, "\n")
		found, _ := Read(text)
		for i, lesson := range found[1:] {
			if got := keysOf(strings.Join(lines[:lesson.Line()-1], "\n")); !slices.Equal(got, whole[:i+1]) {
				t.Errorf("%s before line %d has the keys %v, not %v", name, lesson.Line(), got, whole[:i+1])
			}
		}
	}
}

func TestALessonThatGrowsGivesOnlyWhatIsNew(t *testing.T) {
	after := func(before, now string) casefile.Case {
		old, _ := Read(before)
		found, _ := Read(now)
		return found[0].After(found[0].Case("notes.md", today), []casefile.Case{old[0].Case("notes.md", today)})
	}
	const lesson, more = "## Locks must be short\nKeep one for a single write.\n", "Never hold one across a call."
	if got := after(lesson, lesson+"\n"+more); got.Pattern != more || len(got.Do) != 0 || len(got.Dont) != 1 {
		t.Errorf("got %+v", got)
	}
	if got := after("## Locks must be short\nAnother lesson.", lesson); !strings.Contains(got.Pattern, lesson[:len(lesson)-1]) {
		t.Errorf("a different lesson with the same title passed for this one's start: %+v", got)
	}
}
