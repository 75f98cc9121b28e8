package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const teamLessons = `# Lessons

## Contents
- [Deploys](#deploys)

## Deploys
- Never deploy on the day that invoices go out.
- When the queue is long, add workers first.

### Retries need a key
**Mistake:** Charged a card twice.
Guard: ` + "`charge`" + `
Pinned: true
`

const typedCase = "ケース：端数が消えた\n• タイプ：ネガティブ\n• Guard：`float64\\(price`\n\n教訓とヒューリスティック\n• Do：整数で数える\n"

type importedLesson struct {
	Source, Action, File, Type, Title, Cause string
	Line                                     int
}

type shownCase struct {
	File, Type, Title, Domain, Source, Text string
	Do, Guards                              []string
	Pinned, Retired                         bool
}

type caseFault struct {
	File, Level, Cause, Remedy string
	Line                       int
}

// imports returns the lessons that an import created.
func (p *project) imports(args ...string) []importedLesson {
	p.Helper()
	all := decode[[]importedLesson](p, p.run(0, append([]string{"memory", "import", "--json"}, args...)...).out())
	return slices.DeleteFunc(all, func(lesson importedLesson) bool { return lesson.Action != "created" })
}

func (p *project) shown(name string) shownCase {
	p.Helper()
	return decode[shownCase](p, p.run(0, "memory", "show", name, "--json").out())
}

func inFolderAndOnServer(t *testing.T, files map[string]string, test func(p *project)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(newProject(t, files)) })
	t.Run("served", func(t *testing.T) {
		p := newProject(t, files)
		serveAll(p, "--no-auth", "--workers", "0")
		test(p)
		equal(t, len(p.cases("negative")), 0)
	})
}

func TestLessonFilesAreImportedOnce(t *testing.T) {
	files := map[string]string{"notes/lessons.md": teamLessons, "notes/typed.md": typedCase, "notes/README.md": "# About\n- Our notes.\n"}
	inFolderAndOnServer(t, files, func(p *project) {
		dry := p.run(0, "memory", "import", "notes", "notes/typed.md", "--dry-run")
		contains(p, dry.err(), "would add 4 cases", "notes/lessons.md:3-4: a table of contents", "README.md")
		equal(p, strings.TrimSpace(p.run(0, "memory", "list", "--json").out()), "[]")

		made := p.imports("notes", "--domain", "Engineering")
		equal(p, fmt.Sprint(len(made), made[0].Type, made[1].Type, made[1].Line), "4negativepositive8")
		retries, typed := p.shown(made[2].File), p.shown(made[3].File)
		contains(p, retries.Source+retries.Text, "imported from notes/lessons.md:10, Deploys", "Guard: `charge`", "Pinned: true")
		equal(p, fmt.Sprint(retries.Guards, retries.Pinned, " ", retries.Domain), "[] false engineering")
		equal(p, fmt.Sprint(typed.Guards, typed.Do), `[float64\(price] [整数で数える]`)
		contains(p, typed.Text, strings.Split(typedCase, "\n")...)
		equal(p, strings.TrimSpace(p.run(0, "memory", "lint", "--json").out()), "[]")

		elsewhere := filepath.Join(p.box, "copy.md")
		p.write(elsewhere, "\ufeff"+strings.ReplaceAll(teamLessons+"\n### Retries need a key\nReceipts too.\n", "\n", "\r\n"))
		grown := p.imports(elsewhere, "notes", "--type", "positive")
		equal(p, len(grown), 1)
		contains(p, p.shown(grown[0].File).Source, "imported from copy.md:15")

		p.write("notes/lessons.md", teamLessons+"\nThe bank keeps keys for a day.\n")
		more := p.shown(p.imports("notes")[0].File).Text
		contains(p, more, "keys for a day")
		lacks(p, more, "twice")
	})
}

func TestAnImportLeavesAPersonsEditsAlone(t *testing.T) {
	p := newProject(t, map[string]string{"lessons.md": teamLessons, "typed.md": typedCase})
	made := p.imports("lessons.md", "typed.md")
	edits := []func(string) string{
		func(text string) string { return strings.ReplaceAll(text, "invoices", "wages") },
		func(text string) string { return strings.Replace(text, "\n", "\n- **Retired:** no longer so\n", 1) },
		func(text string) string { return strings.Replace(text, "(lesson ", "(", 1) },
		func(text string) string { return text + "• Do：最後に丸める\n" },
	}
	for i, edit := range edits {
		path := filepath.Join(".loop-memory", made[i].File)
		p.write(fmt.Sprintf(".loop-memory/positive-cases/mine-%d.md", i), edit(p.read(path)))
		equal(t, os.Remove(filepath.Join(p.dir, path)), nil)
	}
	before := p.sh("cat .loop-memory/*/*")
	equal(t, len(p.imports("lessons.md", "typed.md", ".loop-memory")), 0)
	equal(t, p.sh("cat .loop-memory/*/*"), before)
	equal(t, p.shown("mine-1").Retired, true)
}

