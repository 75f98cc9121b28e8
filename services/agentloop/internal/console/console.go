// Package console is the web console: its pages, and the JSON that they ask for.
//
// It decides nothing itself. Each request becomes gRPC calls that carry the
// caller's token, so the API's roles hold. Its routes are no public API: they
// change with the pages, which come from the same binary.
package console

import (
	"net/http"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

const (
	root = "/console/"
	// With Trusted Types and no policy, no string can become markup or script.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

// Config is what a console needs.
type Config struct {
	// Conn reaches the gateway. Without an Owner it must carry no credentials of its own.
	Conn     grpc.ClientConnInterface
	Settings settings.Settings
	// Owner is nil at a gateway, where each caller brings a token.
	Owner *Owner
}

// Owner is the person whose command serves the console, and for whom it acts.
type Owner struct {
	Name, Namespace string
	// Store names the folder whose agents are kept out.
	Store string
	// Pool runs the loops that go on. It is empty if a server's workers do.
	Pool string
	// Settings reads the project's as they are now, since a retry takes them up.
	Settings func() (settings.Settings, error)
	// Moved is told of a loop that has been cancelled, or else resumed.
	Moved func(view *servicev1.Loop, resumed bool)
}

type console struct {
	Config
	gateway   servicev1.GatewayServiceClient
	cases     servicev1.CaseServiceClient
	histories *lru.Cache[loopKey, *history]
	// admit may refuse a request for data.
	admit func(*http.Request) error
}

// Register serves the console under /console/, and leads there from /.
func Register(mux *http.ServeMux, config Config) {
	register(mux, config, func(*http.Request) error { return nil })
}

func register(mux *http.ServeMux, config Config, admit func(*http.Request) error) {
	histories, _ := lru.New[loopKey, *history](historiesKept) // it refuses only a size below one
	c := &console{
		Config: config, admit: admit, histories: histories,
		gateway: servicev1.NewGatewayServiceClient(config.Conn), cases: servicev1.NewCaseServiceClient(config.Conn),
	}
	for route, answer := range map[string]answerer{
		"session": c.session, "changes": c.changes, "loops": c.loops, "inbox": c.inbox, "waiting": c.waiting,
		"loop": c.loop, "attempts": c.attempts, "items": c.items, "diff": c.diff, "file": c.file, "logs": c.logs, "log": c.log,
		"cases": c.findCases, "case": c.showCase, "worth": c.worth, "trend": c.trend,
	} {
		mux.Handle("GET "+root+"api/"+route, confined(c.handler(answer)))
	}
	for route, deed := range map[string]deed{"resume": c.resume, "approve": c.approve, "reject": c.reject, "cancel": c.cancel} {
		mux.Handle("POST "+root+"api/"+route, confined(c.handler(c.acting(deed))))
	}
	mux.Handle("GET "+root, confined(http.HandlerFunc(serveAsset)))
	mux.Handle("GET /{$}", http.RedirectHandler(root, http.StatusFound))
}

func confined(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		next.ServeHTTP(w, r)
	})
}
