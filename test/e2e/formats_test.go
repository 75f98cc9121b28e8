package e2e

import (
	"fmt"
	"strings"
)

// These are the JSON formats as users' scripts would declare them.

type state struct {
	Project      string
	LoopVersion  string `json:"loop_version"`
	CurrentStage string `json:"current_stage"`
	LoopID       string `json:"loop_id"`
	Goal, Status string
	Phase        string
	TraceID      string  `json:"trace_id"`
	CompletedAt  *string `json:"completed_at"`
	Escalation   *struct{ Reason, Detail string }
	Waiting      *struct{ For, Since string }
	Artifacts    []string
	Stages       []stage
	Metrics      struct {
		TotalCycles  int     `json:"total_cycles"`
		Harvested    int     `json:"positive_patterns_harvested"`
		Avoided      int     `json:"negative_patterns_avoided"`
		InputTokens  int     `json:"input_tokens"`
		OutputTokens int     `json:"output_tokens"`
		CostUSD      float64 `json:"cost_usd"`
	}
}

type stage struct {
	ID, Role, Status, Input string
	Output                  *string
	MemoryConsulted         []string `json:"memory_consulted"`
	PassCriteria            []string `json:"pass_criteria"`
	Attempts                int
	Evidence                []verdict
	Approval                *struct {
		By, Reason string
		Override   bool
	}
}

type verdict struct {
	Gate     string
	Passed   bool
	Findings []struct {
		Message, Path string
		Line          int
	}
	Details map[string]any
}

type event struct {
	Seq, Cycle               int
	Time, Type, Phase, Stage string
}

type task struct {
	LoopID                      string `json:"loop_id"`
	Stage, Role, Goal, Feedback string
	Cycle                       int
	Inputs                      map[string]string
	Outputs                     []string
	Cases                       []struct{ File, Type, Title, Path string }
}

// stages spells each stage as id:status:attempts.
func (s state) stages() string {
	var all []string
	for _, stage := range s.Stages {
		all = append(all, fmt.Sprintf("%s:%s:%d", stage.ID, stage.Status, stage.Attempts))
	}
	return strings.Join(all, " ")
}

// refusals spells every finding of a failed gate as "gate: message".
func (s state) refusals() string {
	var all []string
	for _, stage := range s.Stages {
		for _, verdict := range stage.Evidence {
			for _, finding := range verdict.Findings {
				if !verdict.Passed {
					all = append(all, verdict.Gate+": "+finding.Message)
				}
			}
		}
	}
	return strings.Join(all, "\n")
}

// oneStage is a pipeline whose agent, a shell line, must write "good" to out.txt.
// Top holds more keys for the pipeline, and more for the stage.
func oneStage(agent, top, more string) map[string]string {
	return map[string]string{"p.yaml": fmt.Sprintf(`
agents: {default: {command: %q}}
%s
stages:
  - id: write
    role: Careful Writer
    prompt: "Write about {{.goal}}"
    outputs: [out.txt]
    %s
    gates: [file: {path: out.txt, contains: good}]
`, agent, top, more)}
}

// waitFor is a shell line that waits until a file is in the box.
func waitFor(name string) string {
	return `while [ ! -e "$BOX/` + name + `" ]; do sleep 0.02; done`
}
