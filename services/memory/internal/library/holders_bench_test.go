package library

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

// Each look-up is of a new lesson, in a view that has one case more or fewer than the last.
func BenchmarkFindingAHolderAmong100000Cases(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 4, 20000) //nolint:gosec // Seeded on purpose.
	words := func(count int) (text string) {
		for range count {
			n := zipf.Uint64()
			text += fmt.Sprintf(" %c%co%c%ck", 'b'+n%20, 'a'+n/20%20, 'a'+n/400%20, 'a'+n/8000)
		}
		return text
	}
	records := make([]*record, 100000)
	for i := range records {
		records[i] = parse(fmt.Sprintf("negative-cases/%06d.md", i), fmt.Appendf(nil, "#%s\n- Do:%s\n- Don't:%s\n", words(7), words(8), words(8)))
	}
	var h holders
	views, turn := []*View{newView(records, nil), newView(records[1:], nil)}, 0
	find := func() {
		d, err := newDraft(&servicev1.SaveRequest{Lesson: &eventsv1.Lesson{
			Type: eventsv1.CaseType_CASE_TYPE_NEGATIVE, Title: words(7), Do: []string{words(8)}, Dont: []string{words(8)},
		}}, time.Time{}, 1<<20)
		if err != nil {
			b.Fatal(err)
		}
		if holder, _ := h.of(d, views[turn%2]); holder != nil {
			b.Fatalf("a random lesson is held by %s", holder.entry.File)
		}
		turn++
	}
	started := time.Now()
	find()
	first := time.Since(started)
	for b.Loop() {
		find()
	}
	b.ReportMetric(first.Seconds(), "s/first")
}
