package distil

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	findingsKept = 6
	outputLines  = 20
)

// failure writes a refused attempt up. If the stage was mended, it adds how.
func (d distiller) failure(ctx context.Context, failure *loop.Failure, mended bool) (Lesson, error) {
	stage, refusal := d.unitOf(failure), situation.Refusals(failure)[0]
	findings := situation.Findings(failure)
	findings = findings[:min(len(findings), findingsKept)]
	output, err := situation.Output(ctx, d.blobs, failure)
	if err != nil {
		return Lesson{}, err
	}
	output = d.mask(output)
	reason, remedy := refusal.GetGate(), ""
	if len(refusal.GetFindings()) > 0 {
		reason, remedy, _ = strings.Cut(refusal.GetFindings()[0].GetMessage(), "; ")
	}
	// An exit status teaches nothing, and the rules are the last of a case to be cut.
	if said := complaints(output); refusal.GetGate() == "command" && said != "" {
		reason = said
	}

	pattern := []string{fmt.Sprintf(d.words.refused, stage.Spec.GetRole(), failure.Stage, d.state.Pipeline().GetName()) + "\n" + d.list(findings)}
	if summary := failure.Work.GetSummary(); summary != "" {
		pattern = append(pattern, d.words.agentSaid+d.line(summary, triggerRunes))
	}
	if output != "" {
		pattern = append(pattern, d.words.output+"\n\n"+indent(d.block(lastLines(output, outputLines))))
	}
	files := d.essence(failure.Work.GetFiles())
	subject := failure.Stage
	if len(files) > 0 && !strings.Contains(reason, files[0].GetPath()) {
		subject = files[0].GetPath()
	}
	lesson := &eventsv1.Lesson{
		Type:    eventsv1.CaseType_CASE_TYPE_NEGATIVE,
		Title:   d.line(fmt.Sprintf(d.words.failureTitle, subject, firstClause(d.mask(reason))), titleRunes),
		Trigger: d.trigger(),
		Do:      []string{d.line(fmt.Sprintf(d.words.checkFirst, cmp.Or(criterion(stage, refusal), remedy, reason)), ruleRunes)},
		Dont:    []string{d.line(fmt.Sprintf(d.words.repeatOutcome, reason), ruleRunes)},
	}
	if lesson.Artifact, lesson.ArtifactLanguage, err = d.artifact(ctx, files); err != nil {
		return Lesson{}, err
	}
	if from, to, small := soleEdit(lesson.GetArtifact()); small && lesson.GetArtifactLanguage() == "diff" {
		lesson.Dont[0] = d.line(fmt.Sprintf(d.words.repeatEdit, from, to, names(files), reason), ruleRunes)
	} else if len(files) > 0 {
		lesson.Dont[0] = d.line(fmt.Sprintf(d.words.repeatChange, names(files), reason), ruleRunes)
	}
	var both attempts
	if mended {
		if both, err = d.attempts(ctx, failure, stage); err != nil {
			return Lesson{}, err
		}
		mender := stage
		// With no work of its own to refuse, it was mended by the stage that it sent the loop back to.
		if earlier := d.state.Stage(stage.Spec.GetOnFail()); earlier != nil && len(files) == 0 {
			mender = earlier
		}
		mend, err := d.mend(ctx, mender, lesson)
		if err != nil {
			return Lesson{}, err
		}
		pattern = append(pattern, mend...)
	}
	if lesson.GetArtifact() != "" {
		pattern = append(pattern, d.words.refusedBelow)
	}
	lesson.Pattern = strings.Join(pattern, "\n\n")

	return Lesson{
		Lesson: lesson, Key: key(d.state.Pipeline().GetDomain(), failure.Stage, d.signature(failure, output)), Failure: failure.Seq,
		Evidence:  fmt.Sprintf(d.words.failureEvidence, failure.Cycle, failure.Stage, refusal.GetGate()),
		contrasts: mended && refusal.GetGate() != loop.AgentVerdict, attempts: both, Guard: d.propose(both, failure),
	}, nil
}

// complaints returns the first lines of a command's output that read as errors, or else its last.
func complaints(output string) string {
	const kept = 2
	lines := slices.DeleteFunc(strings.Split(ansi.Strip(output), "\n"), func(line string) bool { return !strings.ContainsFunc(line, unicode.IsLetter) })
	if telling := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !complaint.MatchString(line) }); len(telling) > 0 {
		lines = telling[:min(len(telling), kept)]
	}
	return strings.TrimRight(strings.Join(lines[max(0, len(lines)-kept):], " / "), ". ")
}

// mend contrasts a refused attempt with the one that passed.
func (d distiller) mend(ctx context.Context, stage *loop.Stage, lesson *eventsv1.Lesson) ([]string, error) {
	// A stage's only file is shown whole, so of the harvest only what led to it adds anything.
	shownWhole := d.state.Request.GetSnapshot() == nil && len(stage.Work.GetFiles()) == 1
	paragraphs, err := d.harvest(ctx, func(other string) bool { return !shownWhole || d.state.Needs(stage.Spec.GetId(), other) })
	if err != nil {
		return nil, err
	}
	files := d.essence(stage.Work.GetFiles())
	artifact, language, err := d.artifact(ctx, files)
	if artifact != "" && artifact != lesson.GetArtifact() {
		paragraphs = append(paragraphs, d.words.instead+"\n\n"+indent(artifact))
		rule := fmt.Sprintf(d.words.followMend, names(files))
		if from, to, small := soleEdit(artifact); small && language == "diff" {
			rule = fmt.Sprintf(d.words.makeEdit, from, to, names(files))
		}
		lesson.Do = slices.Insert(lesson.GetDo(), 0, d.line(rule, ruleRunes))
	}
	return paragraphs, err
}

// criterion returns what the refusing gate asks, or "" if it is none of the stage's own.
func criterion(stage *loop.Stage, refusal *eventsv1.Verdict) string {
	var criteria []string
	for i, gate := range stage.Spec.GetGates() {
		if gate.GetKind() == refusal.GetGate() {
			criteria = append(criteria, stage.Spec.GetPassCriteria()[i])
		}
	}
	return strings.Join(criteria, "; ")
}
