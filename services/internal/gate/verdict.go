package gate

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// A verdict goes into the event log and into prompts, so it stays small.
const (
	maxFindings = 10
	maxMessage  = 800
	maxOutput   = 4 << 10
	maxNames    = 20
	maxName     = 200
)

// totalSuffix ends the key that holds the length of a list that was cut.
const totalSuffix = "_total"

// judgement gathers a verdict. It passes if it has no finding, and findings
// keep their order, so the most telling is added first.
type judgement struct {
	kind     string
	findings []*eventsv1.Finding
	leftOut  int
	score    *float64
	details  map[string]*structpb.Value
}

func newJudgement(kind string) *judgement {
	return &judgement{kind: kind, details: map[string]*structpb.Value{}}
}

func (j *judgement) fail(format string, args ...any) {
	j.failAt("", 0, format, args...)
}

func (j *judgement) failAt(path string, line int, format string, args ...any) {
	if len(j.findings) == maxFindings {
		j.leftOut++
		return
	}
	message := shorten(fmt.Sprintf(format, args...), maxMessage)
	j.findings = append(j.findings, &eventsv1.Finding{Message: message, Path: validText(path), Line: int32(line)})
}

func (j *judgement) failed() bool {
	return len(j.findings) > 0
}

func (j *judgement) count(key string, n int) {
	j.details[key] = structpb.NewNumberValue(float64(n))
}

// names records the first few of a list, and its length if it is longer.
func (j *judgement) names(key string, names []string) {
	if len(names) == 0 {
		return
	}
	var list structpb.ListValue
	for _, name := range names[:min(len(names), maxNames)] {
		list.Values = append(list.Values, structpb.NewStringValue(shorten(name, maxName)))
	}
	j.details[key] = structpb.NewListValue(&list)
	if len(names) > maxNames {
		j.count(key+totalSuffix, len(names))
	}
}

func (j *judgement) output(text string) {
	if text = strings.TrimSpace(text); text != "" {
		j.details["output"] = structpb.NewStringValue(shorten(text, maxOutput))
	}
}

func (j *judgement) verdict() *eventsv1.Verdict {
	findings := j.findings
	if j.leftOut > 0 {
		findings = append(findings, &eventsv1.Finding{Message: fmt.Sprintf("and %d more", j.leftOut)})
	}
	return &eventsv1.Verdict{Gate: j.kind, Passed: !j.failed(), Score: j.score, Findings: findings, Details: &structpb.Struct{Fields: j.details}}
}

// shorten cuts out the middle, since causes come first and remedies and summaries last.
func shorten(text string, limit int) string {
	const gap = " […] "
	if text = validText(text); len(text) <= limit {
		return text
	}
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

func validText(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, string(utf8.RuneError)), "\x00", "")
}

// quoted shows a command or pattern on one short line.
func quoted(text string) string {
	return "`" + shorten(strings.Join(strings.Fields(text), " "), maxName) + "`"
}
