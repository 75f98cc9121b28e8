package listing

import (
	"crypto/sha256"
	"fmt"
)

// facet names the list of the loops that share one value. It is a hash, so that
// no label's text can run into another's list.
type facet string

func facetOf(kind string, values ...any) facet {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", kind, values))
	return facet(fmt.Sprintf("%x:", sum[:6]))
}

// facets returns the lists that an entry is in.
func (e Entry) facets() []facet {
	if !e.exists() {
		return nil
	}
	facets := []facet{facetOf("all"), facetOf("status", e.Status), facetOf("pipeline", e.Pipeline)}
	if e.Reason != 0 {
		facets = append(facets, facetOf("reason", e.Reason))
	}
	for key, value := range e.Labels {
		facets = append(facets, facetOf("label", key, value))
	}
	return facets
}

// facets returns lists that each hold all that the filter selects.
func (f Filter) facets() []facet {
	facets := []facet{facetOf("all")}
	if len(f.Statuses) == 1 {
		facets = append(facets, facetOf("status", f.Statuses[0]))
	}
	if len(f.Reasons) == 1 {
		facets = append(facets, facetOf("reason", f.Reasons[0]))
	}
	if f.Pipeline != "" {
		facets = append(facets, facetOf("pipeline", f.Pipeline))
	}
	for key, value := range f.Labels {
		facets = append(facets, facetOf("label", key, value))
	}
	return facets
}
