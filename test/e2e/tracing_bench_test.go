//go:build backends

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// BenchmarkTracing gives a crowd of loops to a new server, by turns without tracing and with all of
// it. A traced turn lasts until its last loop's span has arrived.
func BenchmarkTracing(b *testing.B) {
	// With fewer, the half second by which spans follow would pass for lost throughput.
	const loops = 2000
	var wall, cpu [2]time.Duration
	var sent int64
	for round := 0; b.Loop(); round++ {
		for _, on := range []int{round % 2, 1 - round%2} {
			s := newSite(projectFor(b, nil))
			sink := newSpanSink(b)
			if on == 1 {
				s.env = append(s.env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+sink.url, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true")
			}
			server := s.serve("--no-auth", "--log-level", "warn")
			s.address = server.address
			started := time.Now()
			s.submitMany("default", "loop-", strings.ReplaceAll(fiveNotes(), "{{.goal}}", "a note"), loops)
			for done := 0.0; done < loops; {
				before := done
				s.await(fmt.Sprint("more than ", done, " loops to complete"), func() bool {
					time.Sleep(100 * time.Millisecond)
					done = sumOf(server.scrape(), "loops_verified_total")
					return done > before
				})
			}
			s.await("their spans", func() bool { return sink.loops.Load() >= int64(on*loops) })
			wall[on] += time.Since(started)
			used := server.send(syscall.SIGTERM).ends(0).command.ProcessState
			cpu[on] += used.UserTime() + used.SystemTime()
			sent += sink.bytes.Load()
		}
	}
	all := float64(b.N * loops)
	for on, name := range []string{"off", "on"} {
		b.ReportMetric(all/wall[on].Seconds(), name+"-loops/s")
		b.ReportMetric(1000*cpu[on].Seconds()/all, name+"-cpu-ms/loop")
	}
	b.ReportMetric(100*(1-wall[0].Seconds()/wall[1].Seconds()), "%-throughput-lost")
	b.ReportMetric(float64(sent)/all/1000, "kB-sent/loop")
}

// spanSink decodes nothing, since a real collector would not share the server's cores.
type spanSink struct {
	url          string
	loops, bytes atomic.Int64
}

func newSpanSink(b *testing.B) *spanSink {
	b.Helper()
	sink := &spanSink{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sink.bytes.Add(int64(len(body)))
		sink.loops.Add(int64(strings.Count(string(body), "invoke_workflow")))
	}))
	b.Cleanup(server.Close)
	sink.url = server.URL
	return sink
}
