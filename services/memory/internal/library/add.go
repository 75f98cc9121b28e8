package library

import (
	"context"
	"errors"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Add files text as it is, and returns its file, or that of the case that holds
// it already. It never changes a file. A dry run that would add returns no file.
func (l *Library) Add(ctx context.Context, caseType eventsv1.CaseType, text string, dryRun bool) (file string, added bool, err error) {
	c, err := casefile.Parse([]byte(text))
	if err != nil {
		return "", false, err
	}
	c.Type = caseType
	if holder := l.lastHolder(ctx, c); holder != "" {
		return holder, false, nil
	}
	if !dryRun {
		unlock, err := l.store.Lock(ctx)
		if err != nil {
			return "", false, err
		}
		defer unlock()
	}
	for {
		view, revision, err := l.current(ctx)
		if err != nil {
			return "", false, err
		}
		if holder := view.holderOfAdded(c); holder != "" || dryRun {
			return holder, holder == "", nil
		}
		saved, err := l.create(ctx, &draft{title: c.Title, content: []byte(text), key: identity{caseType: caseType}}, view, revision)
		if !errors.Is(err, ErrStale) {
			return saved.GetFile(), err == nil, err
		}
	}
}

// lastHolder spares an import the listing of a whole folder for each lesson that
// is known: it looks in the last view, and checks only that one file.
func (l *Library) lastHolder(ctx context.Context, c casefile.Case) string {
	l.mu.Lock()
	view, revision := l.view, l.revision
	l.mu.Unlock()
	// A store with revisions lists cheaply, and its Read may lag.
	if view == nil || revision != 0 {
		return ""
	}
	holder := view.holderOfAdded(c)
	if i, found := view.find(holder); found {
		if content, err := l.store.Read(ctx, holder); err == nil && blob.Hash(content) == view.cases[i].sha256 {
			return holder
		}
	}
	return ""
}

// holderOfAdded goes by the key and, for a case that has none or has lost it, by
// the text. Unlike Save, it never takes like wording for the same lesson, which
// would drop a person's text.
func (v *View) holderOfAdded(c casefile.Case) string {
	key, fingerprint := c.Key(), c.Fingerprint()
	// A loop's failure and its success may share a key. Any other case is the
	// same one still after a person has moved it to the other folder.
	fromLoop, imported := strings.HasPrefix(c.Source, "loop "), strings.HasPrefix(c.Source, casefile.Imported) && keyOf(c.Source) != ""
	for _, each := range v.cases {
		held := &each.entry
		switch {
		case key != "" && strings.Contains(held.Source, key) && held.Key() == key && (held.Type == c.Type || !fromLoop),
			held.Title == c.Title && held.Fingerprint() == fingerprint,
			imported && strings.Contains(held.Pattern, c.Pattern) && c.Pattern != "" && held.Key() == "":
			return held.File
		}
	}
	return ""
}
