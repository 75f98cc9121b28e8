package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const pipeline = `name: note
agents: {default: {template: {note.txt: done}}}
stages:
  - {id: write, role: Writer, prompt: Write a note., outputs: [note.txt], gates: [file: {path: note.txt}]}
`

// coldRun times whole runs, in turn in a project without cases and in one with.
// Each is a new process with a new store.
func coldRun(ctx context.Context, p project, set dataSet) error {
	empty, full := project{p.program, filepath.Join(p.dir, "empty")}, project{p.program, filepath.Join(p.dir, "full")}
	for i := range coldCases {
		if err := full.write(i, "pattern", set.made(i)); err != nil {
			return err
		}
	}
	file := filepath.Join(p.dir, "note.yaml")
	if err := errors.Join(os.Mkdir(empty.dir, 0o755), os.WriteFile(file, []byte(pipeline), 0o644)); err != nil {
		return err
	}
	times, work := map[project][]time.Duration{}, map[project][]time.Duration{}
	for i := range coldRuns {
		goal, _, _ := strings.Cut(set.queries[i%len(set.queries)].Text, "\n")
		for _, in := range []project{empty, full} {
			began, run := time.Now(), in.command(ctx, "run", file, "--", goal)
			if output, err := run.CombinedOutput(); err != nil {
				return fmt.Errorf("agentloop run: %w: %s", err, output)
			}
			times[in], work[in] = append(times[in], time.Since(began)), append(work[in], run.ProcessState.UserTime()+run.ProcessState.SystemTime())
			if err := errors.Join(os.RemoveAll(filepath.Join(in.dir, ".agentloop")), os.RemoveAll(filepath.Join(in.dir, ".loop-memory/positive-cases"))); err != nil {
				return err
			}
		}
	}
	fmt.Printf("cold run: median %v without cases and %v with %d; of CPU, %v and %v\n",
		quantile(times[empty], 0.5), quantile(times[full], 0.5), coldCases, quantile(work[empty], 0.5), quantile(work[full], 0.5))
	return nil
}
