package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/batch"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/detect"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

const (
	batchLabel = "batch"
	// versionLabel keeps a command off the loops that an edit of the pipeline has superseded.
	versionLabel = "batch_version"
	goalInput    = "goal"
	// rowsAtServer is the default concurrency where the workers are not this command's.
	rowsAtServer = 64
)

type batchOptions struct {
	runOptions
	out, artifacts, goal, key, sheet, name string
	maps, budget, gathers                  []string
	limit, concurrency                     int
}

func (a *app) batchCommand() *cobra.Command {
	var options batchOptions
	command := &cobra.Command{
		Use:   "batch PIPELINE ROWS --out FILE",
		Short: "Run one loop for each row of a CSV, TSV, JSON Lines or xlsx file",
		Long:  "Run one loop for each row of a CSV, TSV, JSON Lines or xlsx file, with its columns as inputs. Run again, it does only what is left.",
		Example: `  agentloop batch reply.yaml tickets.csv --out replies.csv --limit 5
  agentloop batch reply.yaml tickets.csv --out replies.csv --key id --budget cost_usd=20`,
		Args:              arguments(2, 2),
		ValidArgsFunction: completeBatch,
		RunE: func(command *cobra.Command, args []string) error {
			for name, value := range map[string]int{"limit": options.limit, "concurrency": options.concurrency} {
				if command.Flags().Changed(name) && value < 1 {
					return fmt.Errorf("--%s %d would run nothing; give 1 or more, or leave it out", name, value)
				}
			}
			return a.batch(command.Context(), args[0], args[1], options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.out, "out", "", "the `file` of results, ending in .jsonl or .csv")
	flags.StringVar(&options.artifacts, "artifacts", "", "also copy each completed loop's files into this `folder`, under its ID")
	flags.StringArrayVar(&options.gathers, "gather", nil, "also stack a CSV that each completed loop made into one table, as `output=file`")
	flags.StringVar(&options.goal, "goal", "", "the goal, as `text` for the rows with none in a column named goal")
	flags.StringArrayVar(&options.inputs, "input", nil, "an input for the rows that lack it, as `name=text`, or name=@path for a file or folder")
	flags.StringArrayVar(&options.maps, "map", nil, "take an input from a column of another name, as `input=column`; * is the whole row")
	flags.StringVar(&options.key, "key", "", "the `column` by which a completed row is known after an edit")
	flags.StringVar(&options.sheet, "sheet", "", "the `name` of a workbook's sheet")
	flags.IntVar(&options.limit, "limit", 0, "run at most `N` unfinished rows")
	flags.IntVar(&options.concurrency, "concurrency", 0, "run at most `N` rows at once (default: the concurrency setting, or 64 with a server)")
	flags.StringSliceVar(&options.budget, "budget", nil, "start no row past this, as `key=value`: tokens or cost_usd for the whole batch, duration for this run")
	flags.StringVar(&options.name, "name", "", "the `name` in each loop's batch label; under a new one, every row runs afresh")
	flags.StringArrayVar(&options.labels, "label", nil, "another label for each loop, as `key=value`")
	flags.StringVar(&options.pool, "pool", "", "with a server, the `name` of the pool for stages that name none")
	return command
}

func completeBatch(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 1 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return completePipeline(command, args, typed)
}

func (a *app) batch(ctx context.Context, name, path string, options batchOptions) error {
	if options.out == "" {
		return errors.New("say where the results go: --out results.jsonl, or --out results.csv")
	}
	limits, err := pairs("budget", options.budget)
	if err = cmp.Or(err, batch.CheckOut(options.out), checkText("--name", options.name)); err != nil {
		return err
	}
	budget, err := pipeline.ParseBudget(limits)
	if err != nil {
		return err
	}
	file, err := a.loadPipeline(ctx, name)
	if err != nil {
		return err
	}
	shared, paths, err := a.draftRequest(file, options.goal, options.runOptions)
	if err != nil {
		return err
	}
	b := &batch.Batch{Out: options.out, Artifacts: options.artifacts, Limit: options.limit, Budget: budget, Display: a.display}
	gathers, err := pairs("gather", options.gathers)
	if err == nil {
		b.Gathers, err = batch.GathersOf(gathers, path, options.out)
	}
	if err != nil {
		return err
	}
	if err := a.openRows(b, path, file, shared, options); err != nil {
		return err
	}
	if err := a.checkAgents(ctx, file); err != nil {
		return err
	}
	if b.Concurrency = cmp.Or(options.concurrency, a.settings.Concurrency); a.onServer() {
		b.Concurrency = cmp.Or(options.concurrency, rowsAtServer)
	}
	a.settings.Concurrency = max(a.settings.Concurrency, b.Concurrency)
	if err := a.prepare(ctx, file, shared, paths, options.pool); err != nil {
		return err
	}
	if err := a.lockResults(ctx, options.out); err != nil {
		return err
	}
	stem := strings.ToValidUTF8(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), "?")
	label := cmp.Or(shared.GetLabels()[batchLabel], options.name, file.Spec().GetName()+":"+stem)
	b.Shared, b.Identity = shared.GetInputs(), batch.IdentityOf(shared, file.Spec().GetName(), options.name)
	shared.Labels[batchLabel], shared.Labels[versionLabel] = label, b.Identity.String()
	b.Loops, b.Blobs = batchLoops{a, file.Spec().GetInputs(), shared}, a.engine.Blobs
	a.display.Say(fmt.Sprintf("batch %s, %s at once", label, progress.Count(b.Concurrency, "row")))
	summary, err := b.Run(ctx)
	a.stopWorker()
	return a.concludeBatch(ctx, summary, err, options.out)
}

// openRows gives b its table, or says which columns that lacks.
func (a *app) openRows(b *batch.Batch, path string, file pipelineFile, shared *servicev1.SubmitRequest, options batchOptions) (err error) {
	mapping := batch.Mapping{Inputs: file.InputsRead(a.settings.Agents), Key: options.key}
	if mapping.Columns, err = pairs("map", options.maps); err != nil {
		return err
	}
	b.Required = map[string]bool{}
	for _, spec := range file.Spec().GetInputs() {
		b.Required[spec.GetName()] = spec.GetRequired() && spec.Default == nil && shared.GetInputs()[spec.GetName()] == nil
	}
	for name := range file.shared.GetInputs() {
		delete(mapping.Inputs, name)
		delete(b.Required, name)
	}
	for name := range shared.GetInputs() {
		mapping.Inputs[name] = false
	}
	b.Needed = mapping.Needed()
	if b.Table, err = rows.Open(path, rows.Options{Sheet: options.sheet, Expected: mapping.Expected()}); err != nil {
		return err
	}
	a.onClose(func() { _ = b.Table.Close() })
	if b.Columns, err = mapping.Match(b.Table.Columns); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if file.builtin && strings.TrimSpace(options.goal) == "" && shared.GetInputs()[goalInput] == nil && !b.Columns.Has("report") {
		if b.Required[goalInput] = true; !b.Columns.Has(goalInput) {
			return fmt.Errorf(`%s needs a goal; give --goal "GOAL", or %s a column named goal`, file.name, path)
		}
	}
	input, inputErr := os.Stat(path)
	if output, err := os.Stat(options.out); inputErr == nil && err == nil && os.SameFile(input, output) {
		return fmt.Errorf("--out %s is the file of rows; name another", options.out)
	}
	return nil
}

// checkAgents finds a missing agent, which would fail every row. A server has agents of its own.
func (a *app) checkAgents(ctx context.Context, file pipelineFile) error {
	if a.onServer() {
		return nil
	}
	_, _, err := file.Bind(pipeline.Request{Agents: a.settings.Agents})
	if _, lacking := errors.AsType[pipeline.NoDefaultError](err); lacking {
		return fmt.Errorf("%s has a stage without an agent\n%s", file.name, a.agentAdvice(detect.Agents(ctx)))
	}
	return file.CheckAgents(a.settings.Agents)
}

// lockResults lets one command at a time write a file of results.
func (a *app) lockResults(ctx context.Context, out string) error {
	if !filepath.IsAbs(out) {
		out = filepath.Join(a.dir, out)
	}
	lock := flock.New(a.store.Path("batch-" + blob.Hash([]byte(filepath.Clean(out)))[:16] + ".lock"))
	a.onClose(func() { _ = lock.Close() })
	if free, err := lock.TryLock(); free || err != nil {
		return err
	}
	a.display.Say("Another batch is writing " + out + "; waiting for it.")
	_, err := lock.TryLockContext(ctx, 100*time.Millisecond)
	return err
}

// concludeBatch reports a batch, and gives its exit status.
func (a *app) concludeBatch(ctx context.Context, summary *batch.Summary, err error, out string) error {
	if summary == nil {
		return err
	}
	if a.json {
		err = cmp.Or(err, a.printJSON(summary))
	} else {
		fmt.Fprintf(a.out, "%s. The results are in %s.\n", summary, progress.Clean(out))
		var escalated selection
		for _, key := range []string{batchLabel, versionLabel} {
			if value, common := summary.Labels[key]; common {
				escalated.labels = append(escalated.labels, key+"="+value)
			}
		}
		a.printCauses(summary.Causes, escalated.labelFlags())
	}
	switch left := progress.Count(summary.Left, "row") + " left; "; {
	case ctx.Err() != nil && a.onServer():
		a.display.Say("Stopped; the loops under way go on at the server. " + left + "the same command goes on.")
	case summary.Stopped == batch.ByBudget:
		a.display.Say(left + "the same command with a larger --budget goes on.")
	case summary.Left > 0:
		a.display.Say(left + "the same command goes on.")
	case summary.Escalated > 0:
		a.display.Say("Once they are dealt with, the same command collects their results.")
	}
	switch {
	case err != nil:
		return err
	case summary.Escalated > 0 || summary.Stopped == batch.ByBudget:
		return &exitError{code: exitNeedsPerson}
	case summary.Failed+summary.Cancelled+summary.Invalid > 0:
		return &exitError{code: exitFailed}
	}
	return nil
}
