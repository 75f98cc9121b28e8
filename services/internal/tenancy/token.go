package tenancy

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Role is what a token may do in one namespace.
type Role string

// The roles. Package access says which methods each may call.
const (
	Viewer    Role = "viewer"
	Submitter Role = "submitter"
	Approver  Role = "approver"
	Worker    Role = "worker"
	Admin     Role = "admin"
)

// Roles returns the name of every role.
func Roles() []string {
	return []string{string(Viewer), string(Submitter), string(Approver), string(Worker), string(Admin)}
}

// Grant is who a token is in one namespace.
type Grant struct {
	// Name is recorded with whatever the token does.
	Name string
	// Roles has one for a listed token, and for a JWT that of each member that it matches.
	Roles  []Role
	Groups []string
}

// Has reports whether the grant has any of these roles. An admin has them all.
func (g Grant) Has(roles ...Role) bool {
	return slices.ContainsFunc(g.Roles, func(role Role) bool { return role == Admin || slices.Contains(roles, role) })
}

// RoleNames returns its roles as words.
func (g Grant) RoleNames() (names []string) {
	for _, role := range g.Roles {
		names = append(names, string(role))
	}
	return names
}

// Grants is by namespace. It is shared: do not change it.
type Grants map[string]Grant

// Mint returns a new token, and the hash under which a file lists it.
func Mint() (token, hash string) {
	// By the prefix, a token is known and masked in logs and cases.
	token = "agl_" + rand.Text() + rand.Text()
	return token, Hash(token)
}

// Hash returns a token's SHA-256 in hex. A token is random, so it needs no slow hash.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

const maxNameBytes = 200

// CheckName refuses text that cannot name a token or a group.
func CheckName(name string) error {
	if name == "" || name != strings.TrimSpace(name) || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.40q is not usable as a name; use 1 to %d bytes of text on one line, with no spaces round it", name, maxNameBytes)
	}
	return nil
}
