package telemetry

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	// exitPatience is how long an export may go unanswered once the process is exiting.
	exitPatience = time.Second
	firstRetry   = 250 * time.Millisecond
	slowestRetry = 5 * time.Second
)

// refusal matches the answers after which the same spans must not be sent again. The clients export no types for them.
var refusal = regexp.MustCompile(`OTLP partial success|: (400|413) |code = InvalidArgument|larger than max|too large`)

var errGaveUp = errors.New("the collector does not answer")

// collector is an OTLP client that outlasts an outage, but never holds up an exit.
type collector struct {
	otlptrace.Client
	warn    func(text string)
	exiting context.Context //nolint:containedctx // it ends when the process is about to
	// failing is set during an outage, and gaveUp once one has met the exit.
	failing, gaveUp atomic.Bool
}

// UploadTraces returns nil once the collector has taken the spans, or refused them for good.
func (c *collector) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	for pause := firstRetry; !c.gaveUp.Load(); pause = min(2*pause, slowestRetry) {
		err := c.try(ctx, spans)
		if warned := c.failing.Swap(err != nil); err != nil && !warned {
			c.warn(secret.Own().Text(fmt.Sprintf("spans could not be exported: %.300v; check OTEL_EXPORTER_OTLP_ENDPOINT and OTEL_EXPORTER_OTLP_PROTOCOL", err)))
		}
		if err == nil || refusal.MatchString(err.Error()) {
			return nil
		}
		if c.exiting.Err() != nil {
			c.gaveUp.Store(true)
		}
		select {
		case <-ctx.Done():
			return err
		case <-c.exiting.Done():
		case <-time.After(pause):
		}
	}
	return errGaveUp
}

func (c *collector) try(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	limit := time.Now().Add(exitPatience)
	defer context.AfterFunc(c.exiting, func() { time.AfterFunc(time.Until(limit), cancel) })()
	err := c.Client.UploadTraces(ctx, spans)
	if err != nil && ctx.Err() != nil {
		return errGaveUp
	}
	return err
}

// quiet keeps the SDK from logging what the collector has warned of.
type quiet struct{ *collector }

func (q quiet) UploadTraces(ctx context.Context, spans []*tracepb.ResourceSpans) error {
	_ = q.collector.UploadTraces(ctx, spans)
	return nil
}
