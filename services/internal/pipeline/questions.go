package pipeline

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
)

const judgeTimeout = 10 * time.Minute

// Aside returns a question that the loop can do without. It is answered from its
// prompt alone, so a model gets no tools.
func Aside(agent *eventsv1.Agent) *eventsv1.Question {
	agent = proto.CloneOf(agent)
	if model := agent.GetModel(); model != nil {
		model.WithoutTools, model.Mcp = true, nil
	}
	return &eventsv1.Question{Agent: agent, Optional: true}
}

// ForJudge returns a gate's question, which the loop cannot do without.
func ForJudge(agent *eventsv1.Agent, asked gate.Question) *eventsv1.Question {
	question := Aside(agent)
	question.Name, question.Role, question.Purpose, question.Optional = "judge", "Impartial Judge", "asking the judge", false
	question.Prompt, question.Output, question.Timeout = asked.Prompt, asked.Output, durationpb.New(judgeTimeout)
	return question
}
