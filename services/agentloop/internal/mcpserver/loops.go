package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
)

const (
	// Many clients give a call up after a minute.
	usualWait, longestWait = 45, 600
	eventsKept             = 200
)

type loopArgs struct {
	LoopID string `json:"loop_id,omitempty" jsonschema:"default: the loop last started or resumed in this folder"`
}

// asLoopTool makes a tool of a command that starts a loop, and then attends it
// after the call has returned, until the loop settles or the session ends.
func asLoopTool[In any](s *session, start func(call, context.Context, In) (*servicev1.Loop, error)) mcp.ToolHandlerFor[In, loopResult] {
	return func(calling context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, loopResult, error) {
		var said firstLines
		ctx, c := s.open(context.WithoutCancel(calling), io.MultiWriter(&said, os.Stderr))
		outlive := context.AfterFunc(calling, func() { c.stop(calling.Err()) })
		view, err := start(c, ctx, in)
		if outlive(); err == nil {
			err = c.Claim(view)
		}
		if err != nil {
			defer c.close()
			return nil, loopResult{}, s.toolError(ctx, err)
		}
		result := loopOf(view, said.take(), c.Line)
		s.loops.Go(func() {
			defer c.close()
			if err := s.toolError(ctx, c.Attend(ctx, view)); err != nil && err.Error() != "" {
				c.Say(fmt.Sprintf("loop %s: %v", view.GetId(), err))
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

func (c call) startTool(ctx context.Context, in startArgs) (*servicev1.Loop, error) {
	enclosure, err := c.Enclosure()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(in.Inputs)), maps.Keys(in.Files)) {
		if strings.Contains(name, "=") {
			return nil, fmt.Errorf("%.60q cannot name an input; use letters, digits and underscores", name)
		}
	}
	for _, path := range slices.AppendSeq([]string{in.Pipeline}, maps.Values(in.Files)) {
		if err := enclosure.Admit(path); err != nil {
			return nil, err
		}
	}
	return c.Start(ctx, in.Pipeline, in.Goal, in.Inputs, in.Files)
}

func (c call) leftToAPerson(view *servicev1.Loop) error {
	return fmt.Errorf("loop %s waits for a person, and no tool can answer for them; ask the user to run `%s` in their own terminal", view.GetId(), c.Line("status", view.GetId()))
}

func (c call) resumeTool(ctx context.Context, in loopArgs) (*servicev1.Loop, error) {
	view, err := c.Find(ctx, in.LoopID)
	switch {
	case err != nil:
		return nil, err
	case view.GetEscalation() != nil:
		return nil, c.leftToAPerson(view)
	case !view.GetInterrupted():
		return nil, fmt.Errorf("loop %s is %s, not interrupted; follow_loop shows it", view.GetId(), listedOf(view).Status)
	}
	return c.Resume(ctx, view)
}

func (c call) cancelTool(ctx context.Context, in loopArgs) (loopResult, error) {
	view, err := c.Find(ctx, in.LoopID)
	if view.GetEscalation() != nil || slices.ContainsFunc(view.GetStages(), (*servicev1.StageState).GetAwaitsApproval) {
		err = c.leftToAPerson(view)
	}
	if err == nil {
		err = c.Cancel(ctx, view.GetId())
	}
	if err != nil {
		return loopResult{}, err
	}
	view, lines, err := c.followFor(ctx, view.GetId(), view.GetSeq(), usualWait)
	if err == nil {
		c.Record(view)
	}
	return loopOf(view, lines, c.Line), err
}

type followArgs struct {
	loopArgs
	After       uint64 `json:"after,omitempty" jsonschema:"the cursor of an earlier result"`
	WaitSeconds *uint  `json:"wait_seconds,omitempty" jsonschema:"45 by default and 600 at most. 0 only looks"`
}

func (c call) followTool(ctx context.Context, in followArgs) (loopResult, error) {
	view, err := c.Find(ctx, in.LoopID)
	if err != nil {
		return loopResult{}, err
	}
	view, lines, err := c.followFor(ctx, view.GetId(), in.After, min(*cmp.Or(in.WaitSeconds, new(uint(usualWait))), longestWait))
	return loopOf(view, lines, c.Line), err
}

// followFor returns a loop once it has settled or the time is up, with the last of its events after a seq.
func (c call) followFor(ctx context.Context, id string, after uint64, seconds uint) (view *servicev1.Loop, lines []string, err error) {
	follow := func(ctx context.Context, wait bool) error {
		return c.Watch(ctx, id, after, func(events []*eventsv1.Event, now *servicev1.Loop) bool {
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
	Loops []listedLoop `json:"loops"`
}

func (c call) loopsTool(ctx context.Context, _ struct{}) (result loopsResult, err error) {
	const shown = 20
	loops, err := c.Newest(ctx, shown)
	for _, view := range loops {
		result.Loops = append(result.Loops, listedOf(view))
	}
	result.Loops, _ = fit(result.Loops, resultRoom)
	return result, err
}
