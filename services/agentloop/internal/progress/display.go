package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
)

const (
	frameTime = 100 * time.Millisecond
	meterTime = 5 * time.Second
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Display writes a loop's story line by line. On a terminal it also keeps a
// panel of the phases and stages below the last line.
type Display struct {
	out Output

	mu     sync.Mutex
	view   *servicev1.Loop
	drawn  int
	frame  int
	timer  *time.Timer
	warned map[string]bool
	// meter stands in for the panel, and metered is when it was last written.
	meter   string
	metered time.Time
	// tallies are by stage.
	tallies map[string]*tally
}

// NewDisplay returns a Display that has shown nothing.
func NewDisplay(out Output) *Display {
	return &Display{out: out, warned: map[string]bool{}, tallies: map[string]*tally{}}
}

// Say writes a line.
func (d *Display) Say(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.write(Clean(text) + "\n")
}

// Warn writes a warning, once.
func (d *Display) Warn(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.write(d.warning(text))
}

func (d *Display) warning(text string) string {
	if d.warned[text] {
		return ""
	}
	d.warned[text] = true
	return d.out.paint(yellow, "warning: "+text) + "\n"
}

// Show tells of new events, and of the loop after them if view is not nil.
func (d *Display) Show(events []*eventsv1.Event, view *servicev1.Loop) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var text strings.Builder
	for _, event := range events {
		if event.GetCycleStarted() != nil {
			text.WriteString(d.out.paint(bold, fmt.Sprintf("cycle %d", event.GetCycle())) + "\n")
		}
		for _, warning := range event.GetLearned().GetWarnings() {
			text.WriteString(d.warning(warning))
		}
		for _, said := range d.narrate(event) {
			if !said.minor || !d.out.Terminal {
				phase := fmt.Sprintf("%-8s", cmp.Or(etapas.Word(event.GetPhase()), "loop"))
				fmt.Fprintf(&text, "  %s  %s\n", d.out.paint(faint, phase), d.out.paint(said.style, Line(said.text, lineWidth)))
			}
		}
	}
	if d.out.Terminal && view != nil {
		d.view = view
		if d.timer == nil {
			d.timer = time.AfterFunc(frameTime, d.tick)
		}
	}
	d.write(text.String())
}

// Meter tells how far some long work has come: in place on a terminal, and elsewhere now and then.
func (d *Display) Meter(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch since := time.Since(d.metered); {
	case d.out.Terminal && since >= frameTime:
		d.meter, d.metered = text, time.Now()
		d.write("")
	case since >= meterTime:
		d.metered = time.Now()
		d.write(text + "\n")
	}
}

// Close removes the panel.
func (d *Display) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.view, d.meter = nil, ""
	d.write("")
}

func (d *Display) tick() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.view == nil {
		d.timer = nil
		return
	}
	d.frame++
	d.write("")
	d.timer.Reset(frameTime)
}

// write replaces the panel with text and a fresh panel, in one write so that nothing flickers.
func (d *Display) write(text string) {
	if d.drawn > 0 {
		text = "\r" + ansi.CursorUp(d.drawn) + ansi.EraseScreenBelow + text
	}
	panel := d.panel()
	d.drawn = strings.Count(panel, "\n")
	if text+panel != "" {
		fmt.Fprint(d.out, text+panel)
	}
}

func (d *Display) panel() string {
	if d.view == nil && d.meter == "" {
		return ""
	}
	width, height, err := term.GetSize(d.out.fd)
	if err != nil || width == 0 {
		width, height = 80, 24
	}
	if d.view == nil {
		return ansi.Truncate(d.meter, width-1, "…") + "\n"
	}
	var phases []string
	for phase := eventsv1.Phase_PHASE_LEARN; phase <= eventsv1.Phase_PHASE_COMPRESS; phase++ {
		if phase == d.view.GetPhase() {
			phases = append(phases, d.out.paint(cyan, "["+etapas.Word(phase)+"]"))
		} else {
			phases = append(phases, d.out.paint(faint, etapas.Word(phase)))
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\ncycle %d  %s\n", d.view.GetCycle(), strings.Join(phases, d.out.paint(faint, " › ")))
	// A panel taller than the screen could not be erased, so it starts near the current stage.
	stages, room := d.view.GetStages(), max(1, height-5)
	current := slices.IndexFunc(stages, func(stage *servicev1.StageState) bool { return stage.GetId() == d.view.GetCurrentStage() })
	stages = stages[max(0, min(current-1, len(stages)-room)):]
	Table(&text, "  ", d.out.stageRows(stages[:min(room, len(stages))], string(spinner[d.frame%len(spinner)])))
	if waiting := d.view.GetWaiting(); waiting != nil {
		text.WriteString(d.out.paint(faint, fmt.Sprintf("  %s  waiting for %s", age(waiting), Line(waiting.GetFor(), lineWidth))) + "\n")
	}
	lines := strings.Split(text.String(), "\n")
	for i := range lines {
		lines[i] = ansi.Truncate(lines[i], width-1, "…")
	}
	return strings.Join(lines, "\n")
}

func age(waiting *servicev1.Waiting) time.Duration {
	return time.Since(waiting.GetSince().AsTime()).Truncate(time.Second)
}
