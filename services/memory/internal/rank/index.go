// Package rank orders documents by BM25, in English and Japanese, and leaves
// out those that share too little with the query to be about the same thing.
package rank

import "math"

// Document is the text of a case, by how much it says about the subject.
type Document struct {
	Title, Trigger, Lessons, Body, Code string
}

// Terms is an analysed document. It can serve any number of indexes.
type Terms struct {
	uses   []use
	length float32
}

type use struct {
	term  string
	count float32
	place place
}

// place is the most telling part of a document that a term is in.
type place uint8

const (
	inSubject place = iota
	inLessons
	inBody
)

// Analyze counts a document's terms.
func (a *Analyzer) Analyze(document Document) *Terms {
	terms := &Terms{}
	position := map[string]int{}
	add := func(text string, weight float32, where place) {
		a.each(text, func(term string) {
			i, met := position[term]
			if !met {
				i = len(terms.uses)
				position[term], terms.uses = i, append(terms.uses, use{term: term, place: where})
			}
			terms.uses[i].count += weight
			terms.length += weight
		})
	}
	add(document.Title, 3, inSubject)
	add(document.Trigger, 2, inSubject)
	add(document.Lessons, 1.5, inLessons)
	add(document.Body, 1, inBody)
	add(document.Code, 0.5, inBody)
	return terms
}

// The usual constants of BM25: how fast repeats stop counting, in a document
// and in a query, and how much a document's length counts against it.
const (
	k1 = 1.2
	k3 = 8
	b  = 0.75
)

const (
	// unseen documents are assumed beside the real ones, so that a word is not
	// taken for common because the only two cases both have it.
	unseen = 20
	// rare is the IDF from which a term counts fully as evidence.
	rare = 3
)

// Index never changes, so it is safe for concurrent use.
type Index struct {
	terms map[string]*postings
	// By document: BM25's length term, and the evidence in its title and trigger.
	damping, subject []float64
}

type postings struct {
	list []posting
}

type posting struct {
	document int32
	count    float32
	place    place
}

// NewIndex indexes documents, which matches name by their position.
func NewIndex(documents []*Terms) *Index {
	x := &Index{terms: map[string]*postings{}, damping: make([]float64, len(documents)), subject: make([]float64, len(documents))}
	total := 0.0
	for i, document := range documents {
		total += float64(document.length)
		for _, use := range document.uses {
			found := x.terms[use.term]
			if found == nil {
				found = &postings{}
				x.terms[use.term] = found
			}
			found.list = append(found.list, posting{int32(i), use.count, use.place})
		}
	}
	mean := max(1, total/float64(len(documents)))
	for i, document := range documents {
		x.damping[i] = k1 * (1 - b + b*float64(document.length)/mean)
		for _, use := range document.uses {
			if use.place == inSubject {
				x.subject[i] += x.evidence(use.term)
			}
		}
	}
	return x
}

func (x *Index) postingsOf(term string) []posting {
	if found := x.terms[term]; found != nil {
		return found.list
	}
	return nil
}

func (x *Index) idf(holders int) float64 {
	return math.Log(1 + (float64(len(x.damping)+unseen-holders)+0.5)/(float64(holders)+0.5))
}

// evidence is what sharing a term proves: 1 for a rare content word.
func (x *Index) evidence(term string) float64 {
	return substance(term) * min(1, x.idf(len(x.postingsOf(term)))/min(rare, x.idf(1)))
}
