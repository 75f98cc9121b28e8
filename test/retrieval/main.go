// Command retrieval measures how well and how fast the built binary finds cases.
// It writes a BEIR data set's documents as case files. See docs/ranking.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
)

func main() {
	if err := measure(); err != nil {
		fmt.Fprintln(os.Stderr, "retrieval:", err)
		os.Exit(1)
	}
}

func measure() error {
	data := flag.String("data", "", "a `folder` with corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv")
	binary := flag.String("agentloop", "agentloop", "the `program` to measure")
	chosen := flag.String("layouts", "pattern,trigger,plain", "how documents are written as cases")
	cases := flag.Int("speed", 0, "measure speed instead, with `N` cases made of the documents")
	flag.Parse()
	if *data == "" {
		return errors.New("name a data set in BEIR layout: make eval-retrieval DATA=folder")
	}
	program, err := exec.LookPath(*binary)
	if err != nil {
		return fmt.Errorf("%w; run make build", err)
	}
	set, err := load(*data)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "retrieval-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if *cases > 0 {
		return speed(ctx, project{program, dir}, set, *cases)
	}
	return quality(ctx, project{program, dir}, set, strings.Split(*chosen, ","))
}
