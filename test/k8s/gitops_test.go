//go:build k8s

package k8s

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves only this test
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestGitOps takes a webhook through a repository to a notice, and reads the result with a service account's token.
func TestGitOps(t *testing.T) {
	r, notices := newRelease(t, "gitops"), serveGitAndNotices(t)
	r.kubectl(t, "create", "secret", "generic", "shop", "--from-literal", "hook=hush", "--from-literal", "signing=whsec_"+strings.Repeat("abcd", 8))
	r.helm(t)
	ca := r.secret(t, "agentloop-tls", "ca.crt")
	deliver(t, ca, `{"url": "http://`+os.Getenv("NODE")+`:8080/git/shop"}`)
	select {
	case notice := <-notices:
		if !strings.Contains(notice, `"type":"loop.completed"`) {
			t.Fatal(notice)
		}
	case <-time.After(5 * time.Minute):
		t.Fatal("no notice came")
	}

	account := func(namespace string, flags ...string) client {
		return newClient(t, ca, "shop", run(t, append([]string{"kubectl", "-n", namespace, "create", "token", "default"}, flags...)...))
	}
	ours := account(r.namespace, "--audience", "agentloop")
	if diff, err := ours.try(t.Context(), "diff", "first"); err != nil || !strings.Contains(diff, "+one") {
		t.Errorf("%v: %s", err, diff)
	}
	for want, other := range map[string]client{"another audience": account(r.namespace), "no role": account("default", "--audience", "agentloop")} {
		if _, err := other.try(t.Context(), "list"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	gateways := r.pods(t, "gateway", ".metadata.uid")
	r.helm(t, "--set", "pipelines.bugfix@2.builtin=bugfix")
	eventually(t, func() error { _, err := ours.try(t.Context(), "pipelines", "bugfix@2"); return err })
	if now := r.pods(t, "gateway", ".metadata.uid"); !slices.Equal(now, gateways) {
		t.Errorf("a new pipeline replaced the gateways %v with %v", gateways, now)
	}
}

func serveGitAndNotices(t *testing.T) <-chan string {
	t.Helper()
	root, notices, routes := t.TempDir(), make(chan string, 10), http.NewServeMux()
	run(t, "sh", "-ec", `git init -q "$0"; cd "$0"; echo one > version.txt; git add .; git -c user.name=t -c user.email=t@example.com commit -qm one`, root+"/git/shop")
	routes.Handle("/git/", &cgi.Handler{Path: "/usr/bin/git", Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	routes.HandleFunc("/notices", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		notices <- string(body)
	})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", os.Getenv("NODE")+":8080")
	must(t, err)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	t.Cleanup(func() { _ = server.Close() })
	return notices
}

func deliver(t *testing.T, ca, body string) {
	t.Helper()
	roots, signature := x509.NewCertPool(), hmac.New(sha256.New, []byte("hush"))
	roots.AppendCertsFromPEM([]byte(ca))
	signature.Write([]byte(body))
	eventually(t, func() error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+os.Getenv("NODE")+":30420/hooks/shop/pushes", strings.NewReader(body)) //nolint:gosec // the test cluster's own node
		must(t, err)
		request.Header = http.Header{"X-Github-Event": {"push"}, "X-Github-Delivery": {"first"}, "X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", signature.Sum(nil))}}
		response, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}).RoundTrip(request)
		if err == nil && response.Body.Close() == nil && response.StatusCode != http.StatusAccepted {
			t.Fatal(response.Status)
		}
		return err
	})
}
