package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
)

const logStream = "loops"

// evidence is all that the checker knows. Only listed comes through the product's own code.
type evidence struct {
	orders map[string]order
	ledger []entry
	events map[string][]*eventsv1.Event
	// objects holds the hash of each stored artifact's bytes, by its name.
	objects map[string]string
	// cases holds each file's versions, oldest first.
	cases map[string][]string
	// held is how many tasks each pool has out or waiting.
	held   map[string]int
	listed map[string]eventsv1.Status
}

func gather(ctx context.Context, c *cluster, orders map[string]order) (*evidence, error) {
	e := &evidence{
		orders: orders, events: map[string][]*eventsv1.Event{}, objects: map[string]string{}, cases: map[string][]string{},
		held: map[string]int{}, listed: map[string]eventsv1.Status{},
	}
	lines, err := os.ReadFile(filepath.Join(c.ledger(), ledgerFile))
	for line := range bytes.Lines(lines) {
		if run := (entry{}); json.Unmarshal(line, &run) == nil {
			e.ledger = append(e.ledger, run)
		}
	}
	return e, errors.Join(err, e.readPools(ctx, c), e.readLog(ctx, c), e.readCases(ctx, c), e.readObjects(ctx, c), e.readList(ctx, c))
}

func (e *evidence) readLog(ctx context.Context, c *cluster) error {
	messages, err := readStream(ctx, c, logStream)
	for _, message := range messages {
		if tokens := strings.Split(message.Subject, "."); tokens[0] == "loops" {
			var transition eventsv1.Entry
			err = errors.Join(err, proto.Unmarshal(message.Data, &transition))
			id := tokens[len(tokens)-1]
			e.events[id] = append(e.events[id], transition.GetEvents()...)
		}
	}
	return err
}

func (e *evidence) readCases(ctx context.Context, c *cluster) error {
	messages, err := readStream(ctx, c, "cases-default")
	for _, message := range messages {
		header, badHeader := nats.DecodeHeadersMsg(message.Hdrs)
		file, badName := url.PathUnescape(header.Get("Case-File"))
		e.cases[file], err = append(e.cases[file], string(message.Data)), errors.Join(err, badHeader, badName)
	}
	return err
}

// readObjects joins the chunks itself, and so sees an object whose name outlived its bytes.
func (e *evidence) readObjects(ctx context.Context, c *cluster) error {
	messages, err := readStream(ctx, c, "OBJ_artifacts-default")
	contents := map[string][]byte{}
	for _, message := range messages {
		if id, isChunk := strings.CutPrefix(message.Subject, "$O.artifacts-default.C."); isChunk {
			contents[id] = append(contents[id], message.Data...)
			continue
		}
		var info jetstream.ObjectInfo
		if err = errors.Join(err, json.Unmarshal(message.Data, &info)); !info.Deleted {
			e.objects[info.Name] = hash(contents[info.NUID])
		}
	}
	return err
}

// readPools gives a lost acknowledgement the time to be made again.
func (e *evidence) readPools(ctx context.Context, c *cluster) (err error) {
	errBusy := errors.New("the pool is busy")
	for _, pool := range []string{commandPool, functionPool} {
		failure := c.ask(ctx, func(ctx context.Context) error {
			consumer, err := c.js.Consumer(ctx, logStream, "pool_default_"+pool)
			if err != nil {
				return err
			}
			if e.held[pool] = consumer.CachedInfo().NumAckPending + int(consumer.CachedInfo().NumPending); e.held[pool] > 0 {
				return errBusy
			}
			return nil
		})
		if e.held[pool] == 0 {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (e *evidence) readList(ctx context.Context, c *cluster) error {
	for request := (&servicev1.ListLoopsRequest{PageSize: 1000}); ; {
		var page *servicev1.ListLoopsResponse
		if err := until(ctx, c.patience, func(ctx context.Context) (err error) {
			page, err = c.gateway.ListLoops(ctx, request)
			return err
		}); err != nil {
			return err
		}
		for _, loop := range page.GetLoops() {
			e.listed[loop.GetId()] = loop.GetStatus()
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return nil
		}
	}
}
