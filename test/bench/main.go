// Bench measures agentloop beside three durable execution engines, and at scale.
// `make bench` runs it, and docs/performance.md gives its method. It is a module of
// its own, so that the peers' libraries never become the product's.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"
)

const (
	peerSteps = 13
	atOnce    = 256
)

var (
	names    = flag.String("only", "agentloop,restate,dbos,temporal,agentloop_traced,agentloop_cluster", "the systems to measure")
	scales   = flag.String("scale", "", "instead, agentloop's scaling in any of: items, loops, workers")
	duration = flag.Duration("for", 10*time.Second, "the length of a round of throughput")
	rounds   = flag.Int("rounds", 3, "how many rounds to take the median of")
	items    = flag.Int("items", 10_000, "the size of the fan-out")
	out      = flag.String("out", "bench.json", "where to write the figures")
)

// system is an engine that has been started, with its worker.
type system struct {
	loop func(ctx context.Context, id string) error
	// caughtUp, if set, fails if the engine has put off work on the loops that have ended.
	caughtUp func() error
	// fanOut is nil where it is not measured.
	fanOut func(ctx context.Context, id string, items int) error
}

var systems = map[string]func(context.Context, *rig) (system, error){
	"agentloop":         setup{workers: 1, concurrency: atOnce}.start,
	"agentloop_traced":  setup{workers: 1, concurrency: atOnce, traced: true}.start,
	"agentloop_cluster": setup{workers: 1, concurrency: atOnce, cluster: true}.start,
	"restate":           startRestate,
	"dbos":              startDBOS,
	"temporal":          startTemporal,
}

// workers are what this program is when a rig starts it again, as `bench work NAME ARGS`.
var workers = map[string]func(ctx context.Context, args []string) error{
	"agentloop": workForAgentloop, "restate": workForRestate, "temporal": workForTemporal,
}

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch args := flag.Args(); {
	case len(args) >= 2 && args[0] == "work":
		err = workers[args[1]](ctx, args[2:])
	case *scales != "":
		err = scale(ctx, strings.Split(*scales, ","))
	default:
		err = compare(ctx, strings.Split(*names, ","))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func compare(ctx context.Context, names []string) (failures error) {
	results := map[string]figures{}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\tloops/s, %d at once\tCPU per loop\tone loop, p50\tfan-out of %d\n", atOnce, *items)
	for _, name := range names {
		if systems[name] == nil {
			return fmt.Errorf("there is no system %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(systems)), ", "))
		}
		fmt.Fprintln(os.Stderr, "measuring", name)
		found, err := measure(ctx, systems[name])
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
			continue
		}
		fanOut := "not run"
		if results[name] = found; found.FanOutSeconds > 0 {
			fanOut = fmt.Sprintf("%.1f s", found.FanOutSeconds)
		}
		if found.FanOutMB > 0 {
			fanOut += fmt.Sprintf(", %.0f MB", found.FanOutMB)
		}
		fmt.Fprintf(table, "%s\t%.0f\t%.1f ms\t%.1f ms\t%s\n", name, found.LoopsPerSecond, found.CPUMs, found.P50Ms, fanOut)
	}
	text, err := json.MarshalIndent(results, "", "  ")
	return errors.Join(failures, err, table.Flush(), os.WriteFile(*out, append(text, '\n'), 0o600))
}