func TestWhatCannotBeImportedIsNamedAndTheRestGoesThrough(t *testing.T) {
	p := newProject(t, map[string]string{
		"agentloop.yaml": "limits: {case: 2KiB}\n",
		"long.md":        "- Keep it short.\n- " + strings.Repeat("And so on. ", 300),
		"binary.md":      "\x00\x01\x02",
		"guard.md":       "# Case: T\nGuard: (\n",
	})
	contains(t, p.run(2, "memory", "import", "long.md", "missing.md").err(), "missing.md", "no such file")
	equal(t, len(p.cases("positive")), 0)
	contains(t, p.run(2, "memory", "import", ".").err(), "long.md:2: its case would be over the limit of 2.0 KiB", "binary.md: it is not text", "guard.md:2: the guard", "Added 1 case")
}

func TestACaseIsAddedAndShown(t *testing.T) {
	inFolderAndOnServer(t, map[string]string{"agentloop.yaml": "language: ja\n", "typed.md": typedCase}, func(p *project) {
		add := []string{"memory", "add", "--type", "positive", "--title", "Count cents", "--do", "use integers, always", "--guard", "a|b", "--pinned"}
		equal(p, p.run(0, add...).out(), "positive-cases/CASE-001-count-cents.md\n")
		contains(p, p.run(0, append(add, "--json")...).out(), `"known"`, "CASE-001")
		contains(p, p.run(2, append(add, "--guard", "(")...).err(), "--guard", "RE2")
		contains(p, p.run(2, "memory", "add", "--title", "T").err(), "--type")
		added := p.shown("case-001")
		equal(p, fmt.Sprint(added.Do, added.Guards, added.Pinned), "[use integers, always] [a|b] true")
		contains(p, added.Text, "# ケース: Count cents", "added by")

		contains(p, p.sh("agentloop memory add - < typed.md"), "negative-cases/CASE-001-端数が消えた.md")
		contains(p, p.run(0, "memory", "add", "typed.md").err(), "already")
		contains(p, p.run(2, "memory", "show", "CASE-001").err(), "negative-cases/CASE-001", "positive-cases/CASE-001")
		contains(p, p.run(0, "memory", "show", "negative-cases/CASE-001").out(), "• Do：整数で数える")
		equal(p, p.run(0, "memory", "lint").out(), "")

		var adding []*process
		for i := range 6 {
			adding = append(adding, p.start("memory", "add", "--type", "positive", "--title", fmt.Sprint("Tip ", i/2), "--do", "x"))
		}
		for _, each := range adding {
			each.exits(0)
		}
		contains(p, p.shown("CASE-004").Title, "Tip")
		p.run(2, "memory", "show", "CASE-005")
	})
}

func TestLintNamesFileLineCauseAndRemedy(t *testing.T) {
	const good = "# Case: Cents\n- Do: count\n"
	p := newProject(t, map[string]string{
		".loop-memory/negative-cases/a.md":     good,
		".loop-memory/negative-cases/b.md":     "\ufeff" + strings.ReplaceAll(good, "- ", "• "),
		".loop-memory/negative-cases/c.txt":    good,
		".loop-memory/negative-cases/old/d.md": good,
		".loop-memory/positive-cases/e.md":     good + "Type: negative\n",
		".loop-memory/stray.md":                good,
		".loop-memory/README.md":               "Our cases.",
		"draft.md":                             good + "Guard: `[`\n",
	})
	var found []string
	for _, fault := range decode[[]caseFault](t, p.run(0, "memory", "lint", "--json").out()) {
		found = append(found, fmt.Sprintf("%s:%d %s", fault.File, fault.Line, fault.Level))
	}
	equal(t, strings.Join(found, ", "),
		"negative-cases/b.md:1 warning, negative-cases/c.txt:1 warning, negative-cases/old/d.md:1 warning, positive-cases/e.md:3 warning, stray.md:1 warning")
	contains(t, p.run(2, "memory", "lint", "draft.md", "positive-cases/e.md").out(), "draft.md:3: error: the guard", ".loop-memory/positive-cases/e.md:3: warning")
	contains(t, p.run(2, "memory", "lint", "missing.md").err(), "missing.md")

	serveAll(p, "--no-auth", "--workers", "0")
	p.run(0, "memory", "push", "positive-cases/e.md")
	equal(t, strings.Count(p.run(0, "memory", "lint").out(), "warning"), 1)
}
