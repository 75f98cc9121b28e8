// Package tenancy reads the operator's file of namespaces: who may call, what
// their pipelines may bring, and within which limits.
package tenancy

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
)

// Directory knows the namespaces and their tokens. It is safe for concurrent
// use. A nil Directory is open.
type Directory struct {
	path    string
	current atomic.Pointer[edition]
	refused atomic.Bool
}

// edition is one reading of the file. It never changes.
type edition struct {
	namespaces map[string]*Namespace
	// grants is by a token's hash.
	grants   map[string]Grants
	issuers  map[string]*issuer.Issuer
	members  []member
	keys     map[issuer.Source]*issuer.Keys
	files    files
	replaced chan struct{}
}

// Open returns a Directory without authentication: every well-formed namespace
// and pool exists, everything is allowed, and nothing is limited.
func Open() *Directory { return &Directory{} }

// Load reads a file and the token files that it names.
func Load(path string) (*Directory, error) {
	read, err := newReading(path).edition()
	if err != nil {
		return nil, err
	}
	directory := &Directory{path: path}
	directory.current.Store(read)
	return directory, nil
}

// IsOpen reports whether callers need no token.
func (d *Directory) IsOpen() bool { return d == nil || d.path == "" }

// Refused reports whether the file, as it is now, has been refused.
func (d *Directory) Refused() bool { return d.refused.Load() }

// Namespace returns nil if there is none of that name.
func (d *Directory) Namespace(name string) *Namespace {
	switch {
	case !d.IsOpen():
		return d.current.Load().namespaces[name]
	case CheckNamespace(name) != nil:
		return nil
	}
	return &Namespace{Name: name, Open: true, Allow: Allow{Commands: true, ModelURLs: true, AllVariables: true}, Outages: defaultOutages}
}

// Declared returns the file's namespaces, by name. An open Directory has none.
func (d *Directory) Declared() []*Namespace {
	if d.IsOpen() {
		return nil
	}
	return slices.SortedFunc(maps.Values(d.current.Load().namespaces), func(a, b *Namespace) int { return strings.Compare(a.Name, b.Name) })
}

// Grants returns what a listed token or a JWT may do, or why it is not accepted. It never waits.
// Only a listed token's hash is compared, so the time taken tells nothing of any.
func (d *Directory) Grants(token string) (Grants, error) {
	if d.IsOpen() || token == "" {
		return nil, errUnknownToken
	}
	current := d.current.Load()
	if grants := current.grants[Hash(token)]; grants != nil {
		return grants, nil
	}
	return current.grantsOfJWT(token)
}

// Files returns the absolute paths of the file in force and of those that it names.
func (d *Directory) Files() (paths []string) {
	if d.IsOpen() {
		return nil
	}
	for path := range d.current.Load().files {
		if path, err := filepath.Abs(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// Changed returns a channel that is closed when Watch next takes up a new file.
// Call it before reading what may change.
func (d *Directory) Changed() <-chan struct{} {
	if d.IsOpen() {
		return nil
	}
	return d.current.Load().replaced
}

// Closed returns a Directory with no namespace and no token, for a service that
// only other services call.
func Closed() *Directory {
	directory := &Directory{path: os.DevNull}
	directory.current.Store(&edition{})
	return directory
}
