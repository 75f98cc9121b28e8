// Package remote connects a command or a worker to a server.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/certs"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

const (
	firstAnswer = 10 * time.Second
	// longestOutage is how long a command waits for a server that it had reached.
	longestOutage = 2 * time.Minute
	longestBusy   = 10 * time.Minute
)

// Config is the global flags that concern a server.
type Config struct {
	Server, Namespace string
	Token, TokenFile  string
	CAFile            string
}

// Dial returns a connection whose calls carry the token and the namespace. It
// calls nobody yet, so its errors are all about the flags.
func Dial(config Config) (*grpc.ClientConn, error) {
	address, secure, err := config.address()
	if err != nil {
		return nil, err
	}
	if err := tenancy.CheckNamespace(config.Namespace); err != nil {
		return nil, fmt.Errorf("--namespace: %w", err)
	}
	if _, err := config.token(); err != nil {
		return nil, err
	}
	var source *certs.Source
	if secure {
		if source, err = certs.Load(certs.Files{CA: config.CAFile}); err != nil {
			return nil, fmt.Errorf("--ca: %w", err)
		}
	}
	return rpc.DialAddress(address, source, append(rpc.InNamespace(config.Namespace), grpc.WithPerRPCCredentials(bearer(config)), grpc.WithChainUnaryInterceptor(waitOutBusy))...)
}

// Address returns the server as HOST:PORT, however it was spelt.
func (c Config) Address() string {
	address, _, _ := c.address() // Dial reports a bad one
	return strings.ToLower(address)
}

func (c Config) address() (address string, secure bool, err error) {
	scheme, address, hasScheme := strings.Cut(strings.TrimSuffix(strings.TrimSpace(c.Server), "/"), "://")
	if !hasScheme {
		scheme, address = "", scheme
	}
	scheme = strings.ToLower(scheme)
	if _, _, err := net.SplitHostPort(address); err != nil && hasScheme {
		address += map[string]string{"http": ":80", "https": ":443"}[scheme]
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" || hasScheme && scheme != "http" && scheme != "https" {
		return "", false, fmt.Errorf("--server %q is no address; give HOST:PORT, as in 127.0.0.1:7420, with http:// or https:// in front if you like", c.Server)
	}
	return address, scheme == "https" || scheme == "" && (c.CAFile != "" || !rpc.IsLoopback(address)), nil
}

// token reads the file each time, since a mounted secret may be rotated.
func (c Config) token() (string, error) {
	token, origin := c.Token, "--token"
	if token == "" && c.TokenFile != "" {
		origin = c.TokenFile
		content, err := os.ReadFile(c.TokenFile)
		if err == nil {
			token, err = textfile.Decode(content)
		}
		if err == nil && strings.TrimSpace(token) == "" {
			err = errors.New("it is empty")
		}
		if err != nil {
			return "", fmt.Errorf("--token-file %s: %w; name a file that holds only the token", c.TokenFile, err)
		}
	}
	if token = strings.TrimSpace(token); strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }) {
		return "", fmt.Errorf("%s holds more than a token; give only the one word that `agentloop token` printed", origin)
	}
	return token, nil
}

type bearer Config

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	token, err := Config(b).token()
	if token == "" {
		return nil, err
	}
	return map[string]string{"authorization": "Bearer " + token}, nil
}

// The address has settled that already.
func (bearer) RequireTransportSecurity() bool { return false }

// Greet says at once why a server cannot be reached, where any other call would wait for it.
func Greet(ctx context.Context, conn *grpc.ClientConn, server string) error {
	asking, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	_, err := grpc_health_v1.NewHealthClient(conn).Check(asking, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(false))
	if code := status.Code(err); code != codes.Unavailable && code != codes.DeadlineExceeded {
		return ctx.Err()
	}
	absent := false
	cause, remedy := status.Convert(err).Message(), "check --server, and that `agentloop serve` runs there"
	switch {
	case strings.Contains(cause, "x509"):
		remedy = "give the server's authority with --ca, and call it by a name that its certificate has"
	case strings.Contains(cause, "does not look like a TLS handshake"):
		remedy = "it speaks plain text, which http:// in front of the address allows"
	case strings.Contains(cause, "server preface"):
		remedy = "if it speaks TLS, give --ca or put https:// in front of the address"
	default:
		absent = true
	}
	if _, inner, wrapped := strings.Cut(cause, `desc = "`); wrapped {
		cause = strings.TrimPrefix(strings.TrimSuffix(inner, `"`), "transport: ")
	}
	err = fmt.Errorf("the server %s cannot be reached (%s); %s", server, cause, remedy)
	if absent {
		return AbsentError{err}
	}
	return err
}

// AbsentError is Greet's error when waiting may help.
type AbsentError struct{ error }

// AwaitLoss returns true once conn has been down for too long, or false when ctx ends.
func AwaitLoss(ctx context.Context, conn *grpc.ClientConn) bool {
	for lastUp := time.Now(); ctx.Err() == nil; {
		state := conn.GetState()
		if state == connectivity.Shutdown {
			return false
		}
		waiting, cancel := context.WithTimeout(ctx, time.Second)
		conn.WaitForStateChange(waiting, state)
		cancel()
		if state == connectivity.Ready || state == connectivity.Idle {
			lastUp = time.Now()
		} else if time.Since(lastUp) > longestOutage {
			return true
		}
	}
	return false
}
