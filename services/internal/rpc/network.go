package rpc

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/balancer/leastrequest"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/services/internal/certs"
)

const (
	// pingEvery is the least that gRPC allows. It finds a server that vanished without a word.
	pingEvery = 10 * time.Second
	// DNS is read again only when a connection ends, so this is how soon a new replica gets callers.
	connectionAge = 5 * time.Minute
	// Calls pile up on a frozen replica, so the next ones go elsewhere.
	leastBusy = `"loadBalancingConfig": [{"` + leastrequest.Name + `": {"choiceCount": 10}}],`
)

// DialAddress returns a client that spreads its calls over every address of
// HOST:PORT. Without a source of certificates it speaks plain text.
func DialAddress(address string, source *certs.Source, more ...grpc.DialOption) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if source != nil {
		transport = renewing{credentials.NewTLS(nil), source}
	}
	return grpc.NewClient("dns:///"+address, append(dialOptions(leastBusy), append(more,
		grpc.WithTransportCredentials(transport),
		// That would cost a look-up of TXT records before every first call.
		grpc.WithDisableServiceConfig(),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingEvery, Timeout: pingEvery / 2}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}),
	)...)...)
}

// OnBehalf bounds the wait for a service when a caller is waiting too. A step of a loop waits for ever.
func OnBehalf(service string, patience time.Duration) grpc.DialOption {
	return grpc.WithChainUnaryInterceptor(func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if _, serving := grpc.Method(ctx); !serving {
			return invoke(ctx, method, request, reply, conn, options...)
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := invoke(ctx, method, request, reply, conn, options...)
		if status.Code(err) == codes.DeadlineExceeded {
			return status.Errorf(codes.DeadlineExceeded, "%s does not answer the gateway (%s); tell the server's operator", service, status.Convert(err).Message())
		}
		return err
	})
}

// renewing takes up renewed certificates with each connection.
type renewing struct {
	credentials.TransportCredentials
	source *certs.Source
}

func (r renewing) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return credentials.NewTLS(r.source.Client()).ClientHandshake(ctx, authority, conn)
}

func (r renewing) Clone() credentials.TransportCredentials { return r }

// OnNetwork are the options of a server whose listener has done any TLS handshake itself.
func OnNetwork() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.Creds(handshaken{insecure.NewCredentials()}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingEvery / 2, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: connectionAge, Time: 3 * pingEvery, Timeout: pingEvery}),
	}
}

type handshaken struct {
	credentials.TransportCredentials
}

func (h handshaken) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	secured, ok := conn.(*tls.Conn)
	if !ok {
		return h.TransportCredentials.ServerHandshake(conn)
	}
	return conn, credentials.TLSInfo{State: secured.ConnectionState(), CommonAuthInfo: credentials.CommonAuthInfo{SecurityLevel: credentials.PrivacyAndIntegrity}}, nil
}

func (h handshaken) Clone() credentials.TransportCredentials { return h }

// IsLoopback reports whether HOST:PORT is on this machine only.
func IsLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
