//go:build clis

package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// provider stands in for the models, and as a proxy for the services that
// logins use. Its model writes answer.txt, runs check.sh, and says "All done."
type provider struct {
	url, authority string

	mu sync.Mutex
	// step counts the model's answers. From failFrom on, a call gets failWith, if that is set.
	step, failFrom, failWith int
	// keys are what the model was called with, and tunnels the hosts asked of the proxy.
	keys, tunnels []string
	prompt        string
}

type object = map[string]any

// madeUpJWT is unsigned, and has the claims that a ChatGPT login needs.
func madeUpJWT(expires int64) string {
	claims := fmt.Sprintf(`{"exp":%d,"email":"ann@example.com","https://api.openai.com/auth":{"chatgpt_account_id":"account","chatgpt_plan_type":"plus"}}`, expires)
	return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".none"
}

var renewedToken = madeUpJWT(4102444800)

const renewedRefresh = "made-up-second-refresh"

func newProvider(t *testing.T) *provider {
	t.Helper()
	p := &provider{}
	secure := httptest.NewUnstartedServer(p)
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{p.certificate(t)}}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // A CLI that ends hangs up in mid-handshake.
	secure.StartTLS()
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			p.tunnel(w, r, secure.Listener.Addr().String())
		} else {
			p.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(secure.Close)
	t.Cleanup(plain.Close)
	p.url = plain.URL
	return p
}

func (p *provider) certificate(t *testing.T) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	equal(t, err, nil)
	from, to := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "stand-in"}, NotBefore: from, NotAfter: to, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	equal(t, err, nil)
	leaf, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: "providers"}, NotBefore: from, NotAfter: to,
		DNSNames: []string{"*.anthropic.com", "*.claude.com", "*.openai.com", "chatgpt.com", "*.googleapis.com"},
	}, authority, key.Public(), key)
	equal(t, err, nil)
	p.authority = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root}))
	return tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: key}
}

// tunnel leads every host to the stand-in's own TLS port.
func (p *provider) tunnel(w http.ResponseWriter, r *http.Request, to string) {
	p.change(func() { p.tunnels = append(p.tunnels, r.Host) })
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", to)
	if err != nil {
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}

func (p *provider) change(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	defer p.mu.Unlock()
	path := r.URL.Path
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.Header.Get("Upgrade") != "":
		w.WriteHeader(http.StatusUpgradeRequired)
	case strings.HasSuffix(path, "/messages"):
		p.answer(w, r, body, anthropicEvents)
	case strings.HasSuffix(path, "/responses"):
		p.answer(w, r, body, openAIEvents)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		p.answer(w, r, body, geminiEvents)
	case strings.HasSuffix(path, "/token"):
		fmt.Fprint(w, asJSON(object{
			"access_token": renewedToken, "id_token": renewedToken, "refresh_token": renewedRefresh,
			"expires_in": 3600, "token_type": "Bearer", "scope": "user:inference user:profile",
		}))
	case strings.HasSuffix(path, "/tokeninfo"):
		fmt.Fprint(w, `{"expires_in": 3600, "scope": "all"}`)
	case strings.HasSuffix(path, "/accounts/check"):
		fmt.Fprint(w, `{"accounts": [{"id": "account", "workspace_backend_origin": "https://chatgpt.com", "account_routing_override": "NO_CONSTRAINT"}]}`)
	case strings.HasSuffix(path, ":loadCodeAssist"):
		fmt.Fprint(w, `{"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "project"}`)
	case strings.Contains(path, "v1internal:") || strings.HasSuffix(path, "/userinfo"):
		fmt.Fprint(w, "{}")
	default:
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, "{}")
	}
}

func (p *provider) answer(w http.ResponseWriter, r *http.Request, body []byte, events func(*http.Request, []byte, int) []object) {
	p.prompt = cmp.Or(p.prompt, string(body))
	p.keys = append(p.keys, cmp.Or(r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
	if p.failWith != 0 && p.step >= p.failFrom {
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(p.failWith)
		fmt.Fprint(w, asJSON(object{"type": "error", "error": object{"type": "api_error", "message": "the stand-in says no", "code": p.failWith}}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events(r, body, p.step) {
		if event["type"] != nil {
			fmt.Fprintf(w, "event: %s\n", event["type"])
		}
		fmt.Fprintf(w, "data: %s\n\n", asJSON(event))
	}
	p.step++
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
