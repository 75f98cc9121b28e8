package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/node"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/server"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	// Kubernetes kills a pod 30 s after it asks it to stop.
	defaultDrain = 25 * time.Second
	leastLease   = 100 * time.Millisecond
)

func (a *app) serveCommand() *cobra.Command {
	var config server.Config
	var lease time.Duration
	var retention string
	command := &cobra.Command{
		Use:   "serve [SERVICE...]",
		Short: "Run the services for others to call",
		Long: `Run the services for others to call: gateway, memory, planner, dispatcher, verifier, compressor.

With no name it runs them all, with a worker, and with NATS embedded unless --nats
is given. Every flag also reads from a variable: --memory-addr from AGENTLOOP_MEMORY_ADDR.`,
		Example: `  agentloop serve --no-auth
  agentloop serve planner --no-auth --listen 127.0.0.1:7422 --nats nats://127.0.0.1:4222 --memory-addr 127.0.0.1:7421`,
		ValidArgs: node.Names(),
		RunE: func(command *cobra.Command, names []string) (err error) {
			if err := errors.Join(readVariables(command.LocalFlags()), a.project()); err != nil {
				return err
			}
			if config.Services = slices.Compact(slices.Sorted(slices.Values(names))); len(names) == 0 {
				config.Services = node.Names()
			} else if !command.Flags().Changed("workers") {
				config.Workers = 0
			}
			if command.Flags().Changed("lease") {
				if a.settings.Lease = lease; lease < leastLease {
					return fmt.Errorf("--lease %s is too short; give at least %s", lease, leastLease)
				}
			}
			if retention != "" {
				if a.settings.Retention, err = yamlfile.ParseDuration(retention); err != nil || a.settings.Retention < time.Second {
					return fmt.Errorf("--retention cannot be %q; write a second or more with its unit, like 12h or 30d", retention)
				}
			}
			if config.DataDir == "" {
				if config.DataDir = a.store.Path("server"); config.NATS.URLs == "" && len(names) == 0 {
					err = a.store.Create()
				}
			}
			if config.DataDir, _ = filepath.Abs(config.DataDir); err != nil {
				return err
			}
			config.ProjectDir, config.Settings, config.Version = a.dir, a.settings, version()
			if err := a.logAsDaemon([]string{config.NATS.Password, config.NATS.Token, config.Redis.Password}, []string{config.NATS.URLs, config.Redis.URL}); err != nil {
				return err
			}
			return daemonError(server.Run(command.Context(), config))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:7420", "the `address` for gRPC, HTTP/JSON, /healthz, /readyz and /metrics")
	flags.StringVar(&config.MetricsListen, "metrics-listen", "", "a private `address` for /metrics with every namespace's figures, in plain HTTP")
	a.logLevelFlag(flags)
	flags.StringVar(&config.AccessFile, "config", "", "the `file` of namespaces and their access")
	flags.BoolVar(&config.NoAuth, "no-auth", false, "for trials: plain text, no tokens, pipelines may bring commands; loopback only")
	flags.StringVar(&config.DataDir, "data-dir", "", "the `folder` of the embedded NATS (default .agentloop/server)")
	flags.IntVar(&config.Workers, "workers", 1, "workers in this process for each namespace's default pool; none if services are named")
	flags.DurationVar(&config.Drain, "drain", defaultDrain, "how long their tasks may go on after SIGTERM")
	flags.DurationVar(&lease, "lease", 15*time.Second, "how long a silent worker keeps a task")
	flags.StringVar(&retention, "retention", "", "the `duration` for which a finished loop is kept, like 30d (default for ever)")
	flags.DurationVar(&config.StopDelay, "stop-delay", 0, "how long to go on answering after SIGTERM, while unready")
	flags.StringVar(&config.MemoryAddr, "memory-addr", "", "the memory service's `address`")
	flags.StringVar(&config.DispatcherAddr, "dispatcher-addr", "", "the dispatcher's `address`, so that workers may call the gateway")
	flags.StringVar(&config.NATS.URLs, "nats", "", "the `URLs` of NATS, separated by commas")
	flags.IntVar(&config.NATS.Replicas, "replicas", 0, "copies of each new stream (default 3 on a NATS cluster, else 1)")
	flags.StringVar(&config.NATS.User, "nats-user", "", "a NATS user's `name`")
	flags.StringVar(&config.NATS.Password, "nats-password", "", "that user's `password`")
	flags.StringVar(&config.NATS.Token, "nats-token", "", "a NATS `token`")
	flags.StringVar(&config.NATS.Creds, "nats-creds", "", "a NATS credentials `file`")
	flags.StringVar(&config.NATS.CA, "nats-ca", "", "the `file` of the authority that signs NATS")
	flags.StringVar(&config.NATS.Cert, "nats-cert", "", "the `file` of a certificate to show NATS")
	flags.StringVar(&config.NATS.Key, "nats-key", "", "the `file` of its key")
	flags.StringVar(&config.Redis.URL, "redis", "", "the `URL` of Redis: redis://, redis+sentinel:// or redis+cluster://, or rediss for TLS")
	flags.StringVar(&config.Redis.Password, "redis-password", "", "its `password`")
	flags.StringVar(&config.Redis.CAFile, "redis-ca", "", "the `file` of the authority that signs Redis")
	flags.StringVar(&config.TLS.Cert, "tls-cert", "", "the `file` of the certificate to serve, and to show other services")
	flags.StringVar(&config.TLS.Key, "tls-key", "", "the `file` of its key")
	flags.StringVar(&config.TLS.CA, "tls-ca", "", "the `file` of the authority that signs the services, and nothing else")
	flags.StringVar(&config.TLS.PublicCert, "public-cert", "", "the `file` of a second certificate, for callers who ask for one of its names")
	flags.StringVar(&config.TLS.PublicKey, "public-key", "", "the `file` of its key")
	return command
}
