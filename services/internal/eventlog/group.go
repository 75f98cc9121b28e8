package eventlog

import (
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	// An atomic batch costs about as much as this many synced writes.
	minGroup = 8
	// NATS takes up to 1,000 messages in a batch.
	maxGroup      = 1000
	maxGroupBytes = 8 << 20
	// A flush that takes longer than this holds up no other.
	slowFlush = 250 * time.Millisecond
	// A leader that dies or is deposed never answers, so a small write is read back this soon.
	quickWrite, quickBytes = 1500 * time.Millisecond, 64 << 10
)

// write is one loop's transition, as its messages.
type write struct {
	ref      Ref
	messages []*nats.Msg
	done     chan struct{}
	head     uint64
	err      error
}

// grouper lets the writes of many loops share one sync. Each keeps its own
// compare-and-set. One that is stale fails its group, whose writers then read and decide again.
type grouper struct {
	js jetstream.JetStream

	mu      sync.Mutex
	waiting []*write
	// flushing says that a flush will take up whatever waits. A second at once would only halve the groups.
	flushing bool
}

// publish returns the position of the write's last message.
func (g *grouper) publish(ctx context.Context, ref Ref, messages []*nats.Msg) (uint64, error) {
	own := &write{ref: ref, messages: messages, done: make(chan struct{})}
	g.mu.Lock()
	if !g.flushing {
		g.flushing = true
		g.mu.Unlock()
		g.flush(ctx, []*write{own})
		return own.head, own.err
	}
	g.waiting = append(g.waiting, own)
	g.mu.Unlock()
	select {
	case <-own.done:
		return own.head, own.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// flush sends a group, and then passes its place on.
func (g *grouper) flush(ctx context.Context, group []*write) {
	passOn := func() {
		if next := g.take(); len(next) > 0 {
			go g.flush(context.WithoutCancel(ctx), next)
		}
	}
	slow := time.AfterFunc(slowFlush, passOn)
	g.send(ctx, group)
	if slow.Stop() {
		passOn()
	}
}

// take returns the next group, or else gives up the caller's place.
func (g *grouper) take() (group []*write) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// NATS would accept two writes that expect the same head, if they came in one batch.
	loops, count, size := make(map[Ref]bool, len(g.waiting)), 0, 0
	for _, next := range g.waiting {
		count, size = count+len(next.messages), size+len(next.messages[0].Data)
		if len(group) > 0 && (loops[next.ref] || count > maxGroup || size > maxGroupBytes) {
			break
		}
		group, loops[next.ref] = append(group, next), true
	}
	if g.waiting = g.waiting[len(group):]; len(group) == 0 {
		g.waiting, g.flushing = nil, false
	}
	return group
}

func (g *grouper) send(ctx context.Context, group []*write) {
	var messages []*nats.Msg
	for _, each := range group {
		messages = append(messages, each.messages...)
	}
	if len(group) == 1 || len(messages) >= minGroup || len(messages) > len(group) {
		// What no retry can mend may be one writer's fault, so then each goes alone.
		if last, err := publish(ctx, g.js, messages); err == nil || retryable(err) || len(group) == 1 {
			position := last - uint64(len(messages))
			for _, each := range group {
				position += uint64(len(each.messages))
				each.head, each.err = position, err
				close(each.done)
			}
			return
		}
	}
	var sending sync.WaitGroup
	for _, each := range group {
		sending.Go(func() { g.send(ctx, []*write{each}) })
	}
	sending.Wait()
}

// publish writes all of messages or none, and returns the last one's position.
func publish(ctx context.Context, js jetstream.JetStream, messages []*nats.Msg) (uint64, error) {
	size := 0
	for _, message := range messages {
		size += message.Size()
	}
	if size <= quickBytes && js.Conn().ConnectedClusterName() != "" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, quickWrite)
		defer cancel()
	}
	if len(messages) > 1 {
		ack, err := jetstreamext.PublishMsgBatch(ctx, js, messages)
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	}
	ack, err := js.PublishMsg(ctx, messages[0])
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}
