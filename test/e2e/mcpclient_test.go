package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// mcpClient is the official Python client, with `agentloop mcp` behind it.
type mcpClient struct {
	*project
	calls   io.WriteCloser
	results *bufio.Reader
	tools   []struct{ Name string }
	// leave ends the session as a client does.
	leave func()
}

type toolArgs = map[string]any

type mcpLoop struct {
	LoopID               string `json:"loop_id"`
	Status, Reason, Next string
	Cursor               int
	Events               []string
	Stages               []struct {
		Status   string
		Findings []string
	}
}

// mcp starts a session. The mode "legacy" has the handshake of the protocol's earlier versions.
func (p *project) mcp(mode string) *mcpClient {
	p.Helper()
	needs(p, python())
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	command := exec.CommandContext(ctx, python(), filepath.Join(repoRoot, "test/mcp/client.py"), mode, filepath.Join(binDir, "agentloop"), "mcp")
	log, err := os.Create(filepath.Join(p.box, "mcp.log"))
	equal(p, err, nil)
	defer log.Close()
	command.Dir, command.Env, command.Stderr = p.dir, p.env, log
	calls, _ := command.StdinPipe()
	results, _ := command.StdoutPipe()
	equal(p, command.Start(), nil)
	c := &mcpClient{project: p, calls: calls, results: bufio.NewReader(results), leave: sync.OnceFunc(func() {
		defer cancel()
		_ = calls.Close()
		if rest, _ := io.ReadAll(results); command.Wait() != nil || len(rest) > 0 {
			p.Errorf("the client ended badly: %s\n%s", rest, p.boxed("mcp.log"))
		}
	})}
	p.Cleanup(c.leave)
	c.tools = decode[struct{ Tools []struct{ Name string } }](p, c.line()).Tools
	return c
}

func (c *mcpClient) line() string {
	c.Helper()
	line, err := c.results.ReadString('\n')
	if err != nil {
		c.Fatalf("the client has gone: %v\n%s", err, c.boxed("mcp.log"))
	}
	return line
}

func (c *mcpClient) answer(wantError bool, tool string, args toolArgs) string {
	c.Helper()
	equal(c, json.NewEncoder(c.calls).Encode(toolArgs{"tool": tool, "arguments": args}), nil)
	result := decode[struct {
		IsError bool
		Content []struct{ Text string }
	}](c, c.line())
	if len(result.Content) != 1 || result.IsError != wantError || len(result.Content[0].Text) > 32<<10 {
		c.Fatalf("%s %.200v gave %.2000v", tool, args, result)
	}
	return result.Content[0].Text
}

func (c *mcpClient) call(tool string, args toolArgs) string {
	c.Helper()
	return c.answer(false, tool, args)
}

func (c *mcpClient) refused(tool string, args toolArgs) string {
	c.Helper()
	return c.answer(true, tool, args)
}

func (c *mcpClient) loop(tool string, args toolArgs) mcpLoop {
	c.Helper()
	return decode[mcpLoop](c, c.call(tool, args))
}

// settled follows the latest loop to its end, or to a person.
func (c *mcpClient) settled() mcpLoop {
	c.Helper()
	return c.loop("follow_loop", toolArgs{"wait_seconds": 170})
}

func (l mcpLoop) story() string { return strings.Join(l.Events, "\n") }
