package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/pflag"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/server"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

func (a *app) logLevelFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.logLevel, "log-level", "info", "the lowest `level` to log: debug, info, warn or error")
}

// logAsDaemon sends the log to standard error, as JSON with --json. It masks
// the secrets among the variables, and the values of the given flags.
func (a *app) logAsDaemon(secrets, urls []string) error {
	options := telemetry.LogOptions{JSON: a.json}
	if options.Level.UnmarshalText([]byte(a.logLevel)) != nil {
		return fmt.Errorf("--log-level is %.40q; use debug, info, warn or error", a.logLevel)
	}
	variables := os.Environ()
	for _, value := range secrets {
		variables = append(variables, "SECRET="+value)
	}
	for _, value := range urls {
		variables = append(variables, "URL="+value)
	}
	options.Masker = secret.New(secret.FromEnvironment(variables, nil)...)
	slog.SetDefault(telemetry.NewLogger(os.Stderr, options))
	return nil
}

// daemonError tells a daemon that failed from one that was given bad flags.
func daemonError(err error) error {
	if _, failed := errors.AsType[server.FailedError](err); failed {
		return unreachable(err)
	}
	return err
}
