package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	timedQueries = 2000
	// A short query is the first line of one in the data set, cut to this many characters.
	shortQuery = 60
	// Every so many queries a case is added, as a busy team would.
	queriesPerWrite = 50
	coldCases       = 1000
	coldRuns        = 31
)

// speed times a cold run, and then searches of a folder and of a server.
func speed(ctx context.Context, p project, set dataSet, cases int) error {
	if err := coldRun(ctx, p, set); err != nil {
		return err
	}
	p.dir = filepath.Join(p.dir, "large")
	for i := range cases {
		if err := p.write(i, "pattern", set.made(i)); err != nil {
			return err
		}
	}
	add := func() error {
		cases++
		return p.write(cases, "pattern", set.made(cases))
	}
	if err := timeSearches(ctx, "folder", p, set, add); err != nil {
		return err
	}
	address, stop, err := serve(ctx, p)
	if err != nil {
		return err
	}
	defer stop()
	if err := p.run(ctx, "--server", address, "memory", "push"); err != nil {
		return err
	}
	// Pushing from a folder of its own spares the machine a reading of all the others.
	writer := project{p.program, p.dir + "-writer"}
	return timeSearches(ctx, "server", p, set, func() error {
		cases++
		return errors.Join(writer.write(cases, "pattern", set.made(cases)), writer.run(ctx, "--server", address, "memory", "push", caseFile(cases)))
	}, "--server", address)
}

// made returns the nth of any number of different documents: one's title and text, and the start of another's.
func (s dataSet) made(n int) item {
	random := rand.New(rand.NewPCG(uint64(n), 0)) //nolint:gosec // the same cases every time
	first, second := s.documents[n%len(s.documents)], s.documents[random.IntN(len(s.documents))]
	return item{Title: fmt.Sprintf("%s %d", first.Title, n), Text: fmt.Sprintf("%s\n%.200s", first.Text, second.Text)}
}

func timeSearches(ctx context.Context, where string, p project, set dataSet, add func() error, flags ...string) (err error) {
	search, err := p.search(ctx, flags...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, search.close()) }()
	var first, steady, afterWrite []time.Duration
	for i := range 1 + 2*timedQueries {
		times := &steady
		if i == 0 {
			times = &first
		} else if i > timedQueries {
			if times = &afterWrite; i%queriesPerWrite == 0 {
				err = add()
			}
		}
		line, _, _ := strings.Cut(set.queries[i%len(set.queries)].Text, "\n")
		began := time.Now()
		if _, failure := search.ask(fmt.Sprintf("%.*s", shortQuery, line)); failure != nil || err != nil {
			return errors.Join(err, failure)
		}
		*times = append(*times, time.Since(began))
	}
	fmt.Printf("%s: first answer %v; then p50 %v, p99 %v; with a new case every %d queries p50 %v, p99 %v\n", where,
		quantile(first, 0), quantile(steady, 0.5), quantile(steady, 0.99), queriesPerWrite, quantile(afterWrite, 0.5), quantile(afterWrite, 0.99))
	return nil
}

func quantile(times []time.Duration, q float64) time.Duration {
	slices.Sort(times)
	return times[int(q*float64(len(times)))].Round(100 * time.Microsecond)
}

func serve(ctx context.Context, p project) (address string, stop func(), err error) {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = free.Addr().String()
	server := p.command(ctx, "serve", "--no-auth", "--workers", "0", "--listen", address, "--data-dir", p.dir+"-server")
	if err := errors.Join(free.Close(), server.Start()); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = server.Process.Kill(), server.Wait() }
	for range 50 {
		if err = p.run(ctx, "--server", address, "list"); err == nil {
			return address, stop, nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	stop()
	return "", nil, err
}
