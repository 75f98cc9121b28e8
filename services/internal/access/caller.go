package access

import (
	"context"

	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

type callerKey struct{}

// Caller returns who the call's token is in a namespace, or false if the call
// needed no token.
func Caller(ctx context.Context, namespace string) (tenancy.Grant, bool) {
	grants, authenticated := ctx.Value(callerKey{}).(tenancy.Grants)
	return grants[namespace], authenticated
}

// Grants returns who the call's token is in every namespace, or nil if the call needed no token.
func Grants(ctx context.Context) tenancy.Grants {
	grants, _ := ctx.Value(callerKey{}).(tenancy.Grants)
	return grants
}

// May reports whether a role may call a method, given by its full name.
func May(role tenancy.Role, method string) bool {
	rule, listed := methods[method]
	return listed && rule.scope != services && tenancy.Grant{Roles: []tenancy.Role{role}}.Has(rule.roles...)
}

// Require refuses a caller who lacks a role in a namespace that the request
// itself does not name.
func Require(ctx context.Context, namespace string, role tenancy.Role) error {
	grants, authenticated := ctx.Value(callerKey{}).(tenancy.Grants)
	if !authenticated {
		return nil
	}
	return check(grants, namespace, "do this", []tenancy.Role{role})
}

// As returns the context of a call that the server itself makes in somebody's name.
func As(ctx context.Context, namespace string, grant tenancy.Grant) context.Context {
	return context.WithValue(ctx, callerKey{}, tenancy.Grants{namespace: grant})
}
