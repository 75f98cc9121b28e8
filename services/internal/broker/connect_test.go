package broker_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
)

func TestEachKindOfCredentialOpensTheLog(t *testing.T) {
	t.Parallel()
	operatorConfig, creds := operator(t)
	_, strangersCreds := operator(t)
	for name, trial := range map[string]struct {
		config       string
		right, wrong broker.External
	}{
		"password": {
			"authorization {user: loops, password: hunter2}",
			broker.External{User: "loops", Password: "hunter2"},
			broker.External{User: "loops", Password: "hunter3"},
		},
		"token": {"authorization {token: hunter2}", broker.External{Token: "hunter2"}, broker.External{Token: "hunter3"}},
		"creds": {operatorConfig, broker.External{Creds: creds}, broker.External{Creds: strangersCreds}},
	} {
		t.Run(name, func(t *testing.T) {
			url := start(t, trial.config)
			for _, external := range []broker.External{trial.wrong, {}} {
				external.URLs = url
				_, err := broker.Connect(external, "test")
				// An unreachable server would be waited for.
				if text := fmt.Sprint(err); errors.Is(err, broker.ErrUnreachable) || !strings.Contains(text, "Authorization Violation") || strings.Contains(text, "hunter") {
					t.Errorf("%+v: got %v, want a refusal", external, err)
				}
			}
			trial.right.URLs = url
			connected, err := broker.Connect(trial.right, "test")
			must(t, err)
			defer connected.Stop()
			_, err = eventlog.Open(t.Context(), connected.JetStream, blob.NewBuckets(connected.JetStream, 1), 1)
			must(t, err)
		})
	}
}

func start(t *testing.T, config string) (url string) {
	t.Helper()
	options := &server.Options{NoSigs: true}
	must(t, options.ProcessConfigString(fmt.Sprintf("listen: \"127.0.0.1:-1\"\njetstream {store_dir: %q}\n%s\n", t.TempDir(), config)))
	node, err := server.NewServer(options)
	must(t, err)
	node.Start()
	t.Cleanup(node.Shutdown)
	if !node.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return node.ClientURL()
}

// operator returns a server's settings for one account with JetStream, and the credentials file of a user in it.
func operator(t *testing.T) (config, credsFile string) {
	t.Helper()
	key := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(kind)
		must(t, err)
		public, err := pair.PublicKey()
		must(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		token, err := claims.Encode(signer)
		must(t, err)
		return token
	}
	operatorKey, operatorID := key(nkeys.PrefixByteOperator)
	_, systemID := key(nkeys.PrefixByteAccount)
	accountKey, accountID := key(nkeys.PrefixByteAccount)
	userKey, userID := key(nkeys.PrefixByteUser)
	account := jwt.NewAccountClaims(accountID)
	account.Limits.JetStreamLimits = jwt.JetStreamLimits{DiskStorage: jwt.NoLimit, Streams: jwt.NoLimit, Consumer: jwt.NoLimit}

	seed, err := userKey.Seed()
	must(t, err)
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), accountKey), seed)
	must(t, err)
	credsFile = filepath.Join(t.TempDir(), "user.creds")
	must(t, os.WriteFile(credsFile, creds, 0o600))
	return fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload {%[2]s: %q, %s: %q}",
		sign(jwt.NewOperatorClaims(operatorID), operatorKey),
		systemID, sign(jwt.NewAccountClaims(systemID), operatorKey), accountID, sign(account, operatorKey)), credsFile
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
