// Package httpapi is the public API as HTTP and JSON. It decides nothing
// itself: each request becomes gRPC calls that carry the caller's token.
package httpapi

import (
	"context"
	_ "embed"
	"errors"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	routes "github.com/agentloop-dev/agentloop/services/gateway/internal/httpapi/servicev1"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/overload"
)

//go:embed openapi.json
var openAPI []byte

// Config is what the handler needs.
type Config struct {
	Conn grpc.ClientConnInterface
	// NewID names a loop that is submitted without an ID.
	NewID func() string
	// Backlog holds the JSON bodies.
	Backlog *overload.Backlog
}

// New returns the handler of /v1/ and /openapi.json.
func New(ctx context.Context, config Config) (http.Handler, error) {
	none := func(string) (string, bool) { return "", false }
	mux := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, codec{}),
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(none),
		runtime.WithOutgoingHeaderMatcher(none),
		runtime.WithOutgoingTrailerMatcher(none),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
			writeError(w, noRoute(r, code))
		}),
	)
	conn := relay{config}
	files := raw{gateway: servicev1.NewGatewayServiceClient(conn), artifacts: servicev1.NewArtifactServiceClient(conn)}
	// Of two routes that match, the later wins.
	err := errors.Join(
		mux.HandlePath(http.MethodGet, "/openapi.json", serveOpenAPI),
		files.register(mux),
		routes.RegisterGatewayServiceHandlerClient(ctx, mux, files.gateway),
		routes.RegisterCaseServiceHandlerClient(ctx, mux, servicev1.NewCaseServiceClient(conn)),
		routes.RegisterOperationsServiceHandlerClient(ctx, mux, servicev1.NewOperationsServiceClient(conn)),
	)
	return guarded(mux, config.Backlog), err
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request, _ map[string]string) {
	w.Header().Set("Content-Type", jsonType)
	_, _ = w.Write(openAPI) // the client has gone
}
