package progress

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Items writes a fan-out's items, each with why it failed or what its agent said.
func (o Output) Items(stage *servicev1.StageState, items []*servicev1.Item) {
	fmt.Fprintf(o, "\n%s: %s\n", o.paint(bold, stage.GetId()), counted(stage.GetItems()))
	var rows [][]string
	for _, item := range items {
		s, said := plain, item.GetSummary()
		for _, verdict := range item.GetEvidence() {
			if findings := verdict.GetFindings(); !verdict.GetPassed() && s == plain && len(findings) > 0 {
				s, said = red, verdict.GetGate()+": "+situation.Finding(findings[0])
			}
		}
		rows = append(rows, []string{
			strconv.Itoa(int(item.GetIndex())), o.paint(s, etapas.Word(item.GetStatus())), Line(secret.Own().Text(item.GetItem()), 60), Line(said, lineWidth),
		})
	}
	Table(o, "  ", rows)
}

func counted(items *servicev1.ItemCounts) string {
	text := fmt.Sprintf("%s of %s items done", humanize.Comma(int64(items.GetCompleted())), humanize.Comma(int64(items.GetTotal())))
	if items.GetFailed() > 0 {
		text += fmt.Sprintf(", %s failed", humanize.Comma(int64(items.GetFailed())))
	}
	return text
}

// troublesShown is how many items of a stage are heard from in one cycle.
const troublesShown = 5

// tally keeps a fan-out's story short: its first troubles, and each tenth of its items.
type tally struct {
	total, settled, troubles int
}

func (t *tally) narrate(event *eventsv1.Event) []line {
	var lines []line
	if event.GetStageFailed() != nil || event.GetStepDeferred() != nil || event.GetTaskPaused().GetUntil() != nil {
		if t.troubles++; t.troubles <= troublesShown {
			lines = narrate(event)
		}
	}
	if event.GetStagePassed() != nil || event.GetStageFailed() != nil {
		if t.settled++; t.total >= 100 && t.settled < t.total && t.settled%(t.total/10) == 0 {
			lines = append(lines, line{text: fmt.Sprintf("%s: %d of %d items have been judged", event.GetStage(), t.settled, t.total), minor: true})
		}
	}
	return lines
}

// narrate is the package's, but brief about items.
func (d *Display) narrate(event *eventsv1.Event) []line {
	if event.GetCycleStarted() != nil {
		clear(d.tallies)
	}
	if d.tallies[event.GetStage()] == nil || event.GetFannedOut() != nil {
		d.tallies[event.GetStage()] = &tally{total: len(event.GetFannedOut().GetItems())}
	}
	if event.GetItem() > 0 {
		return d.tallies[event.GetStage()].narrate(event)
	}
	return narrate(event)
}
