package library

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// identity names a lesson. Opposite lessons never share one.
type identity struct {
	caseType eventsv1.CaseType
	name     string
}

// lookup returns a lazy index of the cases by name. Of equals, the first file wins.
func (v *View) lookup(nameOf func(*record) string) func() map[identity]*record {
	return sync.OnceValue(func() map[identity]*record {
		index := make(map[identity]*record, len(v.cases))
		for _, found := range slices.Backward(v.cases) {
			if name := nameOf(found); name != "" {
				index[identity{found.entry.Type, name}] = found
			}
		}
		return index
	})
}

// wordingOf hashes a case's title, trigger and lessons, whatever their order,
// letter case, spacing and final stops. Other marks count: a < b is not a > b.
func wordingOf(c casefile.Case) string {
	var parts []string
	for _, texts := range [][]string{{c.Title}, {c.Trigger}, c.Do, c.Dont} {
		plain := make([]string, len(texts))
		for i, text := range texts {
			words := strings.Fields(strings.ToLower(norm.NFKC.String(text)))
			plain[i] = strings.TrimRight(strings.ReplaceAll(strings.Join(words, " "), "’", "'"), ".。! ")
		}
		slices.Sort(plain)
		parts = append(parts, strings.Join(plain, "\n"))
	}
	return blob.Hash([]byte(strings.Join(parts, "\x00")))
}
