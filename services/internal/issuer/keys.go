package issuer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const (
	// keysLast is how long a withdrawn key may still be accepted.
	keysLast = 5 * time.Minute
	// leastGap keeps strangers' tokens from making us flood the issuer.
	leastGap    = time.Second
	failureGap  = 10 * time.Second
	fetchTime   = 10 * time.Second
	maxDocument = 1 << 20
)

// ErrNoKeys says that a token cannot be judged just now.
var ErrNoKeys = errors.New("the server does not have the keys of the token's issuer yet")

// Source says where an issuer's keys are.
type Source struct {
	Issuer string
	// URL is that of the key set. If it is empty, the issuer is asked for it.
	URL string
	// Authority is PEM, or empty for the system's. TokenFile holds a token to ask with.
	Authority, TokenFile string
}

// Keys are an issuer's public keys, fetched in the background. The last good ones outlast its outages.
type Keys struct {
	source Source

	mu       sync.Mutex
	set      []jose.JSONWebKey
	fetching bool
	tried    time.Time
	failure  error
}

// NewKeys fetches nothing yet.
func NewKeys(source Source) *Keys { return &Keys{source: source} }

// Refresh starts a fetch if one is due.
func (k *Keys) Refresh() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failure != nil {
		k.fetchAfter(failureGap)
	} else {
		k.fetchAfter(keysLast)
	}
}

func (k *Keys) fetchAfter(gap time.Duration) {
	if k.fetching || time.Since(k.tried) < gap {
		return
	}
	k.fetching = true
	go func() {
		set, err := k.source.fetch()
		k.mu.Lock()
		defer k.mu.Unlock()
		if err == nil {
			k.set = set
		} else if k.failure == nil {
			slog.Error("an issuer's keys could not be fetched", "issuer", k.source.Issuer, "error", err)
		}
		k.fetching, k.tried, k.failure = false, time.Now(), err
	}()
}

// check reads the claims of a token that one of the keys has signed.
func (k *Keys) check(token *jwt.JSONWebToken, claims any) error {
	k.mu.Lock()
	set := k.set
	k.mu.Unlock()
	id := token.Headers[0].KeyID
	if slices.ContainsFunc(set, func(key jose.JSONWebKey) bool {
		return (id == "" || key.KeyID == id) && key.Use != "enc" && token.Claims(key.Key, claims) == nil
	}) {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	// The issuer may have a new key.
	switch k.fetchAfter(leastGap); {
	case k.failure != nil:
		return fmt.Errorf("%w, since it cannot fetch them; its log says why", ErrNoKeys)
	case k.fetching || len(set) == 0:
		return ErrNoKeys
	}
	return errors.New("the token's issuer did not sign it; get a new one")
}

func (s Source) fetch() ([]jose.JSONWebKey, error) {
	if s.URL == "" {
		var about struct {
			Issuer string `json:"issuer"`
			Keys   string `json:"jwks_uri"`
		}
		if err := s.get(strings.TrimSuffix(s.Issuer, "/")+"/.well-known/openid-configuration", &about); err != nil {
			return nil, err
		}
		if about.Issuer != s.Issuer {
			return nil, fmt.Errorf("it calls itself %.200q; give exactly that as its url", about.Issuer)
		}
		if s.URL = about.Keys; strings.HasPrefix(s.Issuer, "https:") && !strings.HasPrefix(s.URL, "https:") {
			return nil, fmt.Errorf("it offers its keys without TLS, at %.200q; give a keys_url", s.URL)
		}
	}
	var document struct{ Keys []json.RawMessage }
	if err := s.get(s.URL, &document); err != nil {
		return nil, err
	}
	var set []jose.JSONWebKey
	for _, raw := range document.Keys {
		// One key of an unknown kind must not hide the others.
		if key := (jose.JSONWebKey{}); key.UnmarshalJSON(raw) == nil && key.IsPublic() {
			set = append(set, key)
		}
	}
	if len(set) == 0 {
		return nil, fmt.Errorf("%s lists no public key", s.URL)
	}
	return set, nil
}

func (s Source) get(url string, document any) error {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if s.TokenFile != "" {
		token, err := os.ReadFile(s.TokenFile)
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	if s.Authority != "" {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(s.Authority))
	}
	// A transport follows no redirect, which could lead to plain text.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(document); err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	return nil
}
