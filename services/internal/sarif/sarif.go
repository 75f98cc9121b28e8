// Package sarif reads what linters report in SARIF 2.
package sarif

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Levels are in order of severity.
var Levels = []string{"none", "note", "warning", "error"}

// Result is one complaint.
type Result struct {
	Rule, Level, Message, Path string
	Line                       int
	// Suppressed says that somebody has accepted it, or that it is mended.
	Suppressed bool
}

// Report is the content of a SARIF file.
type Report struct {
	Results []Result
	// Problems say why the results may be incomplete.
	Problems []string
}

const maxSpelled = 16 << 10

var (
	logStart    = regexp.MustCompile(`(?m)^\s*\{`)
	placeholder = regexp.MustCompile(`\{\d+\}`)
)

// Parse reads a report. A runner's banner may come before it, and a summary after.
func Parse(text string) (Report, error) {
	start := logStart.FindStringIndex(text)
	if start == nil {
		return Report{}, errors.New("it holds no JSON object")
	}
	var log struct {
		Version string
		Runs    []run
	}
	err := json.NewDecoder(strings.NewReader(text[start[0]:])).Decode(&log)
	switch {
	case strings.HasPrefix(log.Version, "1."):
		return Report{}, fmt.Errorf("it is SARIF %s, and only version 2 is read", log.Version)
	case err != nil:
		return Report{}, fmt.Errorf("it is damaged or cut short: %w", err)
	case len(log.Runs) == 0:
		return Report{}, errors.New(`it has no "runs", so no linter ran`)
	}
	var report Report
	for _, run := range log.Runs {
		report.Problems = append(report.Problems, run.problems()...)
		rules := run.rulebook()
		for _, result := range run.Results {
			report.Results = append(report.Results, run.resolve(result, rules))
		}
	}
	return report, nil
}

func (r run) problems() []string {
	var problems []string
	tool := cmp.Or(r.Tool.Driver.Name, "the linter")
	for _, invocation := range r.Invocations {
		for _, notice := range slices.Concat(invocation.ToolExecutionNotifications, invocation.ToolConfigurationNotifications) {
			if strings.EqualFold(notice.Level, "error") {
				problems = append(problems, tool+" met an error: "+notice.Message.Text)
			}
		}
		if succeeded := invocation.ExecutionSuccessful; succeeded != nil && !*succeeded && len(problems) == 0 {
			problems = append(problems, tool+" says that its run failed")
		}
	}
	// By the standard, a clean run has an empty list.
	if r.Results == nil && len(problems) == 0 {
		problems = append(problems, tool+` gave no "results", which says that it did not finish`)
	}
	return problems
}

func (r run) resolve(found result, rules rulebook) Result {
	rule := rules.ruleOf(found)
	resolved := Result{
		Rule: cmp.Or(found.RuleID, found.Rule.ID, rule.ID), Level: rules.levelOf(found, rule), Message: found.Message.spell(rule),
		Suppressed: found.BaselineState == "absent" || len(found.Suppressions) > 0 &&
			!slices.ContainsFunc(found.Suppressions, func(s suppression) bool { return s.Status == "rejected" || s.Status == "underReview" }),
	}
	if len(found.Locations) > 0 {
		place := found.Locations[0].PhysicalLocation
		uri := place.ArtifactLocation.URI
		if artifact, ok := at(r.Artifacts, place.ArtifactLocation.Index); ok && uri == "" {
			uri = artifact.Location.URI
		}
		resolved.Path, resolved.Line = strings.TrimPrefix(uri, "file://"), place.Region.StartLine
		if plain, err := url.PathUnescape(resolved.Path); err == nil {
			resolved.Path = plain
		}
	}
	return resolved
}

// spell fills in {0} and the like. One argument may be named many times, so what they add is bounded.
func (m message) spell(of rule) string {
	text := cmp.Or(m.Text, of.MessageStrings[m.ID].Text, m.Markdown, of.ShortDescription.Text, "no message was given")
	if len(m.Arguments) == 0 {
		return text
	}
	room := maxSpelled
	return placeholder.ReplaceAllStringFunc(strings.ToValidUTF8(text[:min(len(text), maxSpelled)], ""), func(mark string) string {
		index, err := strconv.Atoi(mark[1 : len(mark)-1])
		if argument, given := at(m.Arguments, &index); err == nil && given && len(argument) <= room {
			room -= len(argument)
			return argument
		}
		return mark
	})
}

func at[T any](items []T, index *int) (item T, ok bool) {
	if index == nil || *index < 0 || *index >= len(items) {
		return item, false
	}
	return items[*index], true
}
