// Package report tells a loop to those who did not run it: as a pull request's
// description, and as JUnit. Whatever an agent, a gate or a user wrote goes
// through Report.text.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

const (
	notesShown = 6
	// More of a note is read than is shown, so that masking sees whole values.
	noteBytes = 64 << 10
)

// Report is one loop, as it stands.
type Report struct {
	id    string
	state *loop.State
	words *wording
	mask  func(string) string
	// files are the verified change. notes are its first few, and notesLeft counts the rest.
	files     []*eventsv1.FileChange
	notes     []note
	notesLeft int
}

type note struct{ path, text string }

// New reads what a report on the loop needs.
func New(ctx context.Context, blobs *blob.Store, id string, state *loop.State) (*Report, error) {
	for _, input := range state.Request.GetInputs() {
		if input.GetPrivate() && state.Request.GetFingerprint() == "" {
			return nil, ErrCannotMask
		}
	}
	private, err := situation.PrivateMask(ctx, blobs, state.Request.GetInputs(), situation.PrivateItems(state)...)
	if err != nil {
		return nil, err
	}
	secrets, err := situation.Masker(ctx, blobs, state)
	if err != nil {
		return nil, err
	}
	r := &Report{id: id, state: state, words: cmp.Or(wordings[state.Request.GetLanguage()], wordings["en"])}
	r.mask = func(text string) string { return private(secret.Own().Text(secrets.Text(text))) }
	if state.Status != eventsv1.Status_STATUS_COMPLETED {
		return r, nil
	}
	files, notes := state.SplitNotes(state.Change())
	r.files = files
	return r, r.readNotes(ctx, blobs, notes)
}

// ErrCannotMask says that the server hid the private inputs from the caller, as it hides the fingerprint.
var ErrCannotMask = errors.New("this token may not see the loop's private inputs, so they could not be taken out of what agents wrote; use a submitter's token")

// readNotes puts the last stage's first: that one sums up.
func (r *Report) readNotes(ctx context.Context, blobs *blob.Store, notes []*eventsv1.FileChange) error {
	place := map[string]int{}
	for i, stage := range r.state.Stages {
		for _, path := range stage.Spec.GetNotes() {
			place[path] = i + 1
		}
	}
	notes = slices.DeleteFunc(notes, func(file *eventsv1.FileChange) bool { return file.GetAfter() == nil })
	slices.SortStableFunc(notes, func(a, b *eventsv1.FileChange) int { return place[b.GetPath()] - place[a.GetPath()] })
	r.notesLeft = max(0, len(notes)-notesShown)
	for _, file := range notes[:len(notes)-r.notesLeft] {
		text, err := situation.Head(ctx, blobs, file.GetAfter().GetBlob(), noteBytes)
		if err != nil {
			return fmt.Errorf("reading %s: %w", file.GetPath(), err)
		}
		r.notes = append(r.notes, note{file.GetPath(), text})
	}
	return nil
}

// text returns the start of somebody's text, without control codes, secrets or private inputs.
func (r *Report) text(text string, maxBytes int) string {
	text = strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Bidi_Control, c) {
			return -1
		}
		return c
	}, progress.Clean(strings.ToValidUTF8(text, "\uFFFD")))
	if text = strings.TrimSpace(r.mask(text)); len(text) > maxBytes {
		text = strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return text
}

// line is text on one line.
func (r *Report) line(text string) string {
	const lineBytes = 300
	return strings.Join(strings.Fields(r.text(text, lineBytes)), " ")
}

// outcome says in a sentence where the loop stands.
func (r *Report) outcome() string {
	if r.state.Status == eventsv1.Status_STATUS_COMPLETED && slices.ContainsFunc(r.state.Stages, overridden) {
		return r.words.overridden
	}
	return strings.TrimSpace(r.words.statuses[r.state.Status] + " " + r.words.reasons[r.state.Escalation.GetReason()])
}

func overridden(stage loop.Stage) bool { return stage.Approval.GetOverride() }
