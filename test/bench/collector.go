package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"
)

// loopSpan is how a span's name, field 5, is encoded when it is "loop".
var loopSpan = []byte("\x2a\x04loop")

// collector takes spans over OTLP and decodes none, since a backend would have a machine of its own.
type collector struct {
	// owed counts the loops that have ended, less those whose spans have come.
	owed atomic.Int64
}

// start returns the variables that turn all tracing on.
func (c *collector) start(r *rig) []string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var body bytes.Buffer
		body.Grow(int(max(0, request.ContentLength)) + bytes.MinRead)
		_, _ = io.Copy(&body, request.Body)
		c.owed.Add(-int64(bytes.Count(body.Bytes(), loopSpan)))
	}))
	r.closers = append(r.closers, server.Close)
	return []string{
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + server.URL + "/v1/traces", "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
		"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true",
	}
}

// watch keeps an exporter that falls behind from passing for a cheap one.
func (c *collector) watch(traced system) system {
	return system{
		loop: func(ctx context.Context, id string) error {
			defer c.owed.Add(1)
			return traced.loop(ctx, id)
		},
		caughtUp: func() error {
			for more := until(time.Second); c.owed.Load() > 0; time.Sleep(10 * time.Millisecond) {
				if !more() {
					return fmt.Errorf("the spans of %d loops are over a second late", c.owed.Load())
				}
			}
			return nil
		},
	}
}
