// Package distil turns a loop's evidence into lessons. It needs no model, and says
// only what the log shows: what was asked, what the gates refused and why, and
// what passed. A model, if the loop has one, may add the general lesson.
package distil

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// Lesson is a case to save.
type Lesson struct {
	*eventsv1.Lesson
	// Key is equal for lessons that say the same thing. An agent's own has none: memory compares its words.
	Key      string
	Evidence string
	// Failure is the seq of the failure that it records, if any.
	Failure uint64
	// Amends is the hash of the interim case that it completes, if any.
	Amends      string
	Generalised bool
	// Guard is a pattern that would have caught the mistake, if there is one.
	Guard string
	// Holder is set, instead of a lesson, for a failure that a case's guard caught.
	Holder *eventsv1.Case
	// contrasts says that it shows both a refused attempt and the one that passed.
	contrasts bool
	attempts  attempts
}

type distiller struct {
	blobs *blob.Store
	state *loop.State
	words *wording
	// mask removes secrets and private inputs. Text is masked before it is cut.
	mask  func(string) string
	topic []string
}

// Distilled is what the open Compress step should save, or else a question that is to be answered first.
type Distilled struct {
	Lessons  []Lesson
	Harvests []*servicev1.Harvest
	Question *eventsv1.Question
}

// Distil may be repeated, and gives the same answer.
func Distil(ctx context.Context, blobs *blob.Store, id string, state *loop.State, now time.Time) (out Distilled, err error) {
	d := distiller{blobs: blobs, state: state, words: wordings[state.Request.GetLanguage()]}
	private, err := situation.PrivateMask(ctx, blobs, state.Request.GetInputs(), situation.PrivateItems(state)...)
	if err != nil {
		return out, err
	}
	secrets, err := situation.Masker(ctx, blobs, state)
	if err != nil {
		return out, err
	}
	d.mask = func(text string) string { return private(secrets.Text(text)) }
	if d.topic, err = situation.Trigger(ctx, blobs, state); err != nil {
		return out, err
	}
	if out.Lessons, err = d.plain(ctx); err != nil {
		return out, err
	}
	if out.Question, err = d.generalise(ctx, out.Lessons, now); err != nil || out.Question != nil {
		return out, err
	}
	out.Harvests, err = d.records(ctx, id)
	return out, err
}

func (d distiller) plain(ctx context.Context) ([]Lesson, error) {
	state := d.state
	lessons, err := d.failures(ctx)
	if err != nil || state.Ending == eventsv1.Status_STATUS_UNSPECIFIED {
		return lessons, err
	}
	earned := state.Ending == eventsv1.Status_STATUS_COMPLETED &&
		!slices.ContainsFunc(state.Stages, func(stage loop.Stage) bool { return stage.Approval.GetOverride() })
	if earned {
		success, err := d.success(ctx)
		if err != nil {
			return nil, err
		}
		lessons = append(lessons, success)
	}
	for _, stage := range state.Stages {
		if passed(&stage) {
			lessons = append(lessons, d.offered(stage.Spec.GetId(), stage.Work, earned)...)
		}
	}
	return lessons, nil
}

// failures returns a lesson for each failure not yet saved. At the loop's end it
// also completes the interim cases with what passed instead.
func (d distiller) failures(ctx context.Context) ([]Lesson, error) {
	var lessons []Lesson
	written := d.state.Cases()
	for i := range d.state.Failures {
		failure := &d.state.Failures[i]
		// No gate stands behind an agent's word that it is blocked, and a fan-out's items speak for it.
		if failure.Work.GetBlocked() != "" || failure.SumsUp() {
			continue
		}
		caught, rest := d.guarded(failure)
		if i >= d.state.Unsaved {
			lessons = append(lessons, caught...)
		}
		if failure = rest; len(situation.Refusals(failure)) == 0 {
			continue
		}
		mended := d.state.Ending != eventsv1.Status_STATUS_UNSPECIFIED && passed(d.unitOf(failure))
		interim := slices.IndexFunc(written, func(saved *eventsv1.SavedCase) bool {
			return saved.GetFailure() == failure.Seq && saved.GetSha256() != ""
		})
		if i < d.state.Unsaved && (!mended || interim < 0) {
			continue
		}
		lesson, err := d.failure(ctx, failure, mended)
		if err != nil {
			return nil, err
		}
		if interim >= 0 {
			lesson.Amends = written[interim].GetSha256()
		}
		lessons = append(lessons, lesson)
		if i >= d.state.Unsaved {
			lessons = append(lessons, d.offered(failure.Stage, failure.Work, false)...)
		}
	}
	return lessons, nil
}

// offered returns the lessons that an agent wrote. A positive one must be earned.
func (d distiller) offered(stage string, work *eventsv1.Work, earned bool) []Lesson {
	var lessons []Lesson
	for _, offer := range work.GetLessons() {
		// Any worker may send any lesson, and one that memory refuses would keep the loop from ending.
		kind, title := offer.GetType(), d.line(offer.GetTitle(), titleRunes)
		allowed := kind == eventsv1.CaseType_CASE_TYPE_NEGATIVE || kind == eventsv1.CaseType_CASE_TYPE_POSITIVE && earned
		if !allowed || title == "" {
			continue
		}
		lesson := &eventsv1.Lesson{Type: kind, Title: title, Trigger: d.line(offer.GetTrigger(), triggerRunes), Pattern: d.block(offer.GetPattern())}
		if lesson.GetTrigger() == "" {
			lesson.Trigger = d.trigger()
		}
		for _, do := range offer.GetDo() {
			lesson.Do = append(lesson.Do, d.line(do, ruleRunes))
		}
		for _, dont := range offer.GetDont() {
			lesson.Dont = append(lesson.Dont, d.line(dont, ruleRunes))
		}
		lessons = append(lessons, Lesson{
			Lesson: lesson, Evidence: fmt.Sprintf(d.words.offeredBy, stage),
		})
	}
	return lessons
}

func (d distiller) trigger() string {
	if len(d.topic) == 0 {
		return fmt.Sprintf(d.words.runOf, d.state.Pipeline().GetName())
	}
	return d.line(strings.Join(d.topic, " | "), triggerRunes)
}

// passed reports whether a stage completed on its gates' verdicts.
func passed(stage *loop.Stage) bool {
	return stage.Status == loop.Passed && !stage.Approval.GetOverride()
}

// unitOf returns the stage or the item that a failure was of, as it is now.
func (d distiller) unitOf(failure *loop.Failure) *loop.Stage {
	if unit := d.state.Unit(failure.Stage, failure.Item); unit != nil && (unit.Item == 0 || unit.Last != nil) {
		return unit
	}
	// The list has been made anew, so this index is another item's.
	return &loop.Stage{Spec: d.state.Stage(failure.Stage).Spec}
}
