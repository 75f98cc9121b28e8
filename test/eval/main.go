// Eval runs real loops with a model through the agentloop binary, and reports
// how they went. See docs/evaluation.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

type options struct {
	model, baseURL, agent string
	suite, quixBugs, only string
	every, retries, jobs  int
	out                   string
}

func main() {
	var o options
	flag.StringVar(&o.model, "model", "", "the model, as `provider/name`")
	flag.StringVar(&o.baseURL, "base-url", "", "a compatible server's `URL`")
	flag.StringVar(&o.agent, "agent", "", "more of the agent's `options`, like 'tools: false, max_tokens: 800'")
	flag.StringVar(&o.quixBugs, "quixbugs", "", "a clone of QuixBugs, whose `folder` adds that suite")
	flag.StringVar(&o.suite, "suite", "", "run only this `suite`: writing, quixbugs or series")
	flag.StringVar(&o.only, "only", "", "run only these `tasks`, separated by commas")
	flag.IntVar(&o.every, "every", 1, "run every `N`th QuixBugs program, from the first by name")
	flag.IntVar(&o.retries, "retries", 3, "the most cycles after the first")
	flag.IntVar(&o.jobs, "jobs", 1, "how many loops run at once, outside the series")
	flag.StringVar(&o.out, "out", "", "a new `folder` for the projects and results; a temporary one by default")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := evaluate(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func evaluate(ctx context.Context, o options) error {
	if o.model == "" {
		return errors.New("no model is named; run make eval MODEL=provider/name, with BASE_URL=... for a local one")
	}
	if _, err := exec.LookPath("agentloop"); err != nil {
		return errors.New("agentloop is not on PATH; run make eval, which builds it")
	}
	tasks, err := o.tasks(ctx)
	if err != nil {
		return err
	}
	if o.out == "" {
		o.out, err = os.MkdirTemp("", "agentloop-eval-")
	} else {
		err = os.Mkdir(o.out, 0o777)
	}
	if err != nil {
		return fmt.Errorf("making the folder for the results: %w; name a new one with -out", err)
	}
	fmt.Fprintf(os.Stderr, "%d tasks with %s, in %s\n", len(tasks), o.model, o.out)

	inSeries := func(t task) bool { return t.suite == seriesSuite }
	results, err := o.runAll(ctx, slices.DeleteFunc(slices.Clone(tasks), inSeries))
	if err == nil {
		var pairs []result
		pairs, err = o.runSeries(ctx, slices.DeleteFunc(tasks, func(t task) bool { return !inSeries(t) }))
		results = append(results, pairs...)
	}
	return errors.Join(err, report(os.Stdout, results), compare(os.Stdout, results), save(filepath.Join(o.out, "results.json"), results))
}

// runAll returns the results of the tasks that ended, in the tasks' order.
func (o options) runAll(ctx context.Context, tasks []task) ([]result, error) {
	results := make([]result, len(tasks))
	settings := o.settings()
	if clone, err := filepath.Abs(o.quixBugs); err == nil && o.quixBugs != "" {
		settings += "sandbox: {hidden: [" + strconv.Quote(clone) + "]}\n" // It holds the answers.
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(o.jobs, 1))
	for i, task := range tasks {
		group.Go(func() (err error) {
			if results[i], err = task.run(ctx, filepath.Join(o.out, task.suite+"-"+task.name), settings); err != nil {
				return fmt.Errorf("%s: %w", task.name, err)
			}
			fmt.Fprintln(os.Stderr, results[i])
			return nil
		})
	}
	err := group.Wait()
	results = slices.DeleteFunc(results, func(r result) bool { return r.Outcome == "" })
	if err != nil {
		err = fmt.Errorf("stopped after %d of %d tasks, at %w", len(results), len(tasks), err)
	}
	return results, err
}

func (o options) tasks(ctx context.Context) ([]task, error) {
	tasks, err := writingTasks()
	if err == nil && o.quixBugs != "" {
		var more []task
		more, err = quixBugsTasks(ctx, o.quixBugs, max(o.every, 1))
		tasks = append(tasks, more...)
	}
	if err != nil {
		return nil, err
	}
	tasks = append(tasks, seriesTasks()...)
	for _, task := range tasks {
		task.files[pipelineFile] = fmt.Appendf(task.files[pipelineFile], "max_retries: %d\n", o.retries)
	}
	only := strings.FieldsFunc(o.only, func(r rune) bool { return r == ',' || r == ' ' })
	tasks = slices.DeleteFunc(tasks, func(t task) bool {
		return o.suite != "" && t.suite != o.suite || len(only) > 0 && !slices.Contains(only, t.name)
	})
	if len(tasks) == 0 || len(tasks) < len(only) {
		return nil, errors.New("-suite or -only names something that is not there; QuixBugs needs QUIXBUGS=path/to/a/clone")
	}
	return tasks, nil
}

// settings returns the agentloop.yaml of every task's project.
func (o options) settings() string {
	agent := []string{"model: " + strconv.Quote(o.model)}
	if o.baseURL != "" {
		agent = append(agent, "base_url: "+strconv.Quote(o.baseURL))
	}
	if o.agent != "" {
		agent = append(agent, o.agent)
	}
	// Every token counted is then a stage's, and every case is the engine's own.
	return "distiller: none\nagents:\n  default: {" + strings.Join(agent, ", ") + "}\n"
}
