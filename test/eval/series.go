package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The series is run twice, as these two suites.
const (
	seriesSuite = "series"
	memoryOn    = "series, memory on"
	memoryOff   = "series, memory off"
)

var (
	//go:embed series/pipeline.yaml
	seriesPipeline string
	// seriesRows has a task on each line: its subject, the right flat, and a tenant's message.
	//go:embed series/tasks.tsv
	seriesRows string
	// houseStyle is a program on PATH, since an agent is shown its inputs and its gates' options.
	//go:embed series/house-style
	houseStyle []byte
)

func seriesTasks() []task {
	var tasks []task
	for row := range strings.Lines(seriesRows) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		subject, flat, message := cells[0], cells[1], cells[2]
		tasks = append(tasks, task{
			seriesSuite, strings.ReplaceAll(subject, " ", "-"),
			map[string][]byte{pipelineFile: []byte(seriesPipeline)},
			[]string{"Record a repair ticket for the " + subject, "--input", "message=" + message, "--input", "flat=" + flat},
		})
	}
	return tasks
}

// runSeries does each task in the project that all share, and then in a fresh
// one. It returns whole pairs only, so a series that stops early is still fair.
func (o options) runSeries(ctx context.Context, tasks []task) ([]result, error) {
	tools, err := filepath.Abs(filepath.Join(o.out, "series-tools"))
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	err = errors.Join(os.Mkdir(tools, 0o777), os.WriteFile(filepath.Join(tools, "house-style"), houseStyle, 0o777),
		os.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH")))
	if err != nil {
		return nil, err
	}
	settings := o.settings() + "sandbox: {readable: [" + strconv.Quote(tools) + "]}\n"
	var results []result
	for i, task := range tasks {
		var pair []result
		for _, arm := range [][2]string{{memoryOn, "series-on"}, {memoryOff, "series-off-" + task.name}} {
			task.suite = arm[0]
			done, err := task.run(ctx, filepath.Join(o.out, arm[1]), settings)
			if err != nil {
				return results, fmt.Errorf("stopped after %d of the series' %d tasks, at %s: %w", i, len(tasks), task.name, err)
			}
			fmt.Fprintln(os.Stderr, done)
			pair = append(pair, done)
		}
		results = append(results, pair...)
	}
	return results, nil
}
