// Package issuer checks the JWTs of an OpenID Connect provider or of a Kubernetes cluster.
package issuer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// leeway is for clocks that disagree.
const leeway = 30 * time.Second

// Only algorithms with a public key: with the others, that key would serve to sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// These are about a token that the issuer did sign.
var (
	ErrExpired  = errors.New("the token has expired; get a new one")
	ErrAudience = errors.New("the token is meant for another audience")
)

// Issuer is one whose tokens the operator trusts.
type Issuer struct {
	Name, URL, Audience    string
	NameClaim, GroupsClaim string
	// Kubernetes gives a service account the groups that its cluster does.
	Kubernetes bool
	Keys       *Keys
}

// Identity is whom a token stands for.
type Identity struct {
	Name, Subject string
	Groups        []string
}

// Token is a JWT whose signature has not been checked.
type Token struct {
	parsed *jwt.JSONWebToken
	claims jwt.Claims
}

// Parse returns nil for text that is no signed JWT.
func Parse(text string) *Token {
	parsed, err := jwt.ParseSigned(text, algorithms)
	token := &Token{parsed: parsed}
	if err != nil || parsed.UnsafeClaimsWithoutVerification(&token.claims) != nil {
		return nil
	}
	return token
}

// Issuer returns who the token says has signed it.
func (t *Token) Issuer() string { return t.claims.Issuer }

// Verify never waits. While it lacks the issuer's keys, its error is an ErrNoKeys.
func (i *Issuer) Verify(token *Token, now time.Time) (Identity, error) {
	var all map[string]any
	if err := i.Keys.check(token.parsed, &all); err != nil {
		return Identity{}, err
	}
	claims := token.claims
	switch err := claims.ValidateWithLeeway(jwt.Expected{Issuer: i.URL, AnyAudience: jwt.Audience{i.Audience}, Time: now}, leeway); {
	case errors.Is(err, jwt.ErrInvalidAudience):
		return Identity{}, fmt.Errorf("%w; ask for one with the audience %q", ErrAudience, i.Audience)
	case errors.Is(err, jwt.ErrExpired):
		return Identity{}, ErrExpired
	case err != nil:
		return Identity{}, errors.New("the token is not valid yet; check the clocks")
	case claims.Expiry == nil || claims.Subject == "":
		return Identity{}, errors.New("the token lacks an expiry or a subject; ask its issuer for an ID token")
	}
	who := Identity{Subject: claims.Subject, Groups: texts(claim(all, i.GroupsClaim))}
	name, _ := claim(all, i.NameClaim).(string)
	// Anyone can claim an address that nobody has verified.
	if i.NameClaim == "email" && fmt.Sprint(all["email_verified"]) == "false" {
		name = ""
	}
	who.Name = i.Name + ":" + cmp.Or(name, claims.Subject)
	if account, is := strings.CutPrefix(claims.Subject, "system:serviceaccount:"); is && i.Kubernetes {
		namespace, _, _ := strings.Cut(account, ":")
		who.Groups = append(who.Groups, "system:serviceaccounts", "system:serviceaccounts:"+namespace)
	}
	return who, nil
}

// claim takes a name as it is, or else as a path like realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, has := claims[name]; has {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, is := claims[first].(map[string]any); is {
		return claim(inner, rest)
	}
	return nil
}

func texts(value any) (all []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if text, is := item.(string); is {
			all = append(all, text)
		}
	}
	return all
}
