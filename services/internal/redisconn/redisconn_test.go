package redisconn_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/agentloop-dev/agentloop/services/internal/redisconn"
	"github.com/agentloop-dev/agentloop/services/internal/redistest"
)

func TestACallObeysItsDeadline(t *testing.T) {
	t.Parallel()
	client := redistest.Client(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := client.BLPop(ctx, 20*time.Second, "nothing").Err(); err == nil || errors.Is(err, redis.Nil) {
		t.Errorf("the call outlived its deadline: %v", err)
	}
}

func TestTLSWithAPassword(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	server := redistest.Start(t, "port 0", "tls-port PORT", "tls-cert-file "+cert, "tls-key-file "+key, "tls-auth-clients no",
		"requirepass hunter2", "user ci on >hunter3 ~* +@all")
	url := "rediss://" + server.Addr
	for _, trial := range []struct {
		config redisconn.Config
		want   string
	}{
		{redisconn.Config{URL: url, Password: "hunter2", CAFile: cert}, "PONG"},
		{redisconn.Config{URL: "rediss://ci:hunter3@" + server.Addr + "/1", CAFile: cert}, "PONG"},
		{redisconn.Config{URL: url, Password: "hunter4", CAFile: cert}, "WRONGPASS"},
		{redisconn.Config{URL: url, Password: "hunter2"}, "unknown authority"},
	} {
		got := fmt.Sprint(redistest.Open(t, trial.config).Ping(t.Context()).Result())
		if !strings.Contains(got, trial.want) || strings.Contains(got, "hunter") {
			t.Errorf("%+v: got %s, want %s", trial.config, got, trial.want)
		}
	}
	for want, config := range map[string]redisconn.Config{"holds no certificate": {URL: url, CAFile: key}, "plain text": {URL: server.URL, CAFile: cert}} {
		if _, err := redisconn.Open(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSentinelAndClusterSpeakTLSWithAPassword(t *testing.T) {
	t.Parallel()
	cert, key := certificate(t)
	secured := func(more ...string) []string {
		return append(more, "port 0", "tls-port PORT", "tls-cert-file "+cert, "tls-key-file "+key, "tls-ca-cert-file "+cert,
			"tls-auth-clients no", "tls-replication yes", "tls-cluster yes", "requirepass hunter2")
	}
	open := func(url, password string) redis.UniversalClient {
		return redistest.Open(t, redisconn.Config{URL: url, Password: password, CAFile: cert})
	}
	sentinel := redistest.Sentinel(t, redistest.Start(t, secured()...), secured("sentinel auth-pass main hunter2")...)
	node := redistest.Start(t, secured("cluster-enabled yes", "cluster-port "+redistest.FreePort(t), "cluster-announce-ip 127.0.0.1")...)
	if err := open("rediss://"+node.Addr, "hunter2").ClusterAddSlotsRange(t.Context(), 0, 16383).Err(); err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{"rediss+sentinel://" + sentinel.Addr + "/main", "rediss+cluster://" + node.Addr} {
		client := open(url, "hunter2")
		redistest.Await(t, url, func() error { return client.Set(t.Context(), "key", 1, 0).Err() })
		if err := open(url, "hunter3").Get(t.Context(), "key").Err(); !strings.Contains(fmt.Sprint(err), "WRONGPASS") {
			t.Errorf("%s with a wrong password: %v", url, err)
		}
	}
}

func TestAClusterIsFoundFromOneOfItsMasters(t *testing.T) {
	t.Parallel()
	first, _, _ := strings.Cut(redistest.Cluster(t), ",")
	client := redistest.Open(t, redisconn.Config{URL: first})
	for i := range 30 {
		if err := client.Set(t.Context(), fmt.Sprint("key", i), i, 0).Err(); err != nil {
			t.Fatal(err)
		}
	}
	if err := client.(*redis.ClusterClient).ForEachMaster(t.Context(), func(ctx context.Context, master *redis.Client) error {
		return master.RandomKey(ctx).Err()
	}); err != nil {
		t.Errorf("a master holds no key: %v", err)
	}
}

func TestSentinelLeadsToTheNewMaster(t *testing.T) {
	t.Parallel()
	master := redistest.Start(t, "requirepass data", "repl-diskless-sync-delay 0")
	redistest.Start(t, "requirepass data", "masterauth data", "replicaof "+strings.Replace(master.Addr, ":", " ", 1))
	direct := redistest.Open(t, redisconn.Config{URL: master.URL, Password: "data"})
	redistest.Await(t, "the replica", func() error {
		copies, err := direct.Do(t.Context(), "wait", 1, 100).Int()
		if err == nil && copies == 0 {
			return errors.New("no copy")
		}
		return err
	})
	sentinel := redistest.Sentinel(t, master, "sentinel auth-pass main data", "requirepass watch")
	if err := redistest.Open(t, redisconn.Config{URL: sentinel.URL, Password: "data"}).Ping(t.Context()).Err(); err == nil {
		t.Error("the Sentinel answered without its own password")
	}
	client := redistest.Open(t, redisconn.Config{URL: sentinel.URL + "?sentinel_password=watch", Password: "data"})
	if err := client.Ping(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel.Addr, Password: "watch"})
	defer watcher.Close()
	redistest.Await(t, "the Sentinel to know the replica", func() error {
		if replicas := watcher.Replicas(t.Context(), "main").Val(); len(replicas) == 0 || replicas[0]["master-link-status"] != "ok" {
			return fmt.Errorf("replicas: %v", replicas)
		}
		return nil
	})
	master.Stop()
	redistest.Await(t, "the failover", func() error { return client.Set(t.Context(), "after", 1, 0).Err() })
}

func TestSentinelsAreShownTheMastersPasswordByDefault(t *testing.T) {
	t.Parallel()
	for _, own := range []string{"", "requirepass data"} {
		sentinel := redistest.Sentinel(t, redistest.Start(t, "requirepass data"), "sentinel auth-pass main data", own)
		if err := redistest.Open(t, redisconn.Config{URL: sentinel.URL, Password: "data"}).Ping(t.Context()).Err(); err != nil {
			t.Errorf("a Sentinel with %q: %v", own, err)
		}
	}
}

// certificate writes the standard library's self-signed pair for 127.0.0.1.
func certificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	for file, block := range map[string]*pem.Block{certFile: {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, keyFile: {Type: "PRIVATE KEY", Bytes: key}} {
		if err := os.WriteFile(file, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return certFile, keyFile
}
