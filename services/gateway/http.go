package gateway

import (
	"context"
	"net/http"

	"google.golang.org/grpc"

	"github.com/agentloop-dev/agentloop/services/gateway/internal/httpapi"
	"github.com/agentloop-dev/agentloop/services/gateway/internal/overload"
)

// HTTPHandler serves /v1/ and /openapi.json by calling the public services
// through conn, so the same access and checks apply. conn must carry no
// credentials of its own. A request without TLS must name a loopback host.
// backlog bounds the bytes of the large bodies in hand.
func HTTPHandler(ctx context.Context, conn *grpc.ClientConn, backlog int64) (http.Handler, error) {
	return httpapi.New(ctx, httpapi.Config{Conn: conn, NewID: newID, Backlog: overload.NewBacklog(backlog)})
}
