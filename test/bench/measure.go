package main

import (
	"context"
	"crypto/rand"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type figures struct {
	LoopsPerSecond float64 `json:"loops_per_second"`
	P50Ms          float64 `json:"p50_ms"`
	CPUMs          float64 `json:"cpu_ms_per_loop"`
	FanOutSeconds  float64 `json:"fan_out_seconds,omitempty"`
	FanOutMB       float64 `json:"fan_out_mb,omitempty"`
}

func measure(ctx context.Context, start func(context.Context, *rig) (system, error)) (found figures, err error) {
	fansOut := false
	err = withSystem(ctx, start, func(r *rig, s system) error {
		fansOut = s.fanOut != nil
		if found.P50Ms, err = latency(ctx, s); err != nil {
			return err
		}
		var rates, costs []float64
		for range *rounds {
			before := r.cpu()
			done, took, err := load(ctx, s, atOnce, until(*duration))
			if err == nil && s.caughtUp != nil {
				err = s.caughtUp()
			}
			if err != nil {
				return err
			}
			rates, costs = append(rates, done/took.Seconds()), append(costs, milliseconds(r.cpu()-before)/done)
		}
		found.LoopsPerSecond, found.CPUMs = median(rates), median(costs)
		return nil
	})
	if err == nil && fansOut && *items > 0 {
		found.FanOutSeconds, found.FanOutMB, err = fanOut(ctx, start, *items)
	}
	return found, err
}

// latency leaves out the first half of its loops, which warm the system up.
func latency(ctx context.Context, s system) (float64, error) {
	var times []float64
	for more := until(*duration); len(times) < 400 && more(); {
		began := time.Now()
		if err := s.loop(ctx, rand.Text()); err != nil {
			return 0, err
		}
		times = append(times, milliseconds(time.Since(began)))
	}
	return median(times[len(times)/2:]), nil
}

// load keeps so many loops going while more is true, and then lets them finish.
func load(ctx context.Context, s system, loops int, more func() bool) (done float64, took time.Duration, err error) {
	var count atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for range loops {
		group.Go(func() (err error) {
			for err == nil && more() {
				err = s.loop(ctx, rand.Text())
				count.Add(1)
			}
			return err
		})
	}
	err = group.Wait()
	return float64(count.Load()), time.Since(began), err
}

// fanOut starts the system afresh, so that its peak of memory is the fan-out's.
func fanOut(ctx context.Context, start func(context.Context, *rig) (system, error), items int) (seconds, megabytes float64, err error) {
	err = withSystem(ctx, start, func(r *rig, s system) error {
		if err := s.fanOut(ctx, rand.Text(), 10); err != nil {
			return err
		}
		began := time.Now()
		err := s.fanOut(ctx, rand.Text(), items)
		seconds, megabytes = time.Since(began).Seconds(), r.peakBytes()/1e6
		return err
	})
	return seconds, megabytes, err
}

func until(length time.Duration) func() bool {
	end := time.Now().Add(length)
	return func() bool { return time.Now().Before(end) }
}

func times(count int64) func() bool {
	var begun atomic.Int64
	return func() bool { return begun.Add(1) <= count }
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func milliseconds(length time.Duration) float64 {
	return length.Seconds() * 1000
}
