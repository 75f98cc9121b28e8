package rank

import "golang.org/x/text/unicode/norm"

// bag is a facet of a query. It keeps its terms in order, so that sums come out the same every time.
type bag struct {
	terms  []string
	counts map[string]float64
}

func (g *bag) add(term string) {
	if g.counts[term]++; g.counts[term] == 1 {
		g.terms = append(g.terms, term)
	}
}

// weight grows ever more slowly with a term's repeats.
func (g *bag) weight(term string) float64 {
	return g.counts[term] * (k3 + 1) / (g.counts[term] + k3)
}

func (a *Analyzer) count(text string) bag {
	found := bag{counts: map[string]float64{}}
	a.each(text, found.add)
	return found
}

func (a *Analyzer) countPaths(files []string) bag {
	found := bag{counts: map[string]float64{}}
	for _, file := range files {
		pathTerms(norm.NFKC.String(file), found.add)
		a.each(file, found.add)
	}
	return found
}
