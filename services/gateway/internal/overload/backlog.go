// Package overload turns calls away, saying when to come back, before they can exhaust a gateway's memory.
package overload

import (
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
)

// A request up to this size is no part of a backlog, so that large ones cannot shut it out.
const small = 16 << 10

// Backlog counts the bytes of the large requests in hand.
type Backlog struct {
	limit int64
	mu    sync.Mutex
	held  int64
}

// NewBacklog returns an empty Backlog.
func NewBacklog(limit int64) *Backlog { return &Backlog{limit: limit} }

// Claim is one request's part of a Backlog, until Release.
type Claim struct {
	backlog    *Backlog
	size, held int64
}

// Claim starts with no bytes.
func (b *Backlog) Claim() *Claim { return &Claim{backlog: b} }

// Grow adds bytes, or releases the claim if the others have filled the backlog.
// So one request of any size can always be served.
func (c *Claim) Grow(bytes int) error {
	if c.size += int64(bytes); c.size <= small {
		return nil
	}
	b := c.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held, c.held = b.held-c.held, 0; b.held >= b.limit {
		return b.refusal()
	}
	b.held, c.held = b.held+c.size, c.size
	return nil
}

// Release gives the bytes back.
func (c *Claim) Release() {
	if c.held > 0 {
		c.backlog.mu.Lock()
		defer c.backlog.mu.Unlock()
		c.backlog.held, c.held = c.backlog.held-c.held, 0
	}
}

// Reader grows the claim by what is read, which unlike a declared length is really held.
func (c *Claim) Reader(body io.Reader) io.Reader { return io.TeeReader(body, grower{c}) }

type grower struct{ *Claim }

func (g grower) Write(p []byte) (int, error) { return len(p), g.Grow(len(p)) }

func (b *Backlog) refusal() error {
	return refusal("over %s of large requests in hand (limits.backlog)", humanize.IBytes(uint64(b.limit)))
}

func refusal(format string, args ...any) error {
	// The spread keeps those refused together from returning together.
	wait := 500*time.Millisecond + rand.N(time.Second) //nolint:gosec // jitter
	refused, err := status.New(codes.ResourceExhausted, "the server is busy, with "+fmt.Sprintf(format, args...)).
		WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(wait)})
	if err != nil {
		return err
	}
	return refused.Err()
}
