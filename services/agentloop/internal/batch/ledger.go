package batch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

// entry is all that memory holds of a row's result. It is zero for a row without one.
type entry struct {
	span
	status unique.Handle[string]
	spend  Spend
}

func entryOf(r result, at span) entry {
	return entry{at, unique.Make(r.Status), r.Spend}
}

func (e entry) is(statuses ...string) bool {
	return e.length > 0 && slices.Contains(statuses, e.status.Value())
}

// ledger knows each row's result.
type ledger struct {
	*journal
	// rows is by number, less one.
	rows []entry
	// strays are completed results that belong to no row.
	strays []entry
}

// earlier is the results that a file held before this run.
type earlier struct {
	byRow map[uint64]entry
	// byKey names the completed row that has each key.
	byKey map[uint64]uint64
	// outdated holds the rows that another version of the pipeline completed.
	outdated map[uint64]bool
}

// openLedger finds the row of each earlier result.
func (b *Batch) openLedger() (*ledger, error) {
	past := earlier{map[uint64]entry{}, map[uint64]uint64{}, map[uint64]bool{}}
	journal, err := openJournal(b.Out, func(r result, at span) error { return b.recall(past, r, at) })
	if err != nil {
		return nil, b.outError(err)
	}
	l, edited, outdated := &ledger{journal: journal}, 0, 0
	for row, err := range b.jobs() {
		if err != nil {
			return nil, errors.Join(err, journal.abandon())
		}
		var found entry
		if digest := row.digest; row.Problem == "" {
			if done, known := past.byKey[keyDigest(row.inputs[b.Columns.key])]; known && !past.byRow[digest].is(completed) {
				digest, edited = done, edited+1
			}
			if found = past.byRow[digest]; past.outdated[digest] {
				outdated++
			}
			delete(past.byRow, digest)
		}
		l.rows = append(l.rows, found)
	}
	l.strays = slices.DeleteFunc(slices.Collect(maps.Values(past.byRow)), func(e entry) bool { return !e.is(completed) })
	slices.SortFunc(l.strays, func(a, b entry) int { return int(a.offset - b.offset) })
	if edited > 0 {
		b.Display.Warn(fmt.Sprintf("%s edited since completing will not run again; for that, delete the result from %s", progress.Count(edited, "row"), b.Out))
	}
	if outdated > 0 {
		b.Display.Warn(fmt.Sprintf("%s completed before the pipeline or an input's file changed will not run again; for that, delete %s", progress.Count(outdated, "row"), b.Out))
	}
	if len(l.strays) > 0 {
		b.Display.Warn(fmt.Sprintf("%s in %s no longer matching a row will move to %[2]s.old; to know a row after an edit, use --key COLUMN", progress.Count(len(l.strays), "result"), b.Out))
	}
	return l, nil
}

func (b *Batch) recall(past earlier, r result, at span) error {
	identity, row, ok := parseLoopID(r.LoopID)
	switch {
	case !ok:
		return nil
	case identity.purpose != b.Identity.purpose:
		return errors.New("it holds the results of another pipeline, --goal, --input or --name; name another file, or delete it")
	case identity != b.Identity && r.Status != completed:
		// The new version deserves its own try.
		return nil
	case identity != b.Identity:
		past.outdated[row] = true
	}
	past.byRow[row] = entryOf(r, at)
	if key := r.Inputs[b.Columns.key]; r.Status == completed && !isBlank(key) {
		past.byKey[keyDigest(key)] = row
	}
	return nil
}

// resultsOf reads entries back. With renumber, each gets its place among them.
func (l *ledger) resultsOf(entries []entry, renumber bool) results {
	return func(yield func(result, error) bool) {
		for i, e := range entries {
			if e.length == 0 {
				continue
			}
			r, err := l.read(e.span)
			if renumber {
				r.Row = i + 1
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

// close leaves the user's file with one result for each row that has one, in the rows' order.
func (l *ledger) close(columns Columns) error {
	if len(l.strays) > 0 {
		if err := l.setAside(l.resultsOf(l.strays, false)); err != nil {
			return err
		}
	}
	var inputs []string
	for _, in := range columns.inputs {
		inputs = append(inputs, in.name)
	}
	return l.finish(l.resultsOf(l.rows, true), inputs)
}

func (b *Batch) outError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--out %s: %w", b.Out, err)
}
