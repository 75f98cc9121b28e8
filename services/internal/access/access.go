// Package access decides who may call which method.
//
// A call that passed no interceptor, as in the embedded engine, has no caller,
// and may do anything.
package access

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Interceptors returns what guards a server. No token, or an unknown one, gives
// UNAUTHENTICATED. The wrong role or namespace gives PERMISSION_DENIED, whether
// or not the namespace exists. A stream ends when its token loses its role.
func Interceptors(directory *tenancy.Directory) (grpc.UnaryServerInterceptor, grpc.StreamServerInterceptor) {
	g := guard{directory}
	return g.unary, g.stream
}

// AtTheDoor refuses a caller with no usable token before its request, which may
// be large, is read. It is no substitute for the Interceptors.
func AtTheDoor(directory *tenancy.Directory) grpc.ServerOption {
	return grpc.InTapHandle(func(ctx context.Context, info *tap.Info) (context.Context, error) {
		_, err := guard{directory}.identify(ctx, info.FullMethodName)
		return ctx, err
	})
}

type guard struct{ directory *tenancy.Directory }

func (g guard) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	grants, err := g.identify(ctx, info.FullMethod)
	if err != nil {
		return nil, err
	}
	if grants == nil {
		return handler(ctx, request)
	}
	if err := permit(grants, info.FullMethod, namespaceOf(request)); err != nil {
		return nil, err
	}
	return handler(context.WithValue(ctx, callerKey{}, grants), request)
}

// identify returns nil for a call that may go on with no token.
func (g guard) identify(ctx context.Context, method string) (tenancy.Grants, error) {
	switch rule, listed := methods[method]; {
	case g.directory.IsOpen(), rule.scope == anyone, rule.scope == services && fromService(ctx):
		return nil, nil
	case bearer(ctx) == "":
		return nil, status.Error(codes.Unauthenticated, "the server needs a token; pass --token or --token-file, or the header \"authorization: Bearer TOKEN\"")
	default:
		grants, err := g.directory.Grants(bearer(ctx))
		switch {
		case errors.Is(err, issuer.ErrNoKeys):
			return nil, status.Error(codes.Unavailable, err.Error())
		case err != nil:
			return nil, status.Error(codes.Unauthenticated, err.Error())
		case len(grants) == 0:
			return nil, status.Error(codes.PermissionDenied, "this token has no role in any namespace; ask the server's operator to list one of its groups under `members`")
		case !listed || rule.scope == services:
			return nil, status.Errorf(codes.PermissionDenied, "no token may call %s", method)
		}
		return grants, nil
	}
}

func permit(grants tenancy.Grants, method, namespace string) error {
	rule := methods[method]
	if rule.scope == named {
		return check(grants, namespace, "call "+path.Base(method), rule.roles)
	}
	for _, grant := range grants {
		if grant.Has(rule.roles...) {
			return nil
		}
	}
	return status.Errorf(codes.PermissionDenied, "this token may not call %s; that takes the role %s", path.Base(method), either(rule.roles))
}

func check(grants tenancy.Grants, namespace, deed string, roles []tenancy.Role) error {
	switch grant, member := grants[namespace]; {
	case !member:
		return status.Errorf(codes.PermissionDenied, "this token has no role in the namespace %.70q; check --namespace", namespace)
	case !grant.Has(roles...):
		return status.Errorf(codes.PermissionDenied, "token %q has the role %s in the namespace %q, and may not %s; that takes the role %s",
			grant.Name, strings.Join(grant.RoleNames(), " and "), namespace, deed, either(roles))
	}
	return nil
}

func either(roles []tenancy.Role) string {
	var names []string
	for _, role := range roles {
		names = append(names, string(role))
	}
	return strings.Join(append(names, string(tenancy.Admin)), " or ")
}

// namespaceOf returns "", where nobody has a role, for a request that cannot name one.
func namespaceOf(request any) string {
	if named, can := request.(interface{ GetNamespace() string }); can {
		return cmp.Or(named.GetNamespace(), tenancy.Default)
	}
	return ""
}

func bearer(ctx context.Context) string {
	values := metadata.ValueFromIncomingContext(ctx, "authorization")
	if len(values) == 0 {
		return ""
	}
	if words := strings.Fields(values[0]); len(words) == 2 && strings.EqualFold(words[0], "bearer") {
		return words[1]
	}
	return ""
}

func fromService(ctx context.Context) bool {
	from, known := peer.FromContext(ctx)
	if !known {
		return false
	}
	secure, isTLS := from.AuthInfo.(credentials.TLSInfo)
	return isTLS && len(secure.State.VerifiedChains) > 0
}
