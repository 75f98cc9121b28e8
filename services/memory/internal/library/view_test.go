package library_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/memory/internal/folder"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

const maxCaseBytes = 32 << 10

// project is a folder with a memory in it.
type project struct {
	*library.Library
	t   *testing.T
	dir string
}

func newProject(t *testing.T) project {
	t.Helper()
	return project{t: t, dir: t.TempDir()}.reopened()
}

// reopened is the same folder as another process sees it.
func (p project) reopened() project {
	p.Library = library.New(folder.New(p.path(""), filepath.Join(p.dir, ".agentloop/memory.lock"), maxCaseBytes))
	return p
}

func (p project) path(file string) string { return filepath.Join(p.dir, ".loop-memory", file) }

func (p project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p project) write(file, text string) {
	p.t.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(file)), 0o755))
	p.must(os.WriteFile(p.path(file), []byte(text), 0o644))
}

func (p project) read(file string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.path(file))
	p.must(err)
	return string(content)
}

func (p project) view() *library.View {
	p.t.Helper()
	view, err := p.View(p.t.Context())
	p.must(err)
	return view
}

func titles(hits []library.Hit) string {
	var all []string
	for _, hit := range hits {
		all = append(all, hit.Title)
	}
	return strings.Join(all, ", ")
}

func TestViewFollowsTheFolder(t *testing.T) {
	p := newProject(t)
	found := func() string { return titles(p.view().Rank(library.Query{Text: "cart"}, 0)) }
	if got := found(); got != "" {
		t.Errorf("a missing folder has %q", got)
	}
	p.write("negative-cases/Mine.MD", "# cart one\n- Type: positive\n")
	p.write("negative-cases/notes.txt", "# cart notes")
	p.write("negative-cases/._Mine.MD", "\x00\x05")
	first := p.view()
	if cases := first.Cases(); len(cases) != 1 || cases[0].Type != eventsv1.CaseType_CASE_TYPE_NEGATIVE || len(first.Warnings()) > 0 {
		t.Errorf("got %+v and %q", cases, first.Warnings())
	}
	if p.view() != first {
		t.Error("an unchanged folder gave a new view")
	}
	p.write("negative-cases/Mine.MD", "# cart two\n- Type: positive\n")
	if got := found(); got != "cart two" {
		t.Errorf("after an edit of the same size, got %q", got)
	}
	p.must(os.Remove(p.path("negative-cases/Mine.MD")))
	if got := found(); got != "" || first.Cases()[0].Title != "cart one" {
		t.Errorf("after a removal, got %q; the first view has %+v", got, first.Cases())
	}
}

func TestUnusableFilesAreNamedAndSkipped(t *testing.T) {
	p := newProject(t)
	p.write("positive-cases/good.md", "# Good")
	p.write("positive-cases/1.md", "\x00\x01\x02")
	p.write("positive-cases/2.md", "no heading")
	p.write("positive-cases/3.md", "# Big\n"+strings.Repeat("x", maxCaseBytes))
	p.must(os.Symlink("gone", p.path("positive-cases/4.md")))
	p.must(syscall.Mkfifo(p.path("positive-cases/5.md"), 0o644))
	p.must(os.Symlink("6.md", p.path("positive-cases/6.md")))
	view := p.view()
	causes := []string{"not text", "no title", "limits.case", "link to nothing", "not a regular file", "cannot be read"}
	if len(view.Cases()) != 1 || len(view.Warnings()) != len(causes) || p.view() != view || p.read("positive-cases/2.md") != "no heading" {
		t.Fatalf("got %+v and %q", view.Cases(), view.Warnings())
	}
	for i, warning := range view.Warnings() {
		if !strings.Contains(warning, fmt.Sprintf("positive-cases/%d.md", i+1)) || !strings.Contains(warning, causes[i]) {
			t.Errorf("want %q in: %s", causes[i], warning)
		}
	}
}

func TestAnUnreadableFolderIsNotEmptyMemory(t *testing.T) {
	isFile, isBrokenLink := newProject(t), newProject(t)
	isFile.write("negative-cases", "a file")
	isBrokenLink.must(os.Symlink("unmounted", isBrokenLink.path("")))
	for _, p := range []project{isFile, isBrokenLink} {
		if _, err := p.View(t.Context()); err == nil || !strings.Contains(err.Error(), "negative-cases") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRankBreaksTiesBySeenAndThenByFile(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"a", "b", "c"} {
		p.write("negative-cases/"+name+".md", "# Case: cart "+name+"\n- **Source:** loop walrus\n## Pattern/Technique\n")
	}
	if got := titles(p.view().Rank(library.Query{Text: "cart", Uses: map[string]*eventsv1.CaseUse{"negative-cases/c.md": {Seen: 4}}}, 2)); got != "cart c, cart a" {
		t.Errorf("got %q", got)
	}
	for _, boilerplate := range []string{"walrus", "technique"} {
		if got := titles(p.view().Rank(library.Query{Text: boilerplate}, 0)); got != "" {
			t.Errorf("%s found %q", boilerplate, got)
		}
	}
}

func TestSelectGivesIncludedCasesThenEachTypeInTurn(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"a", "b", "c"} {
		p.write("positive-cases/"+name+".md", "# cart discount "+name)
		p.write("negative-cases/"+name+".md", "# cart "+name)
	}
	p.write("negative-cases/other.md", "# unrelated")
	include := []string{"negative-cases/other.md", "negative-cases/gone.md", "negative-cases/a.md", "negative-cases/other.md"}
	got := titles(p.view().Select(library.Query{Text: "cart discount", Include: include}, 2, 1<<10))
	if got != "unrelated, cart a, cart b, cart discount a, cart c, cart discount b" {
		t.Errorf("got %q", got)
	}
}

func TestSelectKeepsToTheBudgetAndKeepsTheLessons(t *testing.T) {
	p := newProject(t)
	long := "# cart\n## Artifact\n```\n" + strings.Repeat("長い行\n", 2000) + "```\n## Lessons\n- Don't: guess\n"
	p.write("negative-cases/long.md", long)
	p.write("positive-cases/long.md", long)
	p.write("positive-cases/short.md", "# cart\n- Don't: guess\n")
	for budget, want := range map[int64]int{0: 0, 900: 2, 4000: 3, 1 << 20: 3} {
		hits := p.view().Select(library.Query{Text: "cart"}, 3, budget)
		total := 0
		for _, hit := range hits {
			total += len(hit.Text)
			if !strings.Contains(hit.Text, "- Don't: guess") || hit.Entry.Text != p.read(hit.File) {
				t.Errorf("within %d, %s became:\n%s", budget, hit.File, hit.Text)
			}
		}
		whole := !slices.ContainsFunc(hits, func(hit library.Hit) bool { return hit.Text != hit.Entry.Text })
		if len(hits) != want || int64(total) > budget || budget == 1<<20 && !whole {
			t.Errorf("within %d: %d cases of %d bytes", budget, len(hits), total)
		}
	}
}

func TestAFaintMatchIsRankedButNotSelected(t *testing.T) {
	p := newProject(t)
	p.write("negative-cases/a.md", "# Tokens leaked\nIt began on the invoice page.")
	query := library.Query{Text: "invoice rounding loses cents"}
	if ranked := p.view().Rank(query, 0); len(ranked) != 1 || len(p.view().Select(query, 3, 1<<10)) > 0 {
		t.Errorf("ranked %+v", ranked)
	}
}
