package main

import (
	"context"
	"fmt"
	"time"
)

var scalings = map[string]func(context.Context) error{"items": scaleItems, "loops": scaleLoops, "workers": scaleWorkers}

func scale(ctx context.Context, names []string) error {
	for _, name := range names {
		if scalings[name] == nil {
			return fmt.Errorf("there is no scaling %q; use items, loops or workers", name)
		}
		if err := scalings[name](ctx); err != nil {
			return err
		}
	}
	return nil
}

func scaleItems(ctx context.Context) error {
	for _, count := range []int{10_000, 100_000} {
		seconds, megabytes, err := fanOut(ctx, systems["agentloop"], count)
		if err != nil {
			return err
		}
		fmt.Printf("%d items: %.1f s, %.3f ms an item, %.0f MB\n", count, seconds, 1000*seconds/float64(count), megabytes)
	}
	return nil
}

func scaleLoops(ctx context.Context) error {
	const sample = 5000
	return withSystem(ctx, systems["agentloop"], func(r *rig, s system) error {
		stored := int64(0)
		for _, count := range []int64{10_000, 100_000} {
			if _, _, err := load(ctx, s, atOnce, times(count-stored)); err != nil {
				return err
			}
			done, took, err := load(ctx, s, atOnce, times(sample))
			if err != nil {
				return err
			}
			p50, err := latency(ctx, s)
			if err != nil {
				return err
			}
			stored = count + sample
			fmt.Printf("%d finished loops: %.0f loops/s, p50 %.1f ms, %.0f MB\n", count, done/took.Seconds(), p50, r.peakBytes()/1e6)
		}
		return nil
	})
}

func scaleWorkers(ctx context.Context) error {
	const slots, stages = 32, 5
	for _, count := range []int{1, 2, 4, 8} {
		err := withSystem(ctx, setup{workers: count, concurrency: slots, sleep: time.Second}.start, func(_ *rig, s system) error {
			// Twice as many loops as slots keep every slot busy.
			loops := 2 * slots * count
			done, took, err := load(ctx, s, loops, times(int64(2*loops)))
			if rate := stages * done / took.Seconds(); err == nil {
				fmt.Printf("%d workers of %d slots: %.1f tasks/s, %.0f%% of linear\n", count, slots, rate, 100*rate/float64(slots*count))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
