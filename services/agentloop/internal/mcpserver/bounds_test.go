package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

func TestPagesJoinIntoTheTextWhereverACharacterFalls(t *testing.T) {
	for shift := range 4 {
		text, joined := strings.Repeat("a", shift)+strings.Repeat("😀", resultRoom*3/5), ""
		read := func(offset int) string {
			page := &textPage{Offset: offset}
			for piece := range slices.Chunk([]byte(text), 1001) {
				_, _ = page.Write(piece)
			}
			got, err := page.Text()
			if got, _, _ = strings.Cut(got, "\n[bytes "); err != nil || got == "" || len(got) > resultRoom {
				t.Fatalf("at %d, got %d bytes and %v", offset, len(got), err)
			}
			return got
		}
		for len(joined) < len(text) {
			joined += read(len(joined))
		}
		if joined != text {
			t.Errorf("shifted by %d, the pages differ from the text", shift)
		}
		if text += strings.Repeat("z", shift); !strings.HasSuffix(text, read(-1)) {
			t.Errorf("shifted by %d, the last page is not the text's end", shift)
		}
	}
	page := &textPage{Offset: 5}
	_, _ = io.WriteString(page, "short")
	if _, err := page.Text(); err == nil {
		t.Error("an offset past the end gave a page")
	}
}

func TestAHugeLoopIsShownSmallWithItsFailureAndLatestEvent(t *testing.T) {
	long := strings.Repeat("<", 5000)
	view := &servicev1.Loop{Goal: long, Pipeline: long, Escalation: &eventsv1.Escalated{Detail: long}}
	var events []string
	for n := range 1000 {
		view.Stages = append(view.Stages, &servicev1.StageState{Id: fmt.Sprint("s", n), Status: servicev1.StageStatus_STAGE_STATUS_COMPLETED, Summary: long})
		events = append(events, fmt.Sprint("event ", n, long[:400]))
	}
	last := view.GetStages()[999]
	last.Status = servicev1.StageStatus_STAGE_STATUS_FAILED
	last.Evidence = []*eventsv1.Verdict{{Gate: "file", Findings: slices.Repeat([]*eventsv1.Finding{{Message: long}}, 10)}}
	loop := loopOf(view, events, func(string, string) string { return "" })
	text, _ := json.Marshal(loop)
	if len(text) > 32<<10 || loop.Stages[0].ID != "s999" || len(loop.Stages[0].Findings) == 0 || loop.StagesLeft+len(loop.Stages) != 1000 || loop.Events[len(loop.Events)-1] != events[999] {
		t.Errorf("got %d bytes: %.2000s", len(text), text)
	}
}
