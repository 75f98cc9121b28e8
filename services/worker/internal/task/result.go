package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const (
	maxResultBytes = 1 << 20
	maxLessons     = 5
	// maxCount keeps a loop's totals from overflowing.
	maxCount = 1e12
)

// resultJSON is what an agent may write about its work.
type resultJSON struct {
	Summary string     `json:"summary"`
	Blocked reason     `json:"blocked"`
	Usage   *usageJSON `json:"usage"`
	Lessons []struct {
		Type    string `json:"type"`
		Title   string `json:"title"`
		Trigger string `json:"trigger"`
		Pattern string `json:"pattern"`
		Do      texts  `json:"do"`
		Dont    texts  `json:"dont"`
	} `json:"lessons"`
}

type usageJSON struct {
	InputTokens  float64  `json:"input_tokens"`
	OutputTokens float64  `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
}

var lessonTypes = map[string]eventsv1.CaseType{
	"positive": eventsv1.CaseType_CASE_TYPE_POSITIVE, "ポジティブ": eventsv1.CaseType_CASE_TYPE_POSITIVE,
	"negative": eventsv1.CaseType_CASE_TYPE_NEGATIVE, "ネガティブ": eventsv1.CaseType_CASE_TYPE_NEGATIVE,
}

// readResult adds the agent's account to work. The gates alone judge the work,
// so what cannot be read is only noted in the log. It returns what the agent says it used.
func (r *run) readResult(space *workspace.Workspace, work *eventsv1.Work) *usageJSON {
	content, err := space.Read(resultFile, maxResultBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var text string
	if err == nil {
		text, err = textfile.Decode(content)
	}
	var result resultJSON
	if err == nil {
		// A field of the wrong type is skipped, and the rest still read.
		err = json.Unmarshal([]byte(text), &result)
	}
	if err != nil {
		fmt.Fprintf(r.log, "\nagentloop: %s was not read in full: %v\n", resultFile, err)
	}
	work.Summary, work.Blocked = strings.TrimSpace(result.Summary), strings.TrimSpace(string(result.Blocked))
	for i, lesson := range result.Lessons {
		kind, known := lessonTypes[strings.ToLower(strings.TrimSpace(lesson.Type))]
		if !known || strings.TrimSpace(lesson.Title) == "" || i >= maxLessons {
			fmt.Fprintf(r.log, "\nagentloop: lesson %d of %s was left out: a stage may give %d, each with a title and the type positive or negative\n",
				i+1, resultFile, maxLessons)
			continue
		}
		work.Lessons = append(work.Lessons, &eventsv1.Lesson{
			Type: kind, Title: lesson.Title, Trigger: lesson.Trigger, Pattern: lesson.Pattern, Do: lesson.Do, Dont: lesson.Dont,
		})
	}
	return result.Usage
}

// countOwnUsage is for an agent whose calls the worker cannot see.
func (r *run) countOwnUsage(usage *usageJSON) {
	if usage != nil {
		bounded := func(n float64) float64 { return min(max(n, 0), maxCount) }
		r.meter.Add(&eventsv1.Usage{
			InputTokens: int64(bounded(usage.InputTokens)), OutputTokens: int64(bounded(usage.OutputTokens)), CostUsd: bounded(*cmp.Or(usage.CostUSD, new(0.0))),
		}, usage.CostUSD != nil)
	}
}

// reason is text. Agents also write true and false.
type reason string

func (r *reason) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	switch value := value.(type) {
	case nil:
	case string:
		*r = reason(value)
	case bool:
		if value {
			*r = "no reason was given"
		}
	default:
		*r = reason(data)
	}
	return err
}

// texts is a list of texts, or one.
type texts []string

func (t *texts) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if text, ok := item.(string); ok && strings.TrimSpace(text) != "" {
			*t = append(*t, text)
		}
	}
	return err
}
