package server

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/certs"
	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Config is the flags of `serve`.
type Config struct {
	Services                   []string
	Listen                     string
	MetricsListen              string
	MemoryAddr, DispatcherAddr string
	// NATS is embedded in DataDir if it has no URLs.
	NATS    broker.External
	DataDir string
	Redis   redisconn.Config
	// AccessFile declares the namespaces and their tokens.
	AccessFile string
	NoAuth     bool
	TLS        certs.Files
	// StopDelay lets a load balancer notice that the server is no longer ready.
	StopDelay time.Duration

	// Workers serve the default pool of every namespace, from ProjectDir.
	Workers    int
	Drain      time.Duration
	ProjectDir string
	Settings   settings.Settings
	Version    string
}

func (c Config) runs(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(c.Services, name) })
}

func (c Config) runsAll() bool {
	return len(c.Services) == len(node.Names())
}

func (c Config) callsMemory() bool {
	return c.runs("gateway", "planner", "compressor") && !c.runs("memory")
}

func (c Config) check() error {
	for _, name := range c.Services {
		if !slices.Contains(node.Names(), name) {
			return fmt.Errorf("there is no service %q; choose from %s, or run `agentloop worker`", name, yamlfile.List(node.Names()))
		}
	}
	addresses := map[string]string{"--listen": c.Listen, "--metrics-listen": c.MetricsListen, "--memory-addr": c.MemoryAddr, "--dispatcher-addr": c.DispatcherAddr}
	for flag, address := range addresses {
		if _, port, err := net.SplitHostPort(address); (address != "" || flag == "--listen") && (err != nil || port == "" || strings.Contains(address, "/")) {
			return fmt.Errorf("%s %q is no address; give HOST:PORT, as in 127.0.0.1:7420", flag, address)
		}
	}
	switch {
	case c.NATS.Replicas < 0 || c.NATS.Replicas > 5:
		return errors.New("--replicas must be from 1 to 5")
	case c.Workers < 0:
		return errors.New("--workers cannot be negative; give 0 for none")
	case c.Workers > 0 && !c.runs("dispatcher"):
		return errors.New("--workers needs the dispatcher in the same process; run `agentloop worker` instead")
	}
	if err := c.checkSecurity(); err != nil {
		return err
	}
	switch {
	case c.NATS.URLs == "" && !c.runsAll():
		return errors.New("services that run apart meet in NATS; give --nats nats://HOST:4222, or name no service to run them all with NATS embedded")
	case c.callsMemory() && c.MemoryAddr == "":
		return errors.New("the gateway, the planner and the compressor call the memory service; give its --memory-addr HOST:PORT")
	}
	return nil
}

func (c Config) checkSecurity() error {
	if c.NoAuth {
		switch {
		case !rpc.IsLoopback(c.Listen):
			return fmt.Errorf("--no-auth lets any caller run commands, so it listens only on loopback, not on %s; use --listen 127.0.0.1:PORT, or --config with TLS", c.Listen)
		case c.AccessFile != "":
			return errors.New("--no-auth and --config contradict each other; give one")
		case c.TLS != certs.Files{}:
			return errors.New("--no-auth speaks plain text; leave out the certificates, or use --config")
		}
		return nil
	}
	switch apart := c.callsMemory() || c.runs("memory") && !c.runsAll(); {
	case c.runs("gateway", "dispatcher") && c.AccessFile == "" && c.NATS.URLs != "":
		return errors.New("say who may call: give --config FILE, which `agentloop token` writes, or --no-auth for a trial on loopback")
	case c.runs("gateway", "dispatcher", "memory") && c.TLS.Cert == "" && c.TLS.PublicCert == "" && !rpc.IsLoopback(c.Listen):
		return fmt.Errorf("tokens would cross the network in plain text on %s; give --tls-cert and --tls-key, or listen on loopback", c.Listen)
	case apart && (c.TLS.Cert == "" || c.TLS.CA == ""):
		return errors.New("services that run apart know each other by certificate; give --tls-cert, --tls-key and --tls-ca, or --no-auth for a trial on loopback")
	}
	return nil
}
