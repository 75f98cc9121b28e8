package distil

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Long pipelines are summed up by their last stages.
const stagesKept = 8

// success writes up a loop whose every stage passed its gates.
func (d distiller) success(ctx context.Context) (Lesson, error) {
	name := d.state.Pipeline().GetName()
	harvest, err := d.harvest(ctx, func(string) bool { return true })
	if err != nil {
		return Lesson{}, err
	}
	files := d.essence(d.state.Change())
	lesson := &eventsv1.Lesson{
		Type:    eventsv1.CaseType_CASE_TYPE_POSITIVE,
		Title:   d.title(),
		Trigger: d.trigger(),
		Pattern: strings.Join(slices.Concat(harvest, []string{d.words.proof + "\n" + d.list(d.proof())}), "\n\n"),
		Do:      []string{fmt.Sprintf(d.words.reusePipeline, name)},
		Dont:    d.deadEnds(),
	}
	if lesson.Artifact, lesson.ArtifactLanguage, err = d.artifact(ctx, files); err != nil {
		return Lesson{}, err
	}
	// The same edit is the same technique, and so is the same harvest. Work with
	// neither differs on every run, and only its goal makes it a lesson.
	signature := cmp.Or(folded(withoutIDs(strings.Join(harvest, "\n"))), loosely(d.mask(d.state.Request.GetGoal())))
	switch {
	case lesson.GetArtifactLanguage() == "diff":
		signature = changedLines(lesson.GetArtifact())
		lesson.Do[0] = d.line(fmt.Sprintf(d.words.reuseChange, names(files)), ruleRunes)
		if from, to, small := soleEdit(lesson.GetArtifact()); small {
			lesson.Do = append(lesson.Do, d.line(fmt.Sprintf(d.words.makeEdit, from, to, names(files)), ruleRunes))
		}
	case len(files) > 0:
		lesson.Do[0] = d.line(fmt.Sprintf(d.words.reuseOutput, d.lastMade(files).GetPath()), ruleRunes)
	}
	return Lesson{
		Lesson: lesson, Key: key(d.state.Pipeline().GetDomain(), name, signature),
		Evidence: fmt.Sprintf(d.words.successEvidence, name, d.state.Cycle),
	}, nil
}

func (d distiller) title() string {
	if len(d.topic) == 0 {
		return d.line(d.trigger(), titleRunes)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(d.mask(d.topic[0])), "\n")
	return d.line(strings.TrimLeft(first, "# "), titleRunes)
}

// proof says for each stage what its gates established.
func (d distiller) proof() []string {
	var lines []string
	for _, stage := range d.state.Stages[max(0, len(d.state.Stages)-stagesKept):] {
		var gates []string
		for _, verdict := range stage.Verdicts {
			gate := verdict.GetGate()
			if targets := verdict.GetDetails().GetFields()["targets"].GetListValue().GetValues(); len(targets) > 0 {
				gate += " (" + targets[0].GetStringValue() + ")"
			}
			gates = append(gates, gate)
		}
		line := fmt.Sprintf(d.words.stageProof, stage.Spec.GetId(), strings.Join(gates, ", "))
		if summary := stage.Work.GetSummary(); summary != "" {
			line += " " + d.words.agentSaid + summary
		}
		lines = append(lines, line)
	}
	return lines
}

// deadEnds turns the loop's refused attempts into Don'ts.
func (d distiller) deadEnds() []string {
	var rules []string
	for i := range d.state.Failures {
		failure := &d.state.Failures[i]
		findings := situation.Refusals(failure)[0].GetFindings()
		if len(findings) == 0 || failure.Work.GetBlocked() != "" || failure.SumsUp() {
			continue
		}
		reason, _, _ := strings.Cut(findings[0].GetMessage(), "; ")
		if rule := d.line(fmt.Sprintf(d.words.deadEnd, failure.Stage, reason), ruleRunes); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	if len(rules) == 0 {
		last := d.state.Stages[len(d.state.Stages)-1].Spec
		return []string{d.line(fmt.Sprintf(d.words.skipCheck, strings.Join(last.GetPassCriteria(), "; ")), ruleRunes)}
	}
	return rules[:min(len(rules), findingsKept)]
}

// changedLines keeps what a diff does and drops where, so that the same edit
// further down a file is recognised.
func changedLines(diff string) string {
	var changed strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] == '+' || line[0] == '-' {
			changed.WriteString(strings.Join(strings.Fields(line), "") + "\n")
		}
	}
	return changed.String()
}
