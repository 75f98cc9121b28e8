package casesync

import (
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// absent is the hash of a file that is not there.
const absent = ""

// pair is one case as both sides know it. Its versions are hashes of text that
// has been rid of the differences between editors.
type pair struct {
	key string
	// name is the folder's spelling, if the folder has the file.
	name  string
	local string
	// server holds every version that the server has had, the present one last.
	server []string
	// base counts the server's versions when both sides last agreed. Zero is unknown.
	base int
	// commits holds the file's versions in git up to HEAD, oldest first.
	commits []string
	// fault says why the file must be left alone.
	fault error
}

type pairs map[string]*pair

func (all pairs) of(name string) *pair {
	key := casefile.PathKey(name)
	if all[key] == nil {
		all[key] = &pair{key: key, name: name}
	}
	return all[key]
}

func (p *pair) learn(file *servicev1.CaseFile) {
	p.server = append(slices.Clip(file.GetEarlierSha256()), file.GetSha256())
}

func (p *pair) remote() string {
	if len(p.server) == 0 {
		return absent
	}
	return p.server[len(p.server)-1]
}

func (p *pair) inStep() bool { return p.local == p.remote() }

func (p *pair) baseIs(version string) bool { return p.base > 0 && p.server[p.base-1] == version }

// turn puts deletions last, so an interrupted rename leaves two copies rather than none.
func (p *pair) turn() int {
	if len(p.server) > 0 && (p.remote() == absent && !p.baseIs(absent) || p.local == absent && p.base > 0) {
		return 1
	}
	return 0
}

// judge says whether the folder is Ahead, Behind or in Conflict, and why the last.
// The two sides differ.
func (p *pair) judge() (Action, string) {
	switch {
	case len(p.server) == 0:
		return Ahead, ""
	case p.baseIs(p.local), p.local == absent && p.base == 0:
		return Behind, ""
	case p.gitHasSeenServer():
		return Ahead, ""
	case slices.Contains(p.server[p.base:], p.local):
		return Behind, ""
	case p.local != absent && slices.Contains(p.server, p.local):
		return Conflict, "the folder has gone back to a version that the server has replaced"
	case p.baseIs(p.remote()):
		return Ahead, ""
	case p.local == absent:
		return Conflict, "it was deleted in the folder and changed on the server"
	case p.remote() == absent:
		return Conflict, "it was changed in the folder and deleted on the server"
	case p.base == 0:
		return Conflict, "the folder and the server differ, and nothing shows which is newer"
	default:
		return Conflict, "it was changed both in the folder and on the server"
	}
}

// gitHasSeenServer reports whether the commits passed through the server's
// present version, so that the folder's is an edit of it. This stands in for the
// base in a fresh clone.
func (p *pair) gitHasSeenServer() bool {
	if p.local == absent || len(p.commits) == 0 || !slices.Contains(p.commits, p.remote()) {
		return false
	}
	// Going back to an old version counts only if it was committed.
	if slices.Contains(p.server, p.local) && p.commits[len(p.commits)-1] != p.local {
		return false
	}
	// Shared versions must come in the server's order, or else the server's is a
	// later return to an old one.
	rest := p.commits
	for _, version := range p.server {
		if !slices.Contains(p.commits, version) {
			continue
		}
		i := slices.Index(rest, version)
		if i < 0 {
			return false
		}
		rest = rest[i:]
	}
	return true
}

// change names what it is to go from one version to another.
func change(from, to string) Action {
	switch {
	case from == absent:
		return Created
	case to == absent:
		return Deleted
	default:
		return Updated
	}
}
