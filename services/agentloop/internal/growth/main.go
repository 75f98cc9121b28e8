// Growth measures what each parser costs at one size and at ten times that. See docs/limits.md.
package main

import (
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

const (
	factor = 10
	// Linear growth gives 10 and quadratic 100. Caches and doubling buffers blur the first.
	steep = 30
	// Anything cheaper than this is mostly noise.
	leastTime, leastBytes = 20 * time.Millisecond, 1 << 20
)

type cost struct {
	cpu   time.Duration
	bytes uint64
}

// growth is one input's cost at both sizes.
type growth struct{ small, large cost }

func (g growth) cpu() float64   { return float64(g.large.cpu) / float64(max(g.small.cpu, 1)) }
func (g growth) bytes() float64 { return float64(g.large.bytes) / float64(max(g.small.bytes, 1)) }

func (g growth) isSteep() bool {
	return g.large.cpu > leastTime && g.cpu() > steep || g.large.bytes > leastBytes && g.bytes() > steep
}

func (g growth) String() string {
	return fmt.Sprintf("%8.1f ms ×%-5.1f %8.1f MiB ×%-5.1f", g.large.cpu.Seconds()*1000, g.cpu(), float64(g.large.bytes)/(1<<20), g.bytes())
}

func main() {
	size := flag.Int("size", 10_000, "the smaller size, in bytes")
	only := flag.String("only", "", "a pattern for `parser/shape`, or loop")
	all := flag.Bool("all", false, "print every shape")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	// The collector's work depends on what ran before. It follows the allocations, which are shown.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(512 << 20)
	for _, p := range parsers {
		p.report(*size, chosen, *all)
	}
	if chosen.MatchString("loop") {
		if err := reportLoops(); err != nil {
			log.Fatal(err)
		}
	}
}

// report prints the usual shape, which comes first, each steep one, and the costliest.
func (p parser) report(size int, chosen *regexp.Regexp, all bool) {
	var costliest string
	var most time.Duration
	for i, s := range p.shapes {
		if !chosen.MatchString(p.name + "/" + s.name) {
			continue
		}
		g := p.measure(s, size, 1)
		if g.isSteep() && g.large.cpu < time.Second || i == 0 {
			g = p.measure(s, size, 3)
		}
		line := fmt.Sprintf("%-10s %v %s", p.name, g, s.name)
		if g.isSteep() {
			fmt.Println(line, " STEEP")
		} else if i == 0 || all {
			fmt.Println(line)
		}
		if g.large.cpu > most {
			costliest, most = line, g.large.cpu
		}
	}
	if costliest != "" {
		fmt.Printf("%s  (the costliest of %d)\n", costliest, len(p.shapes))
	}
}

func (p parser) measure(s shape, size, tries int) growth {
	return growth{p.least(s.text(size), tries+1), p.least(s.text(size*factor), tries)}
}

func (p parser) least(text string, tries int) (best cost) {
	for i := range tries {
		before := spent()
		p.parse(text)
		after := spent()
		if now := (cost{after.cpu - before.cpu, after.bytes - before.bytes}); i == 0 || now.cpu < best.cpu {
			best = now
		}
	}
	return best
}

func spent() cost {
	var memory runtime.MemStats
	var usage syscall.Rusage
	runtime.ReadMemStats(&memory)
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.TotalAlloc}
}
