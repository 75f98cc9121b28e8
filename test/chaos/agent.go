package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	ledgerVariable = "CHAOS_LEDGER"
	ledgerFile     = "runs.jsonl"
)

// entry is what one run of an agent says that it did. Nothing of the product's touches the ledger.
type entry struct {
	taskName
	// Key is the idempotency key that it was given.
	Key string
	// Wrote is the hash of its file, which no other run's has. It is empty if the run gave up.
	Wrote string
	// Read holds the hashes of what it was handed, by path.
	Read map[string]string
	// Lesson is the word that marks the lesson that it offered.
	Lesson string
	// Crowd is how many of its pool's agents it saw running at once.
	Crowd int
}

func hash(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// act is the agent of both pools. It returns its stage's one file. Every error is the infrastructure's.
func act(ctx context.Context, run *entry, orderText string, read func(string) ([]byte, error)) (content []byte, err error) {
	var o order
	if err := json.Unmarshal([]byte(orderText), &o); err != nil {
		return nil, err
	}
	ledger, mark := os.Getenv(ledgerVariable), strings.ToLower(rand.Text())
	defer func() {
		if err == nil {
			run.Wrote = hash(content)
		}
		err = errors.Join(err, record(ledger, run))
	}()
	switch o.Shape {
	case "crowd":
		run.Crowd = meet(ctx, ledger, o)
	case "back-off":
		if os.Mkdir(filepath.Join(ledger, "tried-"+o.ID), 0o755) == nil {
			return nil, errors.New("the first try always fails")
		}
	default:
		pause(ctx, o.Pause)
	}
	switch {
	case run.Stage == "large":
		return bytes.Repeat([]byte(mark+"\n"), o.Size/len(mark)), nil
	case run.Stage == "list":
		return json.Marshal(strings.Fields(strings.Repeat(mark+" ", fanWidth)))
	case run.Stage == "each", o.Shape == "retry" && run.Cycle == 1:
		return fmt.Appendf(nil, "draft %x\n", mark), nil
	}
	run.Read = map[string]string{}
	for path := range o.handedOn() {
		given, err := read(path)
		if err != nil {
			return nil, err
		}
		run.Read[path] = hash(given)
	}
	if o.Lesson == ownLesson {
		run.Lesson = "lesson_" + mark + "_"
	} else if o.Lesson != "" {
		run.Lesson = "lesson_" + o.Lesson + "_"
	}
	return []byte("good " + mark + "\n"), nil
}

func wording(lesson string) (title, rule string) {
	return "Builds need `" + lesson + "`", "Pass `" + lesson + "` to the build"
}

// meet holds its slot until every slot of the pool is held, and returns how many were.
func meet(ctx context.Context, ledger string, o order) (crowd int) {
	own, full := filepath.Join(ledger, o.ID), filepath.Join(ledger, "full-"+o.Pool)
	if os.WriteFile(own, nil, 0o600) != nil {
		return 0
	}
	defer os.Remove(own)
	for giveUp := time.Now().Add(o.Pause); time.Now().Before(giveUp) && pause(ctx, 50*time.Millisecond); {
		present, _ := filepath.Glob(filepath.Join(ledger, "crowd-"+o.Pool+"-*"))
		if crowd = max(crowd, len(present)); crowd >= poolSlots {
			_ = os.WriteFile(full, nil, 0o600) // the others give up in the end
		}
		if _, err := os.Stat(full); err == nil {
			break
		}
	}
	return crowd
}

// record appends with one write, so that lines never mix.
func record(ledger string, run *entry) error {
	file, err := os.OpenFile(filepath.Join(ledger, ledgerFile), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	// A killed writer may have left half a line.
	line, _ := json.Marshal(run)
	_, err = file.Write(append([]byte("\n"), line...))
	return errors.Join(err, file.Close())
}
