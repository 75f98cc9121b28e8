package tenancy

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
)

type claims = map[string]any

func keyOf(seed byte) jose.JSONWebKey {
	return jose.JSONWebKey{Key: ed25519.NewKeyFromSeed(append(make([]byte, 31), seed)), KeyID: fmt.Sprint(seed)}
}

// identityProvider serves its discovery document and one public key, to those who have its token.
type identityProvider struct {
	*httptest.Server
	key     atomic.Int32
	fetches atomic.Int32
}

func startProvider(t *testing.T) (*identityProvider, *Directory) {
	t.Helper()
	p := &identityProvider{}
	p.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := keyOf(byte(p.key.Load()))
		switch {
		case r.Header.Get("Authorization") != "Bearer to-ask-with":
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"issuer": %q, "jwks_uri": %q}`, p.URL, p.URL+"/keys")
		default:
			p.fetches.Add(1)
			public, _ := json.Marshal(key.Public()) //nolint:errchkjson // a bad key fails the test anyway
			fmt.Fprintf(w, `{"keys": [{"kty": "unheard of"}, %s]}`, public)
		}
	}))
	t.Cleanup(p.Close)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "ca.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})))
	write(t, filepath.Join(dir, "token"), "to-ask-with\n")
	return p, load(t, write(t, filepath.Join(dir, "config.yaml"), strings.ReplaceAll(`
issuers:
  company: {url: URL, audience: people, groups_claim: realm.roles, ca_file: ca.crt, token_file: token}
  cluster: {url: URL, audience: pods, kubernetes: true, ca_file: ca.crt, token_file: token}
namespaces:
  a:
    members:
      - {issuer: company, group: devs, role: submitter}
      - {issuer: company, group: lawyers, role: approver, groups: [legal]}
      - {issuer: cluster, group: "system:serviceaccounts:ci", role: worker}
  b:
    members: [{issuer: company, subject: "7", role: admin}]
`, "URL", p.URL)))
}

func (p *identityProvider) sign(t *testing.T, algorithm jose.SignatureAlgorithm, key any, more claims) string {
	t.Helper()
	all := claims{"iss": p.URL, "aud": "people", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(), "realm": claims{"roles": "devs"}}
	maps.Copy(all, more)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(all).Serialize()
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// judge asks again while keys are being fetched, as a client does.
func judge(directory *Directory, token string) string {
	grants, err := directory.Grants(token)
	for giveUp := time.Now().Add(time.Minute); errors.Is(err, issuer.ErrNoKeys) && !strings.Contains(err.Error(), "cannot fetch") && time.Now().Before(giveUp); {
		time.Sleep(time.Millisecond)
		grants, err = directory.Grants(token)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(grants)
}

func TestAJWTHasTheRolesOfItsGroups(t *testing.T) {
	p, directory := startProvider(t)
	const pod = "system:serviceaccount:ci:runner"
	for _, c := range []struct {
		claims claims
		want   string
	}{
		{nil, "map[a:{company:1 [submitter] []}]"},
		{claims{"email": "a@example.com", "realm": claims{"roles": []any{"lawyers", 3, "devs"}}}, "map[a:{company:a@example.com [submitter approver] [legal]}]"},
		{claims{"email": "a@example.com", "email_verified": false}, "map[a:{company:1 [submitter] []}]"},
		{claims{"sub": "7", "realm": nil}, "map[b:{company:7 [admin] []}]"},
		{claims{"realm": claims{"roles": []any{"", "legal"}}}, "map[]"},
		{claims{"aud": []string{"other", "pods"}, "sub": pod}, "map[a:{cluster:" + pod + " [worker] []}]"},
		{claims{"aud": "pods", "sub": "system:serviceaccount:ci2:runner"}, "map[]"},
		{claims{"sub": pod, "realm": nil}, "map[]"},
		{claims{"aud": "other"}, "another audience"},
		{claims{"iss": p.URL + "/other"}, "does not trust"},
		{claims{"exp": time.Now().Add(-time.Minute).Unix()}, "has expired"},
		{claims{"exp": nil}, "lacks an expiry"},
		{claims{"sub": ""}, "or a subject"},
		{claims{"nbf": time.Now().Add(time.Hour).Unix(), "aud": "pods"}, "not valid yet"},
	} {
		if got := judge(directory, p.sign(t, jose.EdDSA, keyOf(0), c.claims)); !strings.Contains(got, c.want) {
			t.Errorf("%v: got %s, want %s", c.claims, got, c.want)
		}
	}
}

func TestOnlyTheIssuersCurrentKeySigns(t *testing.T) {
	p, directory := startProvider(t)
	old, next, key := p.sign(t, jose.EdDSA, keyOf(0), nil), p.sign(t, jose.EdDSA, keyOf(1), nil), keyOf(0)
	is := func(token, want string) {
		t.Helper()
		if got := judge(directory, token); !strings.Contains(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	is(old, "submitter")
	is(p.sign(t, jose.HS256, []byte(key.Public().Key.(ed25519.PublicKey)), nil), "does not know")
	is("eyJhbGciOiJub25lIn0."+strings.Split(old, ".")[1]+".", "does not know")
	began := time.Now()
	for range 100 {
		is(next, "did not sign")
	}
	if fetches, most := p.fetches.Load(), 2+int32(time.Since(began).Seconds()); fetches > most {
		t.Errorf("bad tokens made %d fetches, want at most %d", fetches, most)
	}
	p.key.Store(1)
	time.Sleep(time.Second)
	is(next, "submitter")
	is(old, "did not sign")
	p.Close()
	time.Sleep(time.Second)
	is(old, "cannot fetch")
	is(next, "submitter")
}
