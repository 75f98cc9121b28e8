package detect

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
)

type localServer struct {
	name, program, port string
	// hostVariable, if set, says where it listens.
	hostVariable, start string
}

var localServers = []localServer{
	{"Ollama", "ollama", "11434", "OLLAMA_HOST", "ollama serve"},
	{"llama.cpp", "llama-server", "8080", "", "llama-server -m MODEL.gguf"},
	{"vLLM", "vllm", "8000", "", "vllm serve MODEL"},
}

// local asks a usual port only if its server's program is installed: anything else might listen there.
func local(ctx context.Context) (found Findings) {
	named := Locate(&eventsv1.ModelAgent{Provider: provider.OpenAI.Name})
	for _, server := range localServers {
		host := strings.Trim(os.Getenv(server.hostVariable), ` "'`)
		if _, err := exec.LookPath(server.program); err != nil && host == "" {
			continue
		}
		// The user's key for OpenAI is not for this server.
		at := Endpoint{provider: provider.OpenAI, base: server.address(host)}
		if at.Address() != named.Address() {
			found = append(found, served(ctx, server.name, at, "start it with `"+server.start+"`"))
		}
	}
	return found
}

// address reads a host as Ollama does: the scheme, the name and the port are each optional.
func (s localServer) address(host string) *url.URL {
	port := ""
	if !strings.Contains(host, "://") {
		if ip := net.ParseIP(host); ip != nil && ip.To4() == nil {
			host = "[" + host + "]"
		}
		host, port = "http://"+host, s.port
	}
	base, err := url.Parse(host)
	if err != nil {
		return nil
	}
	name := base.Hostname()
	if name == "" || net.ParseIP(name).IsUnspecified() {
		name = "127.0.0.1"
	}
	base.Host = strings.TrimSuffix(net.JoinHostPort(name, cmp.Or(base.Port(), port)), ":")
	base.Path = strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/v1") + "/v1"
	return base
}
