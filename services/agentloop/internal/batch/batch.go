// Package batch runs one loop for each row of a table, and writes their results to a file.
//
// A loop's ID follows from its row, so a row that an earlier run began is joined and
// not paid for again. A row that the file shows as ended is not even asked about.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/escalation"
)

// Loops reaches the engine. Its methods are called for many rows at once.
type Loops interface {
	// Find returns nil if there is no such loop.
	Find(ctx context.Context, id string) (*servicev1.Loop, error)
	// Start returns a *RefusedError if the inputs are at fault.
	Start(ctx context.Context, id string, inputs map[string]string) (*servicev1.Loop, error)
	// Await returns once a loop has ended or needs a person.
	Await(ctx context.Context, view *servicev1.Loop) (*servicev1.Loop, error)
	// Files returns a completed loop's files and notes.
	Files(ctx context.Context, id string) ([]*eventsv1.FileChange, error)
}

// RefusedError says why one row can start no loop.
type RefusedError struct{ Why string }

func (e *RefusedError) Error() string { return e.Why }

// Batch is one run over a table.
type Batch struct {
	Table    *rows.Table
	Columns  Columns
	Identity Identity
	// Shared are the inputs of every row, where its own cell is blank or missing.
	Shared map[string]*eventsv1.Input
	// Required are the inputs whose cell must be filled, and Needed those whose column must be there.
	Required map[string]bool
	Needed   []string
	// Out is the file of results, and Artifacts a folder for the loops' files, if any.
	Out, Artifacts string
	Gathers        []Gather
	// Concurrency is the most loops under way, and Limit the most to run, unless it is zero.
	Concurrency, Limit int
	// Budget's tokens and cost count the results already in Out. Its duration is this run's.
	Budget *eventsv1.Budget

	Loops   Loops
	Blobs   *blob.Store
	Display *progress.Display
}

// run is a Batch under way. Only the goroutine of Run touches it.
type run struct {
	*Batch
	ledger  *ledger
	summary Summary
	causes  escalation.Groups
	began   time.Time
	ticks   <-chan time.Time
	landed  chan landing
	// flying counts the rows under way, admitted those that this run pays for, and settled those of them that are over.
	flying, admitted, settled int
	// sameProblem is what every invalid row has, if they agree.
	sameProblem string
}

// landing is the end of one row's work.
type landing struct {
	result
	line int
	view *servicev1.Loop
	// worked says that the loop had not settled before, and kept that its earlier result stands.
	worked, kept bool
	// refused says that the engine would start no loop for the row.
	refused bool
	err     error
}

// Run does the rows that are left. Whatever the error, Out then has the results so far.
func (b *Batch) Run(ctx context.Context) (*Summary, error) {
	ledger, err := b.openLedger()
	if err != nil {
		return nil, err
	}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	r := &run{Batch: b, ledger: ledger, causes: escalation.Groups{}, began: time.Now(), ticks: ticker.C, landed: make(chan landing)}
	r.summary.Rows, r.summary.Left = len(ledger.rows), len(ledger.rows)
	for _, earlier := range ledger.rows {
		r.summary.count(earlier, 1)
	}
	for _, stray := range ledger.strays {
		r.summary.add(stray.spend, 1)
	}
	working, stop := context.WithCancel(ctx)
	defer stop()
	for err = r.dispatch(working); r.flying > 0; err = cmp.Or(err, r.land()) {
		if err != nil {
			stop()
		}
	}
	b.Display.Close()
	r.summary.Causes = r.causes.Sorted()
	if err == nil && r.summary.Invalid == r.summary.Rows && r.summary.Rows > 1 && r.sameProblem != "" {
		err = fmt.Errorf("no row can run: %s", r.sameProblem)
	}
	for _, gather := range b.Gathers {
		err = errors.Join(err, b.gather(gather, ledger.resultsOf(ledger.rows, true)))
	}
	return &r.summary, errors.Join(b.outError(ledger.close(b.Columns)), err)
}

// dispatch reads no further than it can start, which holds memory to the rows under way.
func (r *run) dispatch(ctx context.Context) error {
	for row, err := range r.jobs() {
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = r.take(ctx, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) take(ctx context.Context, row job) error {
	earlier, id := r.ledger.rows[row.Number-1], r.Identity.loop(row.digest)
	switch {
	case row.Problem != "":
		return r.record(landing{result: r.resultOf(row, nil), line: row.Line})
	case earlier.is(completed) && r.Artifacts != "":
		done, err := r.ledger.read(earlier.span)
		if err != nil {
			return r.outError(err)
		}
		return r.launch(func() landing { return landing{kept: true, err: r.exportAgain(ctx, done.LoopID)} })
	case earlier.is(completed, failed, cancelled), r.summary.Stopped != "" && !earlier.is(escalated):
		return nil
	case r.Limit == 0 && r.Budget == nil:
		return r.launch(func() landing {
			view, err := r.Loops.Find(ctx, id)
			if err != nil {
				return landing{err: err}
			}
			return r.work(ctx, row, view)
		})
	}
	// Only a row with work left is rationed, and it must be known in the rows' order which those are.
	view, err := r.Loops.Find(ctx, id)
	if err != nil {
		return err
	}
	if !hasSettled(view) {
		if admitted, err := r.admit(); !admitted {
			return err
		}
	}
	return r.launch(func() landing { return r.work(ctx, row, view) })
}

func (r *run) launch(work func() landing) error {
	for r.flying >= r.Concurrency {
		if err := r.land(); err != nil {
			return err
		}
	}
	r.flying++
	go func() { r.landed <- work() }()
	return nil
}

// land waits for one row, and shows the progress meanwhile.
func (r *run) land() error {
	for {
		select {
		case <-r.ticks:
			r.Display.Meter(r.progress(time.Since(r.began)))
		case done := <-r.landed:
			if r.flying--; done.err != nil || done.kept {
				return done.err
			}
			return r.record(done)
		}
	}
}

// problemsShown bounds what a file full of bad rows prints.
const problemsShown = 50

func (r *run) record(done landing) error {
	at, err := r.ledger.add(done.result)
	if err != nil {
		return r.outError(err)
	}
	row := &r.ledger.rows[done.Row-1]
	r.summary.count(*row, -1)
	*row = entryOf(done.result, at)
	r.summary.count(*row, 1)
	if done.Status == escalated {
		r.causes.Add(done.view)
		r.summary.narrowLabels(done.view.GetLabels())
	}
	if done.worked {
		r.settled++
	}
	if done.refused {
		r.admitted--
	}
	if done.UnpricedTokens > 0 && r.Budget.GetCostUsd() > 0 {
		r.Display.Warn("some tokens have no price, so --budget cost_usd does not count them; set prices in agentloop.yaml, or a budget in tokens")
	}
	if done.Status == invalid {
		r.report(done)
	}
	return nil
}

func (r *run) report(bad landing) {
	if r.summary.Invalid == 1 {
		r.sameProblem = bad.Error
	} else if r.sameProblem != bad.Error {
		r.sameProblem = ""
	}
	if r.summary.Invalid <= problemsShown {
		r.Display.Warn(fmt.Sprintf("row %d (line %d): %s", bad.Row, bad.line, bad.Error))
	} else {
		r.Display.Warn("more rows are invalid; " + r.Out + " says why for each")
	}
}
