package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	rootCauseFile = "root-cause.md"
	testNotesFile = "test-notes.md"
	summaryFile   = "fix-summary.md"
)

// suspectLine matches a line that findRootCause lists.
var suspectLine = regexp.MustCompile("(?m)^- (.+?):([0-9]+): `(.*)`$")

// findRootCause names the lines on which a small edit gives the wanted value.
func findRootCause(ctx context.Context, _ task, reported example) (string, error) {
	found, err := findSuspects(ctx, reported)
	if err != nil {
		return "", err
	}
	var lines []string
	for _, trial := range found.edits {
		line := fmt.Sprintf("- %s:%d: `%s`\n", trial.file, trial.line, trial.before)
		if slices.Contains(lines, line) {
			continue
		}
		passed, err := found.test.passesWith(ctx, trial)
		if err != nil {
			return "", err
		}
		if passed {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return "", blockedError(fmt.Sprintf("none of %d small edits makes `%s` return %s, so the cause is beyond repair-agent", len(found.edits), reported.call, reported.want))
	}

	trace := "runs " + strings.Join(found.functions, ", ")
	if len(found.functions) == 0 {
		trace = "crashes or hangs, so the whole module was searched"
	}
	note := fmt.Sprintf("`%s` %s. It returns the wanted %s after one small edit to:\n\n%s", reported.call, trace, reported.want, strings.Join(lines, ""))
	if len(lines) > 1 {
		note += "\nThe example alone cannot tell which of these lines is at fault.\n"
	}
	summary := fmt.Sprintf("Narrowed the cause to %d of the module's lines.", len(lines))
	return summary, os.WriteFile(rootCauseFile, []byte(note), 0o644)
}

// runSuite records what the whole suite says of the fix.
func runSuite(ctx context.Context, given task, reported example) (string, error) {
	command := given.Inputs["test_command"]
	output, err := exec.CommandContext(ctx, "sh", "-c", command).CombinedOutput()
	outcome := "passed"
	if err != nil {
		outcome = fmt.Sprintf("failed (%v)", err)
	}
	summary := fmt.Sprintf("Ran `%s`, which %s. Added no test.", command, outcome)
	note := fmt.Sprintf("%s\n\n```\n%s```\n\nThe only new check is that `%s` returns %s. "+
		"repair-agent cannot know what other inputs should return, so the fix may be wrong where the suite is silent.\n",
		summary, output, reported.call, reported.want)
	return summary, os.WriteFile(testNotesFile, []byte(note), 0o644)
}

// document sums up the fix, which it finds as the suspect line that has changed.
func document(_ context.Context, _ task, reported example) (string, error) {
	rootCause, err := os.ReadFile(rootCauseFile)
	if err != nil {
		return "", err
	}
	var note bytes.Buffer
	fmt.Fprintf(&note, "Make %s return %s\n\n", reported.call, reported.want)
	for _, suspect := range suspectLine.FindAllStringSubmatch(string(rootCause), -1) {
		file, before := suspect[1], suspect[3]
		now, err := readLine(file, suspect[2])
		if err != nil {
			return "", err
		}
		if made := newChange(file, before, now); made.after != made.before {
			fmt.Fprintf(&note, "In %s, `%s` became `%s`.\n", file, made.before, made.after)
		}
	}
	fmt.Fprintf(&note, "%s failed before and passes now.\n\nThe edit was found by search, not by reading the code: check that it is what was meant.\n", reported.testName())
	return "Wrote " + summaryFile + ". Did not check the project's documents.", os.WriteFile(summaryFile, note.Bytes(), 0o644)
}

func readLine(file, number string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	lines := strings.Split(string(text), "\n")
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(lines) {
		return "", fmt.Errorf("%s has no line %s", file, number)
	}
	return lines[n-1], nil
}
