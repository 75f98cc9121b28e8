package eventlog

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

// Ended loops are kept apart and few, or they would fill the heap and slow every collection.
const cachedLoops, cachedEndedLoops = 4096, 256

// cache holds the loops that a process has met lately. Dropping one costs only a read.
type cache struct {
	open, ended *lru.Cache[Ref, *cached]
}

func newCache() *cache {
	// The library refuses only a size below one.
	open, _ := lru.New[Ref, *cached](cachedLoops)
	ended, _ := lru.New[Ref, *cached](cachedEndedLoops)
	return &cache{open, ended}
}

func (c *cache) entry(ref Ref) *cached {
	if entry, ok := c.open.Get(ref); ok {
		return entry
	}
	if entry, ok := c.ended.Get(ref); ok {
		return entry
	}
	entry := &cached{turn: make(chan struct{}, 1)}
	entry.advance(0, nil, &loop.State{})
	if earlier, raced, _ := c.open.PeekOrAdd(ref, entry); raced {
		return earlier
	}
	return entry
}

// retire sets a loop aside if it has ended. The caller has its turn.
func (c *cache) retire(ref Ref, entry *cached) {
	if entry.state.Ended() {
		c.ended.Add(ref, entry)
		c.open.Remove(ref)
	}
}

func (c *cache) purge() {
	c.open.Purge()
	c.ended.Purge()
}

// known is a loop as of some message. It may be behind, but never wrong.
type known struct {
	head   uint64
	events []*eventsv1.Event
	state  *loop.State
}

// cached is what a process keeps of a loop.
type cached struct {
	// turn is held by the one goroutine that reads from NATS or writes for the loop.
	turn chan struct{}
	known
	doubts []doubt
	raced  time.Time
	// shown is a copy of known, for readers that need no turn.
	shown atomic.Pointer[known]

	mu      sync.Mutex
	waiting []*request
}

// advance takes all the loop's events.
func (c *cached) advance(head uint64, events []*eventsv1.Event, state *loop.State) {
	c.known = known{head, events, state}
	c.shown.Store(&known{head, slices.Clip(events), state})
}
