package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/outage"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
	"github.com/agentloop-dev/agentloop/services/worker/internal/conversation"
	"github.com/agentloop-dev/agentloop/services/worker/internal/meter"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
	"github.com/agentloop-dev/agentloop/services/worker/internal/toolbox"
)

// modelRun is one task being done by the built-in agent.
type modelRun struct {
	*run
	agent  *eventsv1.ModelAgent
	client *model.Client
	tree   []*eventsv1.FileChange
	space  *workspace.Workspace
	tools  *toolbox.Box
	// unseen holds the files that the prompt could not show whole.
	unseen map[string]bool
}

func (r agentRun) Converse(ctx context.Context, agent *eventsv1.ModelAgent) (err error) {
	m := &modelRun{run: r.run, agent: agent, tree: r.tree}
	if m.client, err = model.New(agent, secretVariable); err != nil {
		return err
	}
	if m.space, err = r.open(ctx, r.tree); err != nil {
		return err
	}
	defer func() { release(m.space, err) }()
	m.tools, err = toolbox.Open(m.space.Dir(), func(line string) sandbox.Command { return r.command(m.space, r.shell(m.space.Dir(), line)) })
	if err != nil {
		return err
	}
	defer m.tools.Close()
	if agent.GetWithoutCommands() {
		m.tools.ForbidCommands()
	}

	timeout := r.task.GetTimeout().AsDuration()
	limited, cancel := r.meter.WithTimeout(ctx, timeout)
	defer cancel()
	ending, err := m.converse(limited)
	if err != nil && errors.Is(context.Cause(limited), meter.ErrTimedOut) {
		ending.Failure = loop.TimedOut(timeout)
	} else if err != nil {
		return err
	}
	r.readResult(m.space, r.work)
	r.work.Blocked, r.work.Failure = cmp.Or(r.work.GetBlocked(), ending.Blocked), ending.Failure
	return m.handIn(ctx, ending, r.work)
}

func (m *modelRun) converse(ctx context.Context) (conversation.Ending, error) {
	assignment, err := m.assignment(ctx)
	if err != nil {
		return conversation.Ending{}, err
	}
	config := conversation.Config{
		Ask: m.ask, Use: m.useTool, Log: m.log, MaxTurns: int(m.agent.GetMaxTurns()),
		Brief:  func(withTools bool, room int) (string, string, error) { return m.brief(assignment, withTools, room) },
		Remind: func(ending conversation.Ending) string { return m.remind(ctx, ending) },
	}
	if size := m.agent.GetContextTokens(); size > 0 {
		config.ContextTokens = max(size-model.AnswerTokens(m.agent), size/2)
	}
	if !m.agent.GetWithoutTools() {
		config.Tools = m.tools
		// No server may still be writing when the files are gathered.
		defer m.tools.Disconnect()
		if err := m.connect(ctx); err != nil {
			return conversation.Ending{}, err
		}
	}
	return conversation.Run(ctx, config)
}

func (m *modelRun) ask(ctx context.Context, request model.Request, out io.Writer) (reply *model.Reply, err error) {
	request.CacheKey = blob.Hash([]byte(m.task.GetLoopId() + "/" + m.task.GetStage()))[:32]
	err = m.meter.Call(ctx, m.client.Provider(), func(ctx context.Context) (_ *eventsv1.Usage, err error) {
		traced := m.traceCall(ctx, request)
		reply, err = m.client.Answer(ctx, request, out)
		traced(reply, err)
		if met, ok := errors.AsType[*outage.Error](err); ok {
			fmt.Fprintf(out, "\nagentloop: %s\n", met.Cause)
		}
		return reply.Usage, err
	})
	return reply, err
}

func (m *modelRun) connect(ctx context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(m.agent.GetMcp())) {
		spec := m.agent.GetMcp()[name]
		server := toolbox.Server{Name: name, URL: spec.GetUrl(), Token: secretVariable(spec.GetTokenEnv())}
		if spec.GetTokenEnv() != "" && server.Token == "" {
			return outage.Permanent("MCP server %s needs a token, and %s is not set; export it, then resume", name, spec.GetTokenEnv())
		}
		if server.URL == "" {
			server.Command = m.command(m.space, m.argv(m.space.Dir(), spec.GetCommand()))
			server.Command.Env = append(server.Command.Env, slices.DeleteFunc(sandbox.Environment(spec.GetEnv()), func(variable string) bool {
				name, _, _ := strings.Cut(variable, "=")
				return !slices.Contains(spec.GetEnv(), name)
			})...)
		}
		if err := m.tools.Connect(ctx, server); err != nil {
			return err
		}
	}
	return nil
}
