package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

type result struct {
	Suite string `json:"suite"`
	Task  string `json:"task"`
	// Outcome is the loop's status, or its reason for calling a person.
	Outcome string `json:"outcome"`
	Cycles  int    `json:"cycles"`
	// Stopped has the findings on each output that the gates refused.
	Stopped []string `json:"stopped"`
	// AgentFailures has the cause of each attempt that never reached the gates.
	AgentFailures []string `json:"agent_failures"`
	InputTokens   int64    `json:"input_tokens"`
	OutputTokens  int64    `json:"output_tokens"`
	Seconds       float64  `json:"seconds"`
}

func (r result) String() string {
	return fmt.Sprintf("%s/%s: %s in cycle %d; %d stopped by gates, %d agent failures; %s",
		r.Suite, r.Task, r.Outcome, r.Cycles, len(r.Stopped), len(r.AgentFailures), duration(r.Seconds))
}

func duration(seconds float64) time.Duration { return time.Duration(seconds+0.5) * time.Second }

func ofSuite(results []result, suite string) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.Suite != suite })
}

// report prints a Markdown table with a row for each suite.
func report(out io.Writer, results []result) error {
	var table strings.Builder
	table.WriteString("| suite | tasks | passed on the first cycle | passed in the end | outputs stopped by gates | agent failures | blocked | tokens in | tokens out | time |\n")
	table.WriteString(strings.Repeat("|---", 10) + "|\n")
	var suites []string
	for _, r := range results {
		if !slices.Contains(suites, r.Suite) {
			suites = append(suites, r.Suite)
		}
	}
	for _, suite := range suites {
		var tasks, first, passed, stopped, failures, blocked int
		var sum result
		for _, r := range ofSuite(results, suite) {
			switch {
			case r.Outcome == "completed" && r.Cycles == 1:
				first++
				fallthrough
			case r.Outcome == "completed":
				passed++
			case r.Outcome == "blocked":
				blocked++
			}
			tasks, stopped, failures = tasks+1, stopped+len(r.Stopped), failures+len(r.AgentFailures)
			sum.InputTokens, sum.OutputTokens, sum.Seconds = sum.InputTokens+r.InputTokens, sum.OutputTokens+r.OutputTokens, sum.Seconds+r.Seconds
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %d | %d | %d | %d | %d | %d | %s |\n",
			suite, tasks, first, passed, stopped, failures, blocked, sum.InputTokens, sum.OutputTokens, duration(sum.Seconds))
	}
	_, err := io.WriteString(out, table.String())
	return err
}

func save(path string, results []result) error {
	text, err := json.MarshalIndent(results, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}
