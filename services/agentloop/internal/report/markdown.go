package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Markdown returns a pull request's description. GitHub takes 65,536 characters.
// The sections' room adds up to 56,000 bytes, so that headings fit in 60,000 and a workflow may add lines.
func (r *Report) Markdown() string {
	w, notes := r.words, r.noteParts()
	var page strings.Builder
	page.WriteString("**" + r.outcome() + "**\n\n" + r.block(r.state.Escalation.GetDetail(), 500))
	for _, s := range []section{
		{title: w.goal, room: 4000, parts: []string{r.block(r.state.Request.GetGoal(), 3000)}},
		{title: w.summary, room: 8000, parts: notes[:min(1, len(notes))]},
		{title: w.whyRefused, room: 8000, parts: r.refusedNow()},
		{title: w.gates, room: 8000, header: w.gateHeader + "\n|---|---|---|\n", parts: r.gateRows()},
		{title: w.repaired, room: 2000, parts: r.list(r.repaired())},
		{title: w.files, room: 5000, parts: r.fileItems()},
		{title: w.notes, folded: true, room: 8000, parts: notes[min(1, len(notes)):], left: r.notesLeft},
		{title: w.agentsSaid, folded: true, room: 3000, parts: r.perStage(func(stage loop.Stage) string { return stage.Work.GetSummary() })},
		{title: w.criteria, folded: true, room: 4000, parts: r.perStage(func(stage loop.Stage) string { return strings.Join(stage.Spec.GetPassCriteria(), "\n") })},
		{title: w.earlier, folded: true, room: 4000, parts: r.refusedEarlier()},
		{title: w.memory, folded: true, room: 2000, parts: r.caseItems()},
	} {
		page.WriteString(s.markdown(w))
	}
	return page.String() + r.footer() + "\n"
}

// section shows as many of its parts as fit its room, each whole, so that no block is left open.
type section struct {
	title, header string
	folded        bool
	room          int
	parts         []string
	// left counts the parts that were left out beforehand.
	left int
}

func (s section) markdown(w *wording) string {
	body, parts := s.header, slices.DeleteFunc(slices.Clone(s.parts), func(part string) bool { return part == "" })
	if len(parts) == 0 {
		return ""
	}
	for len(parts) > 0 && len(body)+len(parts[0]) <= s.room {
		body, parts = body+parts[0], parts[1:]
	}
	if body = strings.TrimSpace(body); len(parts)+s.left > 0 {
		body += "\n\n" + fmt.Sprintf(w.leftOut, len(parts)+s.left)
	}
	if s.folded {
		return "<details><summary>" + s.title + "</summary>\n\n" + body + "\n\n</details>\n\n"
	}
	return "### " + s.title + "\n\n" + body + "\n\n"
}

func (r *Report) titled(title, text string, maxBytes int) string {
	if text = r.block(text, maxBytes); text == "" {
		return ""
	}
	return title + "\n\n" + text
}

func (r *Report) noteParts() (parts []string) {
	for _, note := range r.notes {
		parts = append(parts, r.titled(r.span(note.path), note.text, 6000))
	}
	return parts
}

func (r *Report) perStage(text func(loop.Stage) string) (parts []string) {
	for _, stage := range r.state.Stages {
		parts = append(parts, r.titled(r.span(stage.Spec.GetId()), text(stage), 1000))
	}
	return parts
}

// refusedNow includes the work that a person let through.
func (r *Report) refusedNow() (parts []string) {
	for _, stage := range r.state.Stages {
		for _, verdict := range stage.Verdicts {
			if !verdict.GetPassed() {
				parts = append(parts, r.titled(r.span(stage.Spec.GetId())+" "+r.span(verdict.GetGate()), findings(verdict), 2000))
			}
		}
	}
	return parts
}

func (r *Report) refusedEarlier() (parts []string) {
	for _, failure := range slices.Backward(r.state.Failures) {
		if stage := r.state.Stage(failure.Stage); failure.Item != 0 || stage == nil || !slices.Equal(failure.Verdicts, stage.Verdicts) {
			title := fmt.Sprintf(r.words.inCycle, r.span(loop.Name(failure.Stage, failure.Item)), failure.Cycle)
			parts = append(parts, r.titled(title, strings.Join(situation.Findings(&failure), "\n"), 1000))
		}
	}
	return parts
}

func (r *Report) gateRows() (rows []string) {
	for _, stage := range r.state.Stages {
		var results []string
		for _, c := range checks(stage) {
			results = append(results, r.cell(c.gate)+" "+r.result(stage, c))
		}
		if overridden(stage) {
			results = append(results, fmt.Sprintf(r.words.overriddenBy, r.cell(stage.Approval.GetBy())))
		} else if stage.Approval != nil {
			results = append(results, fmt.Sprintf(r.words.approvedBy, r.cell(stage.Approval.GetBy())))
		}
		rows = append(rows, fmt.Sprintf("| %s | %d | %s |\n", r.cell(stage.Spec.GetId()), stage.Attempts, strings.Join(results, r.words.comma)))
	}
	return rows
}

func (r *Report) list(texts []string) (items []string) {
	for _, text := range texts {
		items = append(items, "- "+r.span(text)+"\n")
	}
	return items
}

func (r *Report) fileItems() (items []string) {
	for _, file := range r.files {
		how := r.words.changed
		if file.GetBefore() == nil {
			how = r.words.added
		} else if file.GetAfter() == nil {
			how = r.words.deleted
		}
		items = append(items, "- "+r.span(file.GetPath())+" "+how+"\n")
	}
	return items
}

func (r *Report) caseItems() (items []string) {
	for _, saved := range r.state.Cases() {
		items = append(items, "- "+fmt.Sprintf(r.words.wrote, r.span(saved.GetFile()))+"\n")
	}
	seen := map[string]bool{}
	for _, stage := range r.state.Stages {
		for _, given := range stage.Cases {
			if !seen[given.GetFile()] {
				seen[given.GetFile()] = true
				items = append(items, "- "+fmt.Sprintf(r.words.read, r.span(given.GetFile()))+"\n")
			}
		}
	}
	return items
}

func (r *Report) footer() string {
	state, usage := r.state, r.state.Usage
	text := fmt.Sprintf(r.words.footer, r.span(r.id), r.span(state.Pipeline().GetName()), state.Cycle, state.Updated.Sub(state.Created).Round(time.Second))
	if tokens := usage.GetInputTokens() + usage.GetOutputTokens(); tokens > 0 {
		text += fmt.Sprintf(r.words.usage, humanize.Comma(tokens))
	}
	if usage.GetCostUsd() > 0 && usage.GetUnpricedTokens() == 0 {
		text += fmt.Sprintf(r.words.cost, humanize.FtoaWithDigits(max(usage.GetCostUsd(), 1e-4), 4))
	}
	return text
}
