package cli

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/caselint"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

type faultJSON struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Level  string `json:"level"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

func (a *app) lintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lint [FILE...]",
		Short: "Check case files, or all the cases",
		Long:  "Check case files, or all the cases.\n\nAn error makes the exit status 2, and a warning leaves it 0.",
		RunE: func(command *cobra.Command, files []string) error {
			if err := a.project(); err != nil {
				return err
			}
			linter := &caselint.Linter{MaxCaseBytes: a.settings.Limits.Case}
			if err := a.lint(command.Context(), linter, files); err != nil {
				return err
			}
			return a.reportFaults(linter)
		},
	}
}

func (a *app) lint(ctx context.Context, linter *caselint.Linter, files []string) error {
	memoryDir := filepath.Join(a.dir, embedded.MemoryDir)
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	if len(files) == 0 && a.onServer() {
		return a.lintServer(ctx, linter)
	}
	if len(files) == 0 && exists(memoryDir) {
		linter.Path(memoryDir, memoryDir)
	}
	for _, file := range files {
		if inside := filepath.Join(memoryDir, file); !exists(file) && exists(inside) && !a.onServer() {
			file = inside
		}
		if exists(file) {
			linter.Path(memoryDir, file)
			continue
		}
		found, text, err := a.readCase(ctx, file)
		if err != nil {
			return err
		}
		linter.Case(found.GetFile(), []byte(text))
	}
	return nil
}

func (a *app) lintServer(ctx context.Context, linter *caselint.Linter) error {
	if err := a.connectToRead(ctx); err != nil {
		return err
	}
	return remote.EachCase(ctx, a.cases(), a.remote.Namespace, func(file, text string, maxBytes int64) error {
		linter.MaxCaseBytes = maxBytes
		linter.Case(file, []byte(text))
		return nil
	})
}

func (a *app) reportFaults(linter *caselint.Linter) error {
	all, counts := []faultJSON{}, map[string]int{}
	for _, finding := range linter.Findings() {
		level, place := "warning", finding.File
		if finding.Fatal {
			level = "error"
		}
		if finding.Inside && !a.onServer() {
			place = path.Join(embedded.MemoryDir, place)
		}
		counts[level]++
		all = append(all, faultJSON{finding.File, finding.Line, level, finding.Cause, finding.Remedy})
		if !a.json {
			fmt.Fprintf(a.out, "%s:%d: %s: %s\n", shownName(place), finding.Line, level, faultText(finding.Fault))
		}
	}
	if a.json {
		if err := a.printJSON(all); err != nil {
			return err
		}
	}
	a.display.Say(fmt.Sprintf("Checked %s: %s, %s.", progress.Count(linter.Checked, "file"), progress.Count(counts["error"], "error"), progress.Count(counts["warning"], "warning")))
	if counts["error"] > 0 {
		return &exitError{code: exitBadInput}
	}
	return nil
}

func faultText(fault casefile.Fault) string {
	return progress.Clean(fault.Cause + "; " + fault.Remedy)
}
