// Command sdk is the Go side of the SDKs' conformance test in test/e2e, as driver.py is the Python side.
//
// `sdk worker POOL DRAIN_SECONDS` serves a function that acts on its stage's name.
// `sdk client` answers each line of JSON on standard input with one, which a watch's events precede.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/client"
	"github.com/agentloop-dev/agentloop/pkg/worker"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, codeOf(err), err)
		os.Exit(1)
	}
}

func run(args []string) error {
	config := client.Config{Server: os.Getenv("AGENTLOOP_SERVER"), Token: os.Getenv("AGENTLOOP_TOKEN"), Namespace: os.Getenv("AGENTLOOP_NAMESPACE")}
	if authority, err := os.ReadFile(os.Getenv("AGENTLOOP_CA")); err == nil {
		config.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		config.TLS.RootCAs.AppendCertsFromPEM(authority)
	}
	if args[0] == "client" {
		return answerAll(context.Background(), config)
	}
	drain, err := time.ParseDuration(args[2] + "s")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	return worker.Serve(ctx, worker.Config{Server: config.Server, Token: config.Token, TLS: config.TLS, Namespace: config.Namespace, Pool: args[1], Drain: drain}, act)
}
