package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/memory/internal/likeness"
)

// ErrInvalid says that a lesson cannot be saved, however often it is tried.
var ErrInvalid = errors.New("the lesson cannot be saved")

// draft is a lesson as it would be written.
type draft struct {
	request       *servicev1.SaveRequest
	key, wording  identity
	title, domain string
	content       []byte
	// reading is set for a lesson in an agent's own words, which another may have reworded.
	reading *likeness.Reading
}

// Save writes a lesson as a new case, unless a case of its type already has
// its key or its wording or, if it comes without a key, says the same in other
// words. Repeating a call gives the same answer.
//
// The answer has a hash only if the file is exactly as this loop wrote it.
// Passed back as AmendSha256, that lets the lesson be rewritten in place, as
// long as nobody has touched the file.
func (l *Library) Save(ctx context.Context, request *servicev1.SaveRequest, today time.Time) (*eventsv1.SavedCase, error) {
	d, err := newDraft(request, today, l.store.MaxCaseBytes())
	if err != nil {
		return nil, err
	}
	// Most lessons are known already, and finding that out needs no lock.
	view, err := l.View(ctx)
	if err != nil {
		return nil, err
	}
	if holder, amend := l.holders.of(d, view); holder != nil && !amend {
		return d.heldBy(holder), nil
	}
	unlock, err := l.store.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for {
		// Each turn that is lost is another writer's progress.
		if saved, err := l.write(ctx, d); !errors.Is(err, ErrStale) {
			return saved, err
		}
	}
}

func (l *Library) write(ctx context.Context, d *draft) (*eventsv1.SavedCase, error) {
	view, revision, err := l.current(ctx)
	if err != nil {
		return nil, err
	}
	switch holder, amend := l.holders.of(d, view); {
	case holder == nil:
		return l.create(ctx, d, view, revision)
	case amend:
		return l.amend(ctx, d, holder)
	default:
		return d.heldBy(holder), nil
	}
}

func newDraft(request *servicev1.SaveRequest, today time.Time, maxBytes int64) (*draft, error) {
	lesson := request.GetLesson()
	if folders[lesson.GetType()] == "" || strings.TrimSpace(lesson.GetTitle()) == "" {
		return nil, fmt.Errorf("%w: it needs a title, and a type that is positive or negative", ErrInvalid)
	}
	c := casefile.Case{
		Title: lesson.GetTitle(), Date: today.Format(time.DateOnly), Domain: request.GetDomain(), Type: lesson.GetType(),
		Trigger: lesson.GetTrigger(), Pattern: lesson.GetPattern(), Do: lesson.GetDo(), Dont: lesson.GetDont(),
		Artifact: lesson.GetArtifact(), ArtifactLanguage: lesson.GetArtifactLanguage(),
	}
	if guard := request.GetProposedGuard(); guard != "" {
		c.Proposed = []string{guard}
	}
	key := writtenKey(cmp.Or(request.GetKey(), offeredKey(c)))
	c.Source = sourceLine(request.GetLoopId(), request.GetEvidence(), key)
	content, fits := casefile.Fit(c, request.GetLanguage(), maxBytes)
	if !fits {
		return nil, fmt.Errorf("%w: no case fits in %d bytes; raise limits.case in agentloop.yaml", ErrInvalid, maxBytes)
	}
	content = sealed(content, key)
	// Other cases are compared as they were read back, so this one is too.
	written, err := casefile.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	d := &draft{
		request: request, title: written.Title, domain: written.Domain, content: content,
		key: identity{c.Type, key}, wording: identity{c.Type, wordingOf(written)},
	}
	if request.GetKey() == "" {
		d.reading = likeness.Read(lessonIn(written))
	}
	return d, nil
}

// belongsWith reports whether a case is of the draft's type, and of its domain or of none.
func (d *draft) belongsWith(r *record) bool {
	return r.entry.Type == d.key.caseType && (r.entry.Domain == "" || strings.EqualFold(r.entry.Domain, d.domain))
}

func (d *draft) heldBy(holder *record) *eventsv1.SavedCase {
	own := isFromLoop(holder.entry.Source, d.request.GetLoopId())
	saved := &eventsv1.SavedCase{File: holder.entry.File, Type: holder.entry.Type, Title: holder.entry.Title, Reinforced: !own}
	if own && holder.isSealed() {
		saved.Sha256 = holder.sha256
	}
	return saved
}

func (d *draft) writtenTo(file string) *eventsv1.SavedCase {
	return &eventsv1.SavedCase{File: file, Type: d.key.caseType, Title: d.title, Sha256: blob.Hash(d.content)}
}

func (l *Library) create(ctx context.Context, d *draft, view *View, revision uint64) (*eventsv1.SavedCase, error) {
	folder := folders[d.key.caseType]
	for number := view.lastNumber(folder) + 1; ; number++ {
		file := path.Join(folder, casefile.FileName(number, d.title))
		switch err := l.store.Create(ctx, revision, file, d.content); {
		case err == nil:
			return d.writtenTo(file), nil
		case !errors.Is(err, ErrTaken):
			return nil, err
		}
	}
}

func (l *Library) amend(ctx context.Context, d *draft, holder *record) (*eventsv1.SavedCase, error) {
	switch err := l.store.Replace(ctx, holder.entry.File, d.content, holder.sha256); {
	case errors.Is(err, ErrChanged):
		saved := d.heldBy(holder)
		saved.Sha256 = ""
		return saved, nil
	case err != nil:
		return nil, err
	}
	return d.writtenTo(holder.entry.File), nil
}

var caseNumber = regexp.MustCompile(`^(?i:case)[-_ ]?(\d{1,9})(?:\D|$)`)

// lastNumber counts unusable files too, since they may yet be mended.
func (v *View) lastNumber(folder string) int {
	last := 0
	for _, file := range v.files {
		name, inFolder := strings.CutPrefix(file.entry.File, folder+"/")
		if found := caseNumber.FindStringSubmatch(name); inFolder && found != nil {
			number, _ := strconv.Atoi(found[1])
			last = max(last, number)
		}
	}
	return last
}
