package books

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	readBatch = 1000
	// totalLasts is how soon a process learns what the others have spent.
	totalLasts = 250 * time.Millisecond
)

// read visits the entries after a position, and returns the last one's.
func read[E any, M interface {
	*E
	proto.Message
}](ctx context.Context, b *Books, filter string, after uint64, visit func(subject string, entry M)) (uint64, error) {
	for {
		page := broker.Page{Stream: streamName, Subject: filter, From: after + 1, Count: readBatch}
		err := broker.ReadPage(ctx, b.js, page, func(message *jetstream.RawStreamMsg) error {
			entry := M(new(E))
			if err := proto.Unmarshal(message.Data, entry); err != nil {
				return err
			}
			visit(message.Subject, entry)
			after = message.Sequence
			return nil
		})
		if err != nil || after < page.From {
			return after, err
		}
	}
}

// all returns each subject's latest entry. One that is replaced during the read is met twice.
func all[E any, M interface {
	*E
	proto.Message
}](ctx context.Context, b *Books, filter string) (map[string]M, error) {
	if err := b.flush(ctx); err != nil {
		return nil, err
	}
	found := map[string]M{}
	_, err := read(ctx, b, filter, 0, func(subject string, entry M) { found[subject] = entry })
	return found, err
}

// Spendings returns what each of a namespace's loops used in a month, under keys that mean nothing.
func (b *Books) Spendings(ctx context.Context, namespace, month string) (map[string]*servicev1.Loop, error) {
	return all[servicev1.Loop](ctx, b, usageSubject(namespace, month, "*"))
}

// Actions is Spendings for a namespace's actions.
func (b *Books) Actions(ctx context.Context, namespace string) (map[string]*servicev1.Action, error) {
	return all[servicev1.Action](ctx, b, actionSubject(namespace, "*"))
}

// total follows one namespace's spending in one month. Books.mu guards all but what reading does.
type total struct {
	prefix string
	loops  map[string]counted
	sum    *eventsv1.Usage

	reading  sync.Mutex
	position uint64
	read     time.Time
}

type counted struct {
	seq    uint64
	tokens int64
	cost   float64
}

func (t *total) count(subject string, spending *servicev1.Loop) {
	if t == nil {
		return
	}
	key, inMonth := strings.CutPrefix(subject, t.prefix)
	if before, used := t.loops[key], spending.GetUsage(); inMonth && spending.GetSeq() > before.seq {
		now := counted{spending.GetSeq(), max(0, used.GetInputTokens()+used.GetOutputTokens()), max(0, used.GetCostUsd())}
		t.loops[key], t.sum = now, loop.AddUsage(t.sum, &eventsv1.Usage{InputTokens: now.tokens - before.tokens, CostUsd: now.cost - before.cost})
	}
}

// Total returns a namespace's tokens and cost in the month of now. Once it has
// read them, it answers with what it knows while NATS does not.
func (b *Books) Total(ctx context.Context, namespace string, now time.Time) (tokens int64, costUSD float64, err error) {
	prefix := usageSubject(namespace, loop.Month(now), "")
	b.mu.Lock()
	t := b.totals[namespace]
	if t == nil || t.prefix < prefix {
		t = &total{prefix: prefix, loops: map[string]counted{}}
		b.totals[namespace] = t
	}
	b.mu.Unlock()
	t.reading.Lock()
	defer t.reading.Unlock()
	if known := !t.read.IsZero(); time.Since(t.read) > totalLasts {
		if known {
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, time.Second)
			defer cancel()
		} else if err := b.flush(ctx); err != nil {
			return 0, 0, err
		}
		t.position, err = read(ctx, b, t.prefix+"*", t.position, func(subject string, spending *servicev1.Loop) {
			b.mu.Lock()
			defer b.mu.Unlock()
			t.count(subject, spending)
		})
		if err != nil && !known {
			return 0, 0, err
		}
		t.read = time.Now()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return t.sum.GetInputTokens(), t.sum.GetCostUsd(), nil
}
