package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/toolresult"
)

const (
	// Many clients give a call up after a minute.
	usualWait, longestWait = 45, 600
	eventsKept             = 200
)

type loopArgs struct {
	LoopID string `json:"loop_id,omitempty" jsonschema:"default: the loop last started or resumed in this folder"`
}

func (l loopArgs) args() []string {
	if l.LoopID == "" {
		return nil
	}
	return []string{l.LoopID}
}

// asLoopTool makes a tool of a command that starts a loop, and then attends it
// after the call has returned, until the loop settles or the session ends.
func asLoopTool[In any](s *mcpSession, start func(*app, context.Context, In) (*servicev1.Loop, error)) mcp.ToolHandlerFor[In, toolresult.Loop] {
	return func(call context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, toolresult.Loop, error) {
		var said firstLines
		ctx, a := s.open(context.WithoutCancel(call), io.MultiWriter(&said, os.Stderr))
		outlive := context.AfterFunc(call, func() { a.fail(call.Err()) })
		view, err := start(a, ctx, in)
		if outlive(); err == nil {
			err = a.claim(view)
		}
		if err != nil {
			defer a.close()
			return nil, toolresult.Loop{}, toolError(ctx, err)
		}
		result := toolresult.LoopOf(view, said.take(), a.commandByID)
		s.loops.Go(func() {
			defer a.close()
			if err := toolError(ctx, a.attend(ctx, view, view.GetSeq(), false)); err != nil && err.Error() != "" {
				a.display.Say(fmt.Sprintf("loop %s: %v", view.GetId(), err))
			}
		})
		return nil, result, nil
	}
}

// firstLines keeps what a command says while it starts, such as its test command and its warnings.
type firstLines struct {
	mu    sync.Mutex
	lines []string
	taken bool
}

func (f *firstLines) Write(text []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.taken {
		f.lines = append(f.lines, progress.Line(string(text), 400))
	}
	return len(text), nil
}

func (f *firstLines) take() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.taken = true
	return f.lines
}

type startArgs struct {
	Pipeline string            `json:"pipeline" jsonschema:"a name from list_pipelines, such as bugfix, or the path of a pipeline file in the project"`
	Goal     string            `json:"goal,omitempty" jsonschema:"what to do. For a bug: what goes wrong, with an example"`
	Inputs   map[string]string `json:"inputs,omitempty" jsonschema:"the pipeline's inputs as text, by name"`
	Files    map[string]string `json:"files,omitempty" jsonschema:"inputs that are files or folders: by name, a path in the project"`
}

func (a *app) startTool(ctx context.Context, in startArgs) (*servicev1.Loop, error) {
	if err := a.project(); err != nil {
		return nil, err
	}
	var options runOptions
	enclosure := a.enclosure()
	refusal := enclosure.Admit(in.Pipeline)
	give := func(name, value string) {
		if strings.Contains(name, "=") {
			refusal = fmt.Errorf("%.60q cannot name an input; use letters, digits and underscores", name)
		}
		options.inputs = append(options.inputs, name+"="+value)
	}
	for name, text := range in.Inputs {
		if strings.HasPrefix(text, "@") {
			text = "@" + text
		}
		give(name, text)
	}
	for name, path := range in.Files {
		refusal = cmp.Or(refusal, enclosure.Admit(path))
		// Neither ~ nor @ means anything here.
		if !strings.HasPrefix(path, "/") && path != "" {
			path = "./" + path
		}
		give(name, "@"+path)
	}
	if refusal != nil {
		return nil, refusal
	}
	return a.start(ctx, in.Pipeline, in.Goal, options)
}

// commandByID is command for later, when the folder's latest loop may be another.
func (a *app) commandByID(verb, id string) string {
	return "agentloop " + a.globals + verb + " " + progress.Quote(id)
}

func (a *app) leftToAPerson(view *servicev1.Loop) error {
	return fmt.Errorf("loop %s waits for a person, and no tool can answer for them; ask the user to run `%s` in their own terminal", view.GetId(), a.commandByID("status", view.GetId()))
}

