package library_test

import (
	"fmt"
	"os"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func offer(loopID, title, do string) *servicev1.SaveRequest {
	return &servicev1.SaveRequest{LoopId: loopID, Domain: "engineering", Lesson: &eventsv1.Lesson{
		Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: title, Trigger: "The goal of " + loopID, Do: []string{do},
	}}
}

func rewording(loopID string) *servicev1.SaveRequest {
	return offer(loopID, "Invoices lose cents with floats", "For money, always use integer cents.")
}

func TestARewordingStrengthensOnlyItsOwnTypeAndDomain(t *testing.T) {
	p := newProject(t)
	first := p.save(offer("one", "Floats lost a cent on invoices", "keep money in integer cents"))
	text, second := p.read(first.GetFile()), p.save(rewording("two"))
	if second.GetFile() != first.GetFile() || !second.GetReinforced() || second.GetSha256() != "" || p.read(first.GetFile()) != text {
		t.Errorf("got %v", second)
	}
	if again := p.reopened().save(rewording("two")); !proto.Equal(again, second) {
		t.Errorf("a repeat gave %v", again)
	}
	positive, sales := rewording("three"), offer("one", "Floats lost a cent on invoices", "keep money in integer cents")
	positive.Lesson.Type, sales.Domain = eventsv1.CaseType_CASE_TYPE_POSITIVE, "sales"
	for _, request := range []*servicev1.SaveRequest{positive, sales} {
		if got := p.save(request); got.GetFile() == first.GetFile() {
			t.Errorf("%v was merged", request)
		}
	}
}

func TestAPersonsCaseHoldsARewordingForAsLongAsItSaysSo(t *testing.T) {
	const file, text = "negative-cases/mine.md", "# Floats lost a cent on invoices\n%s- Do: keep money in %s\n- Don't: round twice\n"
	p := newProject(t)
	for _, step := range []struct {
		field, unit string
		holds       bool
	}{
		{"", "integer cents", true},
		{"", "decimals", false},
		{"- **Retired:** 2026-03-01\n", "integer cents", true},
		{"- **Domain:** sales\n", "integer cents", false},
		{"", "integer cents", true},
	} {
		p.write(file, fmt.Sprintf(text, step.field, step.unit))
		got := p.save(rewording("one"))
		if (got.GetFile() == file) != step.holds {
			t.Fatalf("%+v gave %v", step, got)
		}
		if !step.holds {
			p.must(os.Remove(p.path(got.GetFile())))
		}
	}
}

func TestLessonsWithOnlyATitleAreToldApartByTheirPatterns(t *testing.T) {
	p := newProject(t)
	for _, pattern := range []string{"The lock file was stale.", "The disk was full.", "the disk was full"} {
		request := offer("one", "The build broke", "")
		request.Lesson.Do, request.Lesson.Pattern = nil, pattern
		p.save(request)
	}
	if cases := p.view().Cases(); len(cases) != 2 {
		t.Errorf("got %d cases", len(cases))
	}
}

func TestTheEnginesFailuresAreNotMergedForTheirBoilerplate(t *testing.T) {
	p := newProject(t)
	const title = "Refused work on write: `make check` exited with status 1"
	if a, b := p.save(lesson("one", "a", title)), p.save(lesson("two", "b", title)); a.GetFile() == b.GetFile() {
		t.Errorf("both went to %s", a.GetFile())
	}
}
