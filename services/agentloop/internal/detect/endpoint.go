package detect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/provider"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
)

const (
	patience     = 5 * time.Second
	maxListBytes = 16 << 20
)

// Endpoint is where a model agent would call.
type Endpoint struct {
	// Official is the provider's own service, not a compatible server.
	Official    bool
	KeyVariable string

	provider *provider.Provider
	key      string
	// base is nil if the address is no URL.
	base *url.URL
}

// Locate finds the endpoint as the built-in agent does.
func Locate(agent *eventsv1.ModelAgent) Endpoint {
	at := Endpoint{provider: cmp.Or(provider.Named(agent.GetProvider()), provider.OpenAI)}
	at.base, at.Official = at.provider.Server(agent, os.Getenv)
	at.key, at.KeyVariable = at.provider.Key(agent, os.Getenv)
	return at
}

// HasKey reports whether KeyVariable is set.
func (e Endpoint) HasKey() bool { return e.key != "" }

// Address leaves out a login, a query and a key.
func (e Endpoint) Address() string {
	if e.base == nil {
		return "an address that is no URL"
	}
	return e.base.Scheme + "://" + e.base.Host + secret.New(e.key).Text(strings.TrimRight(e.base.EscapedPath(), "/"))
}

// setting returns the base_url to write. One that may hold a secret is left in its variable.
func (e Endpoint) setting() string {
	if e.base == nil || e.base.User != nil || e.base.RawQuery != "" || strings.Contains(e.Address(), secret.Mark) {
		return ""
	}
	return e.Address()
}

// Model is one that a server offers.
type Model struct {
	Name string `json:"id"`
	// Context is in tokens, if the server says.
	Context int32 `json:"max_model_len"`
}

var (
	// ErrRefused says that the server wants another key.
	ErrRefused = errors.New("it refuses the key")
	// ErrNoList says that a server answered, but not with its models.
	ErrNoList = errors.New("it lists no models")
)

// Models asks the server for its models, which costs nothing.
func (e Endpoint) Models(ctx context.Context) ([]Model, error) {
	if e.base == nil {
		return nil, errors.New("it must look like http://localhost:11434/v1")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	list := *e.base
	list.Path, list.RawPath = e.provider.APIPath(list.Path)+"/models", ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, list.String(), nil)
	if err != nil {
		return nil, unreachable(err)
	}
	if e.provider == provider.Anthropic {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	if e.KeyVariable == provider.Anthropic.KeyVariables[0] && e.HasKey() {
		request.Header.Set("X-Api-Key", e.key)
	} else if e.HasKey() {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	// A redirect would take the key to a server that nobody named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer response.Body.Close()
	var answer struct {
		Object string
		Data   []Model
	}
	// A field of another type does not spoil the rest.
	_ = json.NewDecoder(io.LimitReader(response.Body, maxListBytes)).Decode(&answer)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return nil, ErrRefused
	case status != http.StatusOK || answer.Data == nil && answer.Object != "list":
		return nil, fmt.Errorf("%w (HTTP %d)", ErrNoList, status)
	}
	return answer.Data, nil
}

// unreachable drops the URL that Go's errors repeat.
func unreachable(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it gave no answer within %s", patience)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("it cannot be reached (%w)", err)
}
