// Package rank orders documents by BM25, in English and Japanese, and leaves
// out those that share too little with the query to be about the same thing.
package rank

import (
	"math"
	"slices"
)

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
	// A term's postings lie together: for the nth term, from starts[n] to starts[n+1].
	numbers  map[termID]int32
	starts   []int32
	postings []posting
	// By document: BM25's length term, and the evidence in its title and trigger.
	damping, subject []float64
}

type posting struct {
	document int32
	count    float32
	place    place
}

// NewIndex indexes documents, which matches name by their position.
func NewIndex(documents []*Terms) *Index {
	x := &Index{damping: make([]float64, len(documents)), subject: make([]float64, len(documents))}
	x.invert(documents)
	total := 0.0
	for _, document := range documents {
		total += float64(document.length)
	}
	mean := max(1, total/float64(len(documents)))
	for i, document := range documents {
		x.damping[i] = k1 * (1 - b + b*float64(document.length)/mean)
		for _, use := range document.uses {
			if use.place == inSubject {
				x.subject[i] += float64(use.substance) * x.rarity(use.term)
			}
		}
	}
	return x
}

// invert is a counting sort of every use by its term.
func (x *Index) invert(documents []*Terms) {
	total := 0
	for _, document := range documents {
		total += len(document.uses)
	}
	x.numbers, x.postings = make(map[termID]int32, total/8), make([]posting, total)
	numbered, holders := make([]int32, 0, total), []int32{}
	for _, document := range documents {
		for _, use := range document.uses {
			number, met := x.numbers[use.term]
			if !met {
				number, holders = int32(len(holders)), append(holders, 0)
				x.numbers[use.term] = number
			}
			holders[number]++
			numbered = append(numbered, number)
		}
	}
	x.starts = make([]int32, len(holders)+1)
	for number, count := range holders {
		x.starts[number+1] = x.starts[number] + count
	}
	next := slices.Clone(x.starts)
	for i, document := range documents {
		for j, use := range document.uses {
			x.postings[next[numbered[j]]] = posting{int32(i), use.count, use.place}
			next[numbered[j]]++
		}
		numbered = numbered[len(document.uses):]
	}
}

func (x *Index) postingsOf(term termID) []posting {
	if number, known := x.numbers[term]; known {
		return x.postings[x.starts[number]:x.starts[number+1]]
	}
	return nil
}

func (x *Index) idf(holders int) float64 {
	return math.Log(1 + (float64(len(x.damping)+unseen-holders)+0.5)/(float64(holders)+0.5))
}

// evidence is what sharing a term proves: 1 for a rare content word.
func (x *Index) evidence(term string) float64 {
	return substance(term) * x.rarity(idOf(term))
}

func (x *Index) rarity(term termID) float64 {
	return min(1, x.idf(len(x.postingsOf(term)))/min(rare, x.idf(1)))
}
