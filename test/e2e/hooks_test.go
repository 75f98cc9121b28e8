package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi" //nolint:gosec // it serves only this test
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	hookSecret = "what GitHub signs with" //nolint:gosec // no credential
	signingKey = "the key that signs our notices!!"
	gitLogin   = "only-the-gateway-knows-this"
)

// declare writes the site's config, with an admin token and three secrets in every namespace, and waits until the servers have it.
func (s *site) declare(top string, namespaces map[string]string, servers ...*daemon) {
	s.Helper()
	for path, content := range map[string]string{
		"admin": "admin-token", "hook": hookSecret, "git": gitLogin, "signing": "whsec_" + base64.StdEncoding.EncodeToString([]byte(signingKey)),
	} {
		if s.read("secrets/"+path) == "" {
			s.write("secrets/"+path, content+"\r\n")
		}
	}
	parts := []string{top, "namespaces:"}
	for name, settings := range namespaces {
		parts = append(parts, "  "+name+":\n    "+strings.ReplaceAll(`tokens: [{name: on-call, role: admin, token_file: secrets/admin}]
secrets: {hook: {file: secrets/hook}, git: {file: secrets/git}, signing: {file: secrets/signing}}
environment: {env: [BOX]}
`+settings, "\n", "\n    "))
	}
	reloads := func(d *daemon) int { return strings.Count(d.log(), "the changed config is in force") }
	before := make([]int, len(servers))
	for i, server := range servers {
		before[i] = reloads(server)
	}
	s.write(accessFile, strings.Join(parts, "\n")+"\n")
	for i, server := range servers {
		s.await("the config to be reloaded", func() bool { return reloads(server) > before[i] })
	}
}

func (p *project) adminOf(namespace string) *project { return p.as(namespace, "admin-token") }

// awaitLoop waits for a loop that something else starts or moves.
func (p *project) awaitLoop(id, status string) state {
	p.Helper()
	p.await("loop "+id+" to be "+status, func() bool {
		return slices.ContainsFunc(decode[[]state](p, p.run(0, "list", "--json").out()), func(got state) bool { return got.LoopID == id && got.Status == status })
	})
	return p.status(id)
}

func mac(key, text string) []byte {
	sum := hmac.New(sha256.New, []byte(key))
	sum.Write([]byte(text))
	return sum.Sum(nil)
}

// hook sends a delivery as GitHub does, and returns the answer's status and body.
func (s *site) hook(path, secret, event, id, body string) string {
	s.Helper()
	request, _ := http.NewRequestWithContext(s.Context(), http.MethodPost, "http://"+s.address+"/hooks/"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(body, "payload=") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	request.Header.Set("X-GitHub-Event", event)
	request.Header.Set("X-GitHub-Delivery", id)
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac(secret, body)))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(answer))
}

// publish speaks to NATS as a plain client does.
func publish(tb testing.TB, url, subject, id, body string) {
	tb.Helper()
	conn, err := new(net.Dialer).DialContext(tb.Context(), "tcp", strings.TrimPrefix(url, "nats://"))
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close()
	headers := "NATS/1.0\r\n\r\n"
	if id != "" {
		headers = "NATS/1.0\r\nNats-Msg-Id: " + id + "\r\n\r\n"
	}
	fmt.Fprintf(conn, "CONNECT {\"verbose\":false,\"headers\":true}\r\nHPUB %s %d %d\r\n%s%s\r\nPING\r\n", subject, len(headers), len(headers)+len(body), headers, body)
	for heard, buffer := "", make([]byte, 4096); !strings.Contains(heard, "PONG"); {
		n, err := conn.Read(buffer)
		if heard += string(buffer[:n]); err != nil {
			tb.Fatal(err, heard)
		}
	}
}

// listener is an endpoint for notifications, which checks their signatures as the specification says.
type listener struct {
	url string
	mu  sync.Mutex
	// refusal, unless it is zero, is the status that it answers with.
	refusal       int
	tried, bodies []string
}

func newListener(tb testing.TB) *listener {
	tb.Helper()
	r := &listener{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		id := request.Header.Get("webhook-id")
		want := "v1," + base64.StdEncoding.EncodeToString(mac(signingKey, id+"."+request.Header.Get("webhook-timestamp")+"."+string(body)))
		if got := request.Header.Get("webhook-signature"); got != want {
			tb.Errorf("the signature is %q, want %q", got, want)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.tried = append(r.tried, id); r.refusal != 0 {
			w.WriteHeader(r.refusal)
		} else {
			r.bodies = append(r.bodies, string(body))
		}
	}))
	tb.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *listener) endpoint(more string) string {
	return "{url: '" + r.url + "', secret: signing" + more + "}"
}

func (r *listener) refuse(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusal = status
}

// tries returns the ID of each request so far.
func (r *listener) tries() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.tried)
}

// taken returns the bodies that it has accepted, and that hold this text.
func (r *listener) taken(text string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.bodies), func(body string) bool { return !strings.Contains(body, text) })
}

func (r *listener) await(p *project, text string) string {
	p.Helper()
	p.await("a notice with "+text, func() bool { return len(r.taken(text)) > 0 })
	return r.taken(text)[0]
}

// serveGit commits a folder, and serves a copy of it over HTTP to those who have the login.
func serveGit(p *project) (url string) {
	p.Helper()
	root := p.TempDir()
	p.sh("git init -qb main . && git add -A && git commit -qm first && git clone -q --bare . " + root + "/team/calc.git")
	git, _ := exec.LookPath("git")
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != gitLogin {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	p.Cleanup(server.Close)
	return server.URL + "/team/calc.git"
}
