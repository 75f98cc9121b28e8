package gate

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"

	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// reportSource is where a gate's reports come from: a command, files, or both.
type reportSource struct {
	command Command
	glob    string
}

func newReportSource(o *options, example string) reportSource {
	g := reportSource{command: Command{Shell: o.shell("run"), Timeout: o.duration("timeout")}, glob: o.glob()}
	if !o.has("run") && !o.has("path") {
		o.refuse("", `the %s gate needs "run", "path" or both, as in {run: %s}`, o.kind, example)
	}
	if g.command.KeepStdout = g.glob == ""; !g.command.KeepStdout {
		g.command.Collect = []string{g.glob}
	}
	return g
}

func (g reportSource) name() string {
	return cmp.Or(g.command.Shell, g.glob)
}

// gather returns the reports by name. It is a finding if there is none, or their command did not finish.
func (g reportSource) gather(ctx context.Context, j *judgement, tree Tree) (Outcome, map[string]File, error) {
	outcome, err := g.obtain(ctx, tree)
	files := outcome.Files
	if g.glob == "" {
		files = map[string]File{standardOutput: outcome.Stdout}
	}
	if reason := inconclusive(g.name(), outcome); reason != "" {
		j.fail("%s", reason)
	} else if len(files) == 0 {
		j.failAt(unquoteGlob(g.glob), 0, "no report matches %s; have one written there", unquoteGlob(g.glob))
	}
	return outcome, files, err
}

func (g reportSource) obtain(ctx context.Context, tree Tree) (Outcome, error) {
	path := unquoteGlob(g.glob)
	if g.command.Shell != "" {
		return tree.Run(ctx, g.command)
	}
	// A name like "report[1].xml" is tried as itself before it is tried as a glob.
	file, err := tree.File(ctx, path)
	switch {
	case err == nil:
		return Outcome{Files: map[string]File{path: file}}, nil
	case !errors.Is(err, fs.ErrNotExist):
		return Outcome{}, err
	case render.QuoteGlob(path) == g.glob:
		return Outcome{}, nil
	default:
		return tree.Run(ctx, g.command)
	}
}

var globEscape = regexp.MustCompile(`\\(.)`)

func unquoteGlob(glob string) string {
	return globEscape.ReplaceAllString(glob, "$1")
}