func (a *app) resumeTool(ctx context.Context, in loopArgs) (*servicev1.Loop, error) {
	view, err := a.find(ctx, in.args())
	switch {
	case err != nil:
		return nil, err
	case view.GetEscalation() != nil:
		return nil, a.leftToAPerson(view)
	case !view.GetInterrupted():
		return nil, fmt.Errorf("loop %s is %s, not interrupted; follow_loop shows it", view.GetId(), toolresult.ListedOf(view).Status)
	}
	if _, err := a.startWorker(ctx); err != nil {
		return nil, err
	}
	// With SeenSeq, an escalation that comes meanwhile stays.
	response, err := a.engine.Gateway.Resume(ctx, &servicev1.ResumeRequest{Id: view.GetId(), Pool: a.pool, By: person(), SeenSeq: view.GetSeq()})
	return response.GetLoop(), err
}

func (a *app) cancelTool(ctx context.Context, in loopArgs) (toolresult.Loop, error) {
	view, err := a.find(ctx, in.args())
	if view.GetEscalation() != nil || slices.ContainsFunc(view.GetStages(), (*servicev1.StageState).GetAwaitsApproval) {
		err = a.leftToAPerson(view)
	}
	if err == nil {
		_, err = a.engine.Gateway.Cancel(ctx, &servicev1.CancelRequest{Id: view.GetId(), By: person()})
	}
	if err != nil {
		return toolresult.Loop{}, err
	}
	view, lines, err := a.followFor(ctx, view.GetId(), view.GetSeq(), usualWait)
	if err == nil {
		a.etapas.Update(view)
	}
	return toolresult.LoopOf(view, lines, a.commandByID), err
}

type followArgs struct {
	loopArgs
	After       uint64 `json:"after,omitempty" jsonschema:"the cursor of an earlier result"`
	WaitSeconds *uint  `json:"wait_seconds,omitempty" jsonschema:"45 by default and 600 at most. 0 only looks"`
}

func (a *app) followTool(ctx context.Context, in followArgs) (toolresult.Loop, error) {
	view, err := a.find(ctx, in.args())
	if err != nil {
		return toolresult.Loop{}, err
	}
	view, lines, err := a.followFor(ctx, view.GetId(), in.After, min(*cmp.Or(in.WaitSeconds, new(uint(usualWait))), longestWait))
	return toolresult.LoopOf(view, lines, a.commandByID), err
}

// followFor returns a loop once it has settled or the time is up, with the last of its events after a seq.
func (a *app) followFor(ctx context.Context, id string, after uint64, seconds uint) (view *servicev1.Loop, lines []string, err error) {
	follow := func(ctx context.Context, wait bool) error {
		return a.watch(ctx, id, after, func(events []*eventsv1.Event, now *servicev1.Loop) bool {
			for _, event := range events {
				if after = event.GetSeq(); progress.Describe(event) != "" {
					lines = append(lines[max(0, len(lines)-eventsKept):], fmt.Sprintf("cycle %d: %s", event.GetCycle(), progress.Describe(event)))
				}
			}
			view = now
			return now == nil || wait && now.GetStatus() == eventsv1.Status_STATUS_RUNNING && !now.GetInterrupted()
		})
	}
	waiting, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	// Whatever ended the wait, one more look gives the loop as it is now, or the error.
	_ = follow(waiting, true)
	err = follow(ctx, false)
	return view, lines, err
}

type loopsResult struct {
	Loops []toolresult.Listed `json:"loops"`
}

func (a *app) loopsTool(ctx context.Context, _ struct{}) (result loopsResult, err error) {
	const shown = 20
	loops, err := a.list(ctx, &servicev1.ListLoopsRequest{}, selection{}, shown, false)
	for _, view := range loops {
		result.Loops = append(result.Loops, toolresult.ListedOf(view))
	}
	result.Loops, _ = toolresult.Fit(result.Loops, toolresult.Room)
	return result, err
}
