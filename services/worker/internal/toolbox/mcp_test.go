package toolbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serveArgument makes the test binary an MCP server.
const serveArgument = "serve-mcp"

func shopServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	add := func(name string, answer func(item string) (string, error)) {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, _ *mcp.CallToolRequest, in struct {
			Item string `json:"item,omitempty"`
		},
		) (*mcp.CallToolResult, any, error) {
			text, err := answer(in.Item)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	add("price.get", func(item string) (string, error) { return item + " costs 5", nil })
	add("price_get", func(string) (string, error) { return "", errors.New("sold out") })
	add("catalogue"+strings.Repeat("s", 70), func(string) (string, error) { return strings.Repeat("tea\n", 5000), nil })
	add("pid", func(string) (string, error) { return fmt.Sprint(os.Getpid()), nil })
	add("crash", func(string) (string, error) { panic("as asked") })
	return server
}

func serveOnStandardStreams() {
	_ = shopServer().Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

func (b bench) startShop() {
	b.Helper()
	binary, err := os.Executable()
	b.must(err)
	b.must(b.Connect(b.Context(), Server{Name: "shop", Command: b.command(binary, serveArgument)}))
}

func TestAServerProcessLendsItsToolsAndEndsWithTheTask(t *testing.T) {
	b := newBench(t, nil)
	builtIn := len(b.Tools())
	b.startShop()
	tools := b.Tools()[builtIn:] // The server lists them by name.
	b.gives("shop__price_get", with{"item": "tea"}, "tea costs 5")
	b.refuses(tools[4].Name, "", "sold out")
	b.gives(tools[0].Name, "", "bytes left out")
	if len(tools[0].Name) > maxToolName {
		t.Errorf("%s is too long for the providers", tools[0].Name)
	}
	var pid int
	_, err := fmt.Sscan(b.gives("shop__pid", ""), &pid)
	b.must(err)
	b.Disconnect()
	if syscall.Kill(pid, 0) == nil {
		t.Error("the server outlived its task")
	}
}

func TestAServerThatDiesIsNamed(t *testing.T) {
	b := newBench(t, nil)
	b.startShop()
	b.refuses("shop__crash", "", "MCP server shop failed")
	for want, argv := range map[string][]string{"status 7": {"sh", "-c", "exit 7"}, "no-such-server": {"no-such-server"}} {
		if err := b.Connect(t.Context(), Server{Name: "broken", Command: b.command(argv...)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAServerAtAURLIsGivenItsToken(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return shopServer() }, &mcp.StreamableHTTPOptions{Stateless: stateless})
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer right" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			handler.ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		b := newBench(t, nil)
		if err := b.Connect(t.Context(), Server{Name: "shop", URL: server.URL, Token: "wrong"}); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
			t.Errorf("got %v with a wrong token", err)
		}
		b.must(b.Connect(t.Context(), Server{Name: "shop", URL: server.URL, Token: "right"}))
		b.gives("shop__price_get", with{"item": "tea"}, "tea costs 5")
	}
}
