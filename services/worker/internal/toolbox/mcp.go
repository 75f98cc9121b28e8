package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/worker/internal/model"
)

const (
	// connectTimeout allows for a launcher such as npx that downloads the server first.
	connectTimeout = 2 * time.Minute
	maxToolName    = 64
)

// Server is an MCP server: a URL, or else a command that speaks on its standard streams.
type Server struct {
	Name       string
	URL, Token string
	Command    sandbox.Command
}

// Connect adds a server's tools, each named server__tool. A command runs until
// ctx ends or the Box is closed.
func (b *Box) Connect(ctx context.Context, server Server) error {
	var transport mcp.Transport
	ended := func() string { return "" }
	if server.URL == "" {
		transport, ended = b.start(ctx, server.Command)
	} else {
		at, err := url.Parse(server.URL)
		if err != nil {
			return fmt.Errorf("the url of MCP server %s is not valid", server.Name)
		}
		transport = &mcp.StreamableClientTransport{
			Endpoint: server.URL, HTTPClient: &http.Client{Transport: bearer{at, server.Token}}, DisableStandaloneSSE: true,
		}
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agentloop", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return fmt.Errorf("MCP server %s did not answer (%s); check its entry under the agent's mcp", server.Name, cmp.Or(ended(), err.Error()))
	}
	b.closers = append(b.closers, func() { _ = session.Close() })
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("MCP server %s did not list its tools: %w", server.Name, err)
		}
		b.tools = append(b.tools, b.remoteTool(server.Name, session, offered))
	}
	return nil
}

// start runs a server in the sandbox. ended stops it, and says how it failed if it did so by itself.
func (b *Box) start(ctx context.Context, command sandbox.Command) (transport mcp.Transport, ended func() string) {
	ctx, cancel := context.WithCancel(ctx)
	stdin, requests := io.Pipe()
	answers, stdout := io.Pipe()
	command.Stdin, command.Stdout, command.Timeout = stdin, stdout, 0
	var failure string
	done := make(chan struct{})
	go func() {
		defer close(done)
		switch exit, err := sandbox.Run(ctx, command); {
		case ctx.Err() != nil:
		case err != nil:
			failure = err.Error()
		default:
			failure = cmp.Or(exit.StartError, fmt.Sprintf("it exited with status %d, and the log has what it printed", exit.Code))
		}
		_, _ = stdin.Close(), stdout.Close()
	}()
	ended = func() string {
		cancel()
		_ = answers.Close()
		<-done
		return failure
	}
	b.closers = append(b.closers, func() { ended() })
	return &mcp.IOTransport{Reader: answers, Writer: requests}, ended
}

// bearer sends a token to one server, and not to where that redirects.
type bearer struct {
	at    *url.URL
	token string
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b.token != "" && request.URL.Scheme == b.at.Scheme && request.URL.Host == b.at.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return http.DefaultTransport.RoundTrip(request)
}

var notInToolNames = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func (b *Box) remoteTool(server string, session *mcp.ClientSession, offered *mcp.Tool) tool {
	name := notInToolNames.ReplaceAllString(server+"__"+offered.Name, "_")
	if len(name) > maxToolName || b.index(name) >= 0 {
		sum := sha256.Sum256([]byte(server + "\x00" + offered.Name))
		name = fmt.Sprintf("%.*s_%x", maxToolName-9, name, sum[:4])
	}
	// Providers refuse a schema without these, though MCP allows it.
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	if given, ok := offered.InputSchema.(map[string]any); ok {
		maps.Copy(schema, given)
	}
	described := model.Tool{Name: name, Description: cmp.Or(offered.Description, offered.Name), Schema: schema}
	return tool{described, func(ctx context.Context, arguments map[string]any, limit int) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: offered.Name, Arguments: arguments})
		if err != nil {
			return "", fmt.Errorf("MCP server %s failed: %s", server, shorten(err.Error(), limit))
		}
		text := b.fit(resultText(result), limit)
		if result.IsError {
			return "", errors.New(text)
		}
		return text, nil
	}}
}

func resultText(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		part := "[content that is not text was left out]"
		switch content := content.(type) {
		case *mcp.TextContent:
			part = content.Text
		case *mcp.ResourceLink:
			part = content.URI
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				part = cmp.Or(content.Resource.Text, part)
			}
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		text, _ := json.Marshal(result.StructuredContent) // It came from JSON.
		return string(text)
	}
	return strings.Join(parts, "\n")
}
