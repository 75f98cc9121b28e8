// Chaos runs a cluster of real processes under load, injects faults, and then
// checks what the cluster stored against what its agents did. See docs/chaos.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type options struct {
	seed                     uint64
	loops, faults, rate      int
	redeliveries             int
	lease, longest, patience time.Duration
	limit                    time.Duration
	only, dir                string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context) error {
	var o options
	flag.Uint64Var(&o.seed, "seed", 1, "decides the loops, the faults and their lengths")
	flag.IntVar(&o.loops, "loops", 10000, "the fewest loops to run")
	flag.IntVar(&o.faults, "faults", 200, "how many faults to inject")
	flag.IntVar(&o.rate, "rate", 8, "loops a second while there are faults")
	flag.IntVar(&o.redeliveries, "redeliveries", 5, "of each loop")
	flag.DurationVar(&o.lease, "lease", 15*time.Second, "of the cluster")
	flag.DurationVar(&o.longest, "longest", 0, "the longest that a fault lasts (default 1.25 leases)")
	flag.DurationVar(&o.patience, "patience", 3*time.Minute, "how long to wait for anything before the run fails")
	flag.DurationVar(&o.limit, "for", 24*time.Hour, "start no more faults or loops after this long, and check what there is")
	flag.StringVar(&o.only, "only", "", "a regular expression for the names of the faults")
	flag.StringVar(&o.dir, "dir", "", "a folder that keeps the logs and the ledger (default a temporary one, kept on failure)")
	flag.Parse()
	o.longest = cmp.Or(o.longest, o.lease*5/4)
	switch flag.Arg(0) {
	case "command":
		return commandAgent(ctx)
	case "functions":
		return serveFunctions(ctx, flag.Arg(1))
	case "":
		if o.rate < 1 || o.longest <= 0 {
			return errors.New("-rate, -lease and -longest must be above zero")
		}
		return isolated(ctx, func(mounts bool) error { return inFolder(ctx, o, mounts) })
	}
	return fmt.Errorf("unknown argument %q; see -help", flag.Arg(0))
}

func inFolder(ctx context.Context, o options, mounts bool) (err error) {
	temporary := o.dir == ""
	if temporary {
		o.dir, err = os.MkdirTemp("", "agentloop-chaos-")
	} else {
		err = os.Mkdir(o.dir, 0o755)
	}
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if err := run(ctx, &cluster{options: o, mounts: mounts, fail: fail}); err != nil || ctx.Err() != nil {
		return fmt.Errorf("%w\nThe logs and the ledger are in %s", cmp.Or(context.Cause(ctx), err), o.dir)
	}
	if temporary {
		return os.RemoveAll(o.dir)
	}
	return nil
}

func run(ctx context.Context, c *cluster) error {
	o := c.options
	random := rand.New(rand.NewPCG(o.seed, 0)) //nolint:gosec // a run must repeat
	kinds, err := chooseFaults(o.only, c.mounts)
	if err != nil {
		return err
	}
	defer c.stop()
	if err := c.start(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	began, traffic := time.Now(), startLoad(ctx, c)
	fmt.Printf("seed %d, lease %s, %d kinds of fault\n", o.seed, o.lease, len(kinds))
	if _, err := traffic.awaitOpen(ctx); err != nil {
		return fmt.Errorf("before any fault: %w", err)
	}
	var outcomes []outcome
	for i := 0; i < o.faults && time.Since(began) < o.limit; i++ {
		if i%len(kinds) == 0 {
			random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		result, err := inject(ctx, c, traffic, kinds[i%len(kinds)], random)
		if err != nil {
			return fmt.Errorf("fault %d, %s: %w", i+1, result.name, err)
		}
		outcomes = append(outcomes, result)
		fmt.Printf("%3d %s\n", i+1, result.line(o.lease))
	}
	if err := traffic.finish(ctx); err != nil {
		return err
	}
	found, err := gather(ctx, c, traffic.accepted())
	if err != nil {
		return err
	}
	summarise(outcomes, found, o.lease, time.Since(began))
	return verdict(check(found))
}
