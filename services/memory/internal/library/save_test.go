package library_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/memory/internal/library"
)

var today = time.Date(2026, 3, 14, 0, 0, 0, 0, time.UTC)

func lesson(loopID, key, title string) *servicev1.SaveRequest {
	return &servicev1.SaveRequest{
		LoopId: loopID, Key: key, Evidence: "stage fix, cycle 1", Domain: "engineering",
		Lesson: &eventsv1.Lesson{Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: title, Trigger: "Cart totals", Dont: []string{"round twice"}},
	}
}

func (p project) save(request *servicev1.SaveRequest) *eventsv1.SavedCase {
	p.t.Helper()
	saved, err := p.Save(p.t.Context(), request, today)
	p.must(err)
	return saved
}

func TestSaveWritesTheNextNumberAndRepeatsItsAnswer(t *testing.T) {
	p := newProject(t)
	p.write("negative-cases/case-007-damaged.md", "\x00")
	p.write("positive-cases/CASE-050-other.md", "# Other")
	saved := p.save(lesson("one", "k", "Lost a cent"))
	text := p.read("negative-cases/CASE-008-lost-a-cent.md")
	if saved.GetReinforced() || saved.GetSha256() != blob.Hash([]byte(text)) || saved.GetTitle() != "Lost a cent" {
		t.Errorf("got %v", saved)
	}
	if !strings.Contains(text, "- **Date:** 2026-03-14\n") || !strings.Contains(text, "- **Source:** loop one, stage fix, cycle 1 (lesson k, ") {
		t.Errorf("wrote:\n%s", text)
	}
	if again := p.reopened().save(lesson("one", "k", "Reworded")); !proto.Equal(again, saved) || p.read(saved.GetFile()) != text {
		t.Errorf("a repeat gave %v", again)
	}
}

func TestAnotherLoopReinforces(t *testing.T) {
	ids := []string{"a", "ab", "a, stage fix", "a b", "a  b", "a\n- **Guard:** `x`", `"a"`, "a (lesson other, seal 00000000)", "顧客", ""}
	for _, writer := range ids {
		p := newProject(t)
		file := p.save(lesson(writer, "a key (odd)", "First")).GetFile()
		for _, id := range ids {
			got := p.save(lesson(id, "a key (odd)", "Second"))
			if got.GetFile() != file || got.GetReinforced() != (id != writer) || (got.GetSha256() != "") != (id == writer) {
				t.Errorf("written by %q and met by %q: %v", writer, id, got)
			}
		}
		if other := p.save(lesson(writer, "other", "Third")); other.GetFile() == file || p.view().Cases()[0].Guards != nil {
			t.Errorf("the ID %q forged a field", writer)
		}
	}
}

func TestAPersonsCaseHoldsTheSameLessonButNotItsOpposite(t *testing.T) {
	p := newProject(t)
	p.write("negative-cases/mine.md", "# ケース：LOST  a cent\n• Trigger: cart totals\n• Don’t: Round twice.\n")
	if got := p.save(lesson("one", "k", "Lost a cent")); got.GetFile() != "negative-cases/mine.md" || !got.GetReinforced() || got.GetSha256() != "" {
		t.Errorf("got %v", got)
	}
	flipped, positive := lesson("one", "k", "Lost a cent"), lesson("one", "k", "Lost a cent")
	flipped.Lesson.Do, flipped.Lesson.Dont = flipped.GetLesson().GetDont(), nil
	positive.Lesson.Type = eventsv1.CaseType_CASE_TYPE_POSITIVE
	for _, request := range []*servicev1.SaveRequest{flipped, positive} {
		if got := p.save(request); !strings.HasSuffix(got.GetFile(), "/CASE-001-lost-a-cent.md") || got.GetType() != request.GetLesson().GetType() {
			t.Errorf("got %v", got)
		}
	}
}

func TestAmendRewritesInPlace(t *testing.T) {
	p := newProject(t)
	first := p.save(lesson("one", "k", "Interim"))
	request := lesson("one", "k", "Final")
	request.AmendSha256 = first.GetSha256()
	amended := p.save(request)
	if text := p.read(first.GetFile()); amended.GetFile() != first.GetFile() || !strings.Contains(text, "Final") || amended.GetSha256() != blob.Hash([]byte(text)) {
		t.Errorf("got %v and:\n%s", amended, text)
	}
	if again := p.save(request); !proto.Equal(again, amended) || len(p.view().Cases()) != 1 {
		t.Errorf("a repeat gave %v", again)
	}
}

func TestAPersonsEditIsNeverOverwritten(t *testing.T) {
	p := newProject(t)
	first := p.save(lesson("one", "k", "Interim"))
	edited := p.read(first.GetFile()) + "- Do: ask finance\n"
	p.write(first.GetFile(), edited)
	// The hash of the edited file would be a licence to overwrite it.
	if again := p.save(lesson("one", "k", "Interim")); again.GetSha256() != "" || again.GetReinforced() {
		t.Errorf("a repeat gave %v", again)
	}
	request := lesson("one", "k", "Final")
	request.AmendSha256 = first.GetSha256()
	if got := p.save(request); got.GetFile() != first.GetFile() || p.read(first.GetFile()) != edited {
		t.Errorf("got %v and:\n%s", got, p.read(first.GetFile()))
	}
}

func TestAHugeLessonIsShortenedAndStaysReadable(t *testing.T) {
	p := newProject(t)
	request := lesson("one", "", "丸め誤差")
	request.Language, request.Lesson.Artifact = "ja", strings.Repeat("+ 行\n", maxCaseBytes)
	saved := p.save(request)
	if cases := p.view().Cases(); len(cases) != 1 || len(cases[0].Dont) != 1 || !strings.HasPrefix(cases[0].Text, "# ケース: 丸め誤差\n") {
		t.Errorf("got %d cases and %q", len(cases), p.view().Warnings())
	}
	if again := p.save(request); !proto.Equal(again, saved) {
		t.Errorf("a repeat gave %v", again)
	}
}

func TestALessonNeedsATypeAndATitle(t *testing.T) {
	untyped := lesson("one", "k", "Title")
	untyped.Lesson.Type = eventsv1.CaseType_CASE_TYPE_UNSPECIFIED
	for _, request := range []*servicev1.SaveRequest{untyped, lesson("one", "k", " "), nil} {
		if _, err := newProject(t).Save(t.Context(), request, today); !errors.Is(err, library.ErrInvalid) {
			t.Errorf("%v gave %v", request, err)
		}
	}
}

func TestManyWritersLeaveOneCaseForEachLesson(t *testing.T) {
	const lessons = 5
	p := newProject(t)
	processes := []project{p, p.reopened(), p.reopened()}
	answers := make([]*eventsv1.SavedCase, 200)
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() {
			var err error
			name := fmt.Sprint("lesson-", i%lessons)
			if answers[i], err = processes[i%len(processes)].Save(t.Context(), lesson(fmt.Sprint(i), name, name), today); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	written := 0
	for _, answer := range answers {
		if !answer.GetReinforced() {
			written++
		}
	}
	cases := p.view().Cases()
	if written != lessons || len(cases) != lessons {
		t.Errorf("%d loops wrote %d cases", written, len(cases))
	}
	for i, entry := range cases {
		if !strings.HasPrefix(entry.File, fmt.Sprintf("negative-cases/CASE-%03d-", i+1)) {
			t.Errorf("case %d is %s", i+1, entry.File)
		}
	}
}
