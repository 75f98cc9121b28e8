// Package redisconn connects to Redis: one server, a master that Sentinels
// watch, or a Cluster.
package redisconn

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Config says where Redis is.
type Config struct {
	// URL has one of these forms, with rediss in place of redis for TLS:
	//
	//	redis://[USER:PASSWORD@]HOST[:PORT][/DB]
	//	redis+cluster://[USER:PASSWORD@]HOST[:PORT],...
	//	redis+sentinel://[USER:PASSWORD@]HOST[:PORT],.../MASTER[/DB][?sentinel_user=U&sentinel_password=P]
	//
	// Sentinels are shown the master's password unless they are given their own.
	URL string
	// Password replaces the URL's.
	Password string
	// CAFile holds the authorities to trust instead of the system's, in PEM.
	CAFile string
}

const dialTimeout = 2 * time.Second

// Open returns a client, which dials when it is first used and again after a
// failure. Calls obey their context's deadline. No error shows a password.
func Open(config Config) (redis.UniversalClient, error) {
	at, err := parse(config.URL)
	if err != nil {
		return nil, fmt.Errorf("--redis: %w", err)
	}
	password := cmp.Or(config.Password, at.password)
	options := &redis.UniversalOptions{
		Addrs: at.hosts, DB: at.db, Username: at.user, Password: password,
		SentinelUsername: at.sentinelUser, SentinelPassword: cmp.Or(at.sentinelPassword, password),
		MasterName: at.master, IsClusterMode: at.cluster,
		ContextTimeoutEnabled: true, DialTimeout: dialTimeout,
		// Each command is retried anyway, and callers can do without Redis.
		DialerRetries:            1,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
	switch {
	case at.tls:
		if options.TLSConfig, err = trusting(config.CAFile); err != nil {
			return nil, fmt.Errorf("--redis-ca: %w", err)
		}
	case config.CAFile != "":
		return nil, errors.New("--redis-ca is set, but --redis asks for plain text; start the URL with rediss")
	}
	quieten()
	return redis.NewUniversalClient(options), nil
}

// trusting names no server, so that each is checked against the name by which it is dialled.
func trusting(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, err
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\ufeff"))) {
		return nil, fmt.Errorf("%s holds no certificate; give a PEM file that starts with -----BEGIN CERTIFICATE-----", caFile)
	}
	return config, nil
}

// The library would print every failed dial, which its callers report themselves.
var quieten = sync.OnceFunc(func() { redis.SetLogger(debugLog{}) })

type debugLog struct{}

func (debugLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis client", "said", fmt.Sprintf(format, args...))
}
