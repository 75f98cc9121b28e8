package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// maxReport bounds a report, which is parsed in memory.
const maxReport = 256 << 20

// standardOutput is the name under which a command's output is read as a report.
const standardOutput = "the command's output"

// unreadable is a report that cannot be judged.
type unreadable struct {
	name, reason string
	// foreign says that it is in no format of report, as a runner's output is when nothing builds.
	foreign bool
}

// readReports merges reports, given by name.
func readReports(ctx context.Context, files map[string]File) (merged testreport.Report, bad []unreadable, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		if file != nil && file.Size() > maxReport {
			bad = append(bad, unreadable{name: name, reason: fmt.Sprintf("it is larger than %d MiB", maxReport>>20)})
			continue
		}
		text, err := readUpTo(ctx, file, 2*maxReport) // Decoding may lengthen it.
		if err != nil {
			return merged, nil, err
		}
		report, unparsed := testreport.Parse(text)
		if unparsed != nil {
			bad = append(bad, unreadable{name, unparsed.Error(), errors.Is(unparsed, testreport.ErrUnknownFormat)})
		}
		merged.Add(report)
	}
	return merged, bad, nil
}

// failureOutput shares the room for output among the first few failures.
func failureOutput(problems []testreport.Problem, tests []testreport.Test) string {
	const shown = 4
	var parts []string
	for _, problem := range problems[:min(len(problems), shown)] {
		if problem.Output != "" && !slices.Contains(parts, problem.Output) {
			parts = append(parts, problem.Output)
		}
	}
	for _, test := range tests {
		if len(parts) < shown && strings.TrimSpace(test.Output) != "" {
			parts = append(parts, test.ID()+"\n"+test.Output)
		}
	}
	for i, part := range parts {
		excerpt := plaintext.Excerpt{Limit: maxOutput/len(parts) - len("\n\n")}
		excerpt.Add(strings.TrimSpace(part))
		parts[i] = excerpt.String()
	}
	return strings.Join(parts, "\n\n")
}

func idsOf(tests []testreport.Test) []string {
	ids := make([]string, len(tests))
	for i, test := range tests {
		ids[i] = test.ID()
	}
	return ids
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func isFailed(test testreport.Test) bool {
	return test.Status == testreport.Failed
}
