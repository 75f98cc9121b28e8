// Package outcomekey says when a cell of a CRM's export and a loop's input name the same lead.
package outcomekey

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// maxBytes is the longest text that is a name and not a document.
const maxBytes = 256

// Address matches an email address.
var Address = lazy.Regexp(`[A-Za-z0-9][\w.%+'-]*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+`)

// Of hashes the one email address in text, or else all of a short text, whatever
// its letter case, width and spacing. It reports false if text names nothing.
func Of(text string) (uint64, bool) {
	name := strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " ")
	if addresses := slices.Compact(Address().FindAllString(name, -1)); len(addresses) == 1 {
		name = addresses[0]
	}
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:]), name != "" && len(name) <= maxBytes
}

// Input returns the input that most keys match. One serves for a whole export,
// so that a stray row cannot match the sender that every loop shares.
func Input(matches map[string]int32) (input string) {
	for _, name := range slices.Sorted(maps.Keys(matches)) {
		if matches[name] > matches[input] {
			input = name
		}
	}
	return input
}
