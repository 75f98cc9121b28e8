package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// reportLoops runs pipelines of 100 and 1,000 stages through the agentloop in PATH.
func reportLoops() error {
	for _, kind := range []struct{ name, needs string }{{"in a chain", ""}, {"side by side", "needs: [], "}} {
		small, err := runLoop(100, kind.needs)
		if err != nil {
			return err
		}
		large, err := runLoop(100*factor, kind.needs)
		if err != nil {
			return err
		}
		fmt.Printf("%-10s %v 1,000 stages %s; memory is the peak\n", "loop", growth{small, large}, kind.name)
	}
	return nil
}

func runLoop(stages int, needs string) (cost, error) {
	dir, err := os.MkdirTemp("", "agentloop-growth-")
	if err != nil {
		return cost{}, err
	}
	defer os.RemoveAll(dir)
	var text strings.Builder
	text.WriteString("agents: {default: {template: {out.txt: good}}}\nstages:\n")
	for i := range stages {
		fmt.Fprintf(&text, "- {id: s%d, role: Writer, %soutputs: [out.txt], gates: [file: {path: out.txt}]}\n", i, needs)
	}
	project := filepath.Join(dir, "project")
	if err := os.Mkdir(project, 0o700); err != nil {
		return cost{}, err
	}
	if err := os.WriteFile(filepath.Join(project, "p.yaml"), []byte(text.String()), 0o600); err != nil {
		return cost{}, err
	}
	run := exec.CommandContext(context.Background(), "agentloop", "run", "p.yaml")
	run.Dir, run.Env = project, append(os.Environ(), "AGENTLOOP_WORK_DIR="+filepath.Join(dir, "work"))
	if output, err := run.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%d stages: %w: %s", stages, err, output[max(0, len(output)-1000):])
	}
	usage := run.ProcessState.SysUsage().(*syscall.Rusage)
	peak := uint64(usage.Maxrss)
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), peak}, nil
}
