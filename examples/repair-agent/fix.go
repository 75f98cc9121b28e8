package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// fix makes the first edit that passes the new test. It runs no other test.
func fix(ctx context.Context, given task, reported example) (string, error) {
	known, err := readCases(given.Cases)
	if err != nil {
		return "", err
	}
	found, err := findSuspects(ctx, reported)
	if err != nil {
		return "", err
	}
	queue, skipped := known.arrange(found.edits)
	var skips strings.Builder
	for _, refused := range skipped {
		fmt.Fprintf(&skips, " Skipped %s, refused in %s.", refused, known.refused[refused.change])
	}

	for i, trial := range queue {
		passed, err := found.test.passesWith(ctx, trial)
		if err != nil {
			return "", err
		}
		if !passed {
			continue
		}
		summary := fmt.Sprintf("Tried %d of %d edits; %s makes the new test pass.%s", i+1, len(found.edits), trial, &skips)
		if source, ok := known.proven[trial.change]; ok {
			summary += fmt.Sprintf(" The edit was tried early because it passed in %s.", source)
		}
		return summary, trial.writeTo(trial.file)
	}
	return "", blockedError(fmt.Sprintf("Tried %d of %d edits, and none makes the new test pass.%s", len(queue), len(found.edits), &skips))
}

// arrange sets aside the edits that were refused before, and puts first those that passed.
func (m memory) arrange(edits []edit) (queue, skipped []edit) {
	var proven, untried []edit
	for _, candidate := range edits {
		switch {
		case m.refused[candidate.change] != "":
			skipped = append(skipped, candidate)
		case m.proven[candidate.change] != "":
			proven = append(proven, candidate)
		default:
			untried = append(untried, candidate)
		}
	}
	return slices.Concat(proven, untried), skipped
}
