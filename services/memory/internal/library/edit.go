package library

import (
	"bytes"
	"context"
	"errors"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Case returns the case in a file, or nil.
func (v *View) Case(file string) *Entry {
	if i, found := v.find(file); found {
		return &v.cases[i].entry
	}
	return nil
}

// Edit replaces a file with what change makes of it, and reports whether that
// differs. If someone else writes the file meanwhile, it starts again from theirs.
func (l *Library) Edit(ctx context.Context, file string, change func(content []byte) ([]byte, error)) (bool, error) {
	unlock, err := l.store.Lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	for {
		if _, err := l.View(ctx); err != nil {
			return false, err
		}
		content, err := l.store.Read(ctx, file)
		if err != nil {
			return false, err
		}
		changed, err := change(content)
		if err != nil || bytes.Equal(changed, content) {
			return false, err
		}
		if int64(len(changed)) > l.store.MaxCaseBytes() {
			return false, TooLarge(l.store.MaxCaseBytes())
		}
		if err := l.store.Replace(ctx, file, changed, blob.Hash(content)); !errors.Is(err, ErrChanged) {
			return err == nil, err
		}
	}
}

// Untouched reports whether a file is a case as Save wrote it.
func (v *View) Untouched(file string) bool {
	i, found := v.find(file)
	return found && v.cases[i].isSealed()
}
