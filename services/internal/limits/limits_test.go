package limits

import (
	"bytes"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/redistest"
)

var start = time.UnixMilli(1_800_000_000_000)

func after(seconds float64) time.Time {
	return start.Add(time.Duration(seconds * float64(time.Second)))
}

func wantWait(t *testing.T, got time.Duration, seconds float64) {
	t.Helper()
	if want := after(seconds).Sub(start); got < want || got > want+time.Millisecond || (got == 0) != (want == 0) {
		t.Fatalf("the wait is %s, want %s", got, want)
	}
}

// Each rule is given two Limiters that must count as one, and a key of its own.
var rules = map[string]func(t *testing.T, a, b *Limiter, key Key){
	"a minute's worth passes at once, and the rest evenly": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		rate := Rate{key, 2}
		wantWait(t, a.Take(t.Context(), rate, start), 0)
		wantWait(t, b.Take(t.Context(), rate, start), 0)
		wantWait(t, a.Take(t.Context(), rate, start), 30)
		wantWait(t, b.Take(t.Context(), rate, after(10)), 20)
		wantWait(t, b.Take(t.Context(), rate, after(30)), 0)
		wantWait(t, a.Take(t.Context(), rate, after(30)), 30)
	},
	"an idle hour saves up one minute": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		wantWait(t, a.Take(t.Context(), Rate{key, 1}, start), 0)
		wantWait(t, a.Take(t.Context(), Rate{key, 1}, after(3600)), 0)
		wantWait(t, b.Take(t.Context(), Rate{key, 1}, after(3600)), 60)
	},
	"callers at once get no more than the limit": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		var passed atomic.Int32
		var callers sync.WaitGroup
		for i := range 40 {
			callers.Go(func() {
				if []*Limiter{a, b}[i%2].Take(t.Context(), Rate{key, 7}, start) == 0 {
					passed.Add(1)
				}
			})
		}
		if callers.Wait(); passed.Load() != 7 {
			t.Fatalf("%d passed", passed.Load())
		}
	},
	"a debt is repaid, at the present rate": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		wantWait(t, a.Charge(t.Context(), Rate{key, 1000}, 600, start), 0)
		wantWait(t, b.Charge(t.Context(), Rate{key, 1000}, 2400, start), 120)
		wantWait(t, a.Charge(t.Context(), Rate{key, 1000}, -5000, after(30)), 90)
		wantWait(t, a.Charge(t.Context(), Rate{key, 5000}, 0, after(30)), 0)
		wantWait(t, a.Charge(t.Context(), Rate{key, 1000}, 0, after(120)), 0)
	},
	"a slow clock gains nothing": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		a.Charge(t.Context(), Rate{key, 60}, 60, after(10))
		b.Charge(t.Context(), Rate{key, 60}, 5, start)
		wantWait(t, a.Charge(t.Context(), Rate{key, 60}, 0, after(10)), 5)
	},
	"keys are apart, whatever their text": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		for _, own := range []Key{{key.Namespace, "a:b"}, {key.Namespace + ":a", "b"}, {key.Namespace, "a%3Ab"}, {key.Namespace, "{a} *\n"}} {
			wantWait(t, a.Take(t.Context(), Rate{own, 1}, start), 0)
			wantWait(t, b.Take(t.Context(), Rate{own, 1}, start), 60)
		}
	},
	"a cool-down only grows, and ends": func(t *testing.T, a, b *Limiter, key Key) {
		t.Helper()
		long := CoolDown{after(20), "429"}
		for i, step := range []struct{ got, want CoolDown }{
			{a.Extend(t.Context(), key, CoolDown{}, start), CoolDown{}},
			{a.Extend(t.Context(), key, long, start), long},
			{b.Extend(t.Context(), key, CoolDown{after(5), "503"}, start), long},
			{b.Extend(t.Context(), Key{"other", key.Name}, CoolDown{}, start), CoolDown{}},
			{b.Extend(t.Context(), key, CoolDown{Until: after(20)}, after(20)), CoolDown{}},
		} {
			if step.got != step.want {
				t.Errorf("step %d: got %v, want %v", i, step.got, step.want)
			}
		}
	},
}

func conform(t *testing.T, a, b *Limiter) {
	t.Helper()
	for name, rule := range rules {
		t.Run(name, func(t *testing.T) { rule(t, a, b, Key{name, "limit"}) })
	}
}

func TestInOneProcess(t *testing.T) {
	limiter := New(nil)
	conform(t, limiter, limiter)
}

func TestInRedis(t *testing.T) {
	client := redistest.Client(t)
	conform(t, New(client), New(client))
	for _, key := range client.Keys(t.Context(), "*").Val() {
		if client.PTTL(t.Context(), key).Val() <= 0 {
			t.Errorf("%s never expires", key)
		}
	}
}

func TestInARedisCluster(t *testing.T) {
	client := redistest.Open(t, redisconn.Config{URL: redistest.Cluster(t)})
	conform(t, New(client), New(client))
}

func TestWithoutRedisEachProcessCountsAloneUntilItIsBack(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	server := redistest.Start(t)
	open := func() *Limiter { return New(redistest.Open(t, redisconn.Config{URL: server.URL})) }
	limiter, key := open(), Key{"team", "limit"}
	cooling := limiter.Extend(t.Context(), key, CoolDown{after(600), "429"}, start)

	server.Stop()
	wantWait(t, limiter.Take(t.Context(), Rate{key, 1}, start), 0)
	wantWait(t, limiter.Take(t.Context(), Rate{key, 1}, after(10)), 50)
	if said := strings.Count(log.String(), "Redis does not answer"); said != 1 {
		t.Errorf("it was said %d times: %s", said, &log)
	}

	server.Restart()
	limiter.Extend(t.Context(), key, CoolDown{}, after(20))
	if got := open().Extend(t.Context(), key, CoolDown{}, after(20)); got != cooling {
		t.Errorf("the emptied Redis was given back %v, want %v", got, cooling)
	}
}

func TestASilentRedisHoldsNobodyUp(t *testing.T) {
	silent, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	limiter := New(redistest.Open(t, redisconn.Config{URL: "redis://" + silent.Addr().String()}))
	// If each call waited for it, these would outlast the test.
	for range 10_000 {
		wantWait(t, limiter.Take(t.Context(), Rate{Key{}, 10_000}, start), 0)
	}
	wantWait(t, limiter.Take(t.Context(), Rate{Key{}, 10_000}, start), 0.006)
}
