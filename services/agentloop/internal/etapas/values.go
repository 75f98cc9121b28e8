package etapas

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/story"
)

// Verdict is a gate's verdict.
type Verdict struct {
	Gate     string         `json:"gate"`
	Passed   bool           `json:"passed"`
	Score    *float64       `json:"score"`
	Findings []Finding      `json:"findings"`
	Details  map[string]any `json:"details"`
}

// Finding is one reason for a verdict.
type Finding struct {
	Message string `json:"message"`
	Path    string `json:"path"`
	Line    int32  `json:"line"`
}

// VerdictOf returns a verdict as scripts read it.
func VerdictOf(verdict *eventsv1.Verdict) Verdict {
	converted := Verdict{Gate: verdict.GetGate(), Passed: verdict.GetPassed(), Findings: []Finding{}, Details: verdict.GetDetails().AsMap()}
	if verdict.Score != nil {
		converted.Score = new(verdict.GetScore())
	}
	for _, finding := range verdict.GetFindings() {
		converted.Findings = append(converted.Findings, Finding{finding.GetMessage(), finding.GetPath(), finding.GetLine()})
	}
	return converted
}

// Word spells an enum's value for users.
func Word(value protoreflect.Enum) string { return story.Word(value) }

// List returns items as JSON should show them: never as null.
func List[T any](items []T) []T {
	return append([]T{}, items...)
}

// Marshal returns value as JSON with a final newline, on one line if indent is empty.
func Marshal(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
