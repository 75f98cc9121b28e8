// Package rank orders documents by BM25, in English and Japanese, and leaves
// out those that share too little with the query to be about the same thing.
// See docs/ranking.md.
package rank

import (
	"maps"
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
	// A segment is rebuilt once it holds no more than merged times the documents after it.
	merged = 4
	gone   = -1
)

// Index never changes, so it is safe for concurrent use.
type Index struct {
	documents []*Terms
	// parts are oldest and largest first. Successive indexes share their segments.
	parts []part
	// homes says where each document is indexed.
	homes      []home
	meanLength float32
	// saturation is k1, scaled by the mean weight of a word as BM25F asks. So it
	// matters little which part of their cases a team writes most in.
	saturation float32
}

// part is a segment as one index sees it.
type part struct {
	*segment
	// positions holds each of the segment's documents' place in the index, or gone.
	positions []int32
	live      int
	// lost counts, by term, the documents that have gone.
	lost map[termID]int
}

type home struct{ part, document int32 }

// NewIndex indexes documents, which matches name by their position.
func NewIndex(documents []*Terms) *Index {
	return new(Index).Next(documents, slices.Repeat([]int32{gone}, len(documents)))
}

// Next returns an index that ranks exactly as NewIndex(documents) would, but
// inverts little more than what is new. For each document, was holds its
// position in x, or a negative number.
func (x *Index) Next(documents []*Terms, was []int32) *Index {
	next := &Index{documents: documents, homes: make([]home, len(documents))}
	for _, old := range x.parts {
		next.parts = append(next.parts, part{segment: old.segment, positions: slices.Repeat([]int32{gone}, len(old.positions))})
	}
	var fresh []int32
	for i, position := range was {
		if position < 0 {
			fresh = append(fresh, int32(i))
			continue
		}
		at := x.homes[position]
		next.homes[i], next.parts[at.part].positions[at.document] = at, int32(i)
		next.parts[at.part].live++
	}
	fresh = next.dissolve(fresh)
	for i := range next.parts {
		next.parts[i].countLost(x.parts[i])
	}
	next.add(fresh)
	// Lengths are multiples of a half, so their sum is exact in any order.
	var weighted, plain float64
	for _, at := range next.homes {
		size := next.parts[at.part].sizes[at.document]
		weighted, plain = weighted+float64(size.weighted), plain+float64(size.plain)
	}
	next.meanLength = float32(max(1, weighted/float64(max(1, len(documents)))))
	next.saturation = float32(k1 * max(1, weighted) / max(1, plain))
	return next
}

// dissolve drops the parts that are small beside what follows, or mostly gone,
// and adds their documents to fresh. So there are few parts, and few rebuilds of the large.
func (x *Index) dissolve(fresh []int32) []int32 {
	hollow := func(p part) bool { return 2*p.live < len(p.positions) }
	for n := len(x.parts); n > 0 && (x.parts[n-1].live <= merged*len(fresh) || slices.ContainsFunc(x.parts, hollow)); n-- {
		for _, position := range x.parts[n-1].positions {
			if position != gone {
				fresh = append(fresh, position)
			}
		}
		x.parts = slices.Delete(x.parts, n-1, n)
	}
	return fresh
}

func (x *Index) add(positions []int32) {
	if len(positions) == 0 {
		return
	}
	documents := make([]*Terms, len(positions))
	for i, position := range positions {
		documents[i], x.homes[position] = x.documents[position], home{int32(len(x.parts)), int32(i)}
	}
	x.parts = append(x.parts, part{segment: newSegment(documents), positions: positions, live: len(positions)})
}

func (p *part) countLost(before part) {
	if p.lost = before.lost; p.live == before.live {
		return
	}
	p.lost = make(map[termID]int, len(before.lost))
	maps.Copy(p.lost, before.lost)
	for i, position := range p.positions {
		if position == gone && before.positions[i] != gone {
			for _, use := range p.documents[i].uses {
				p.lost[use.term]++
			}
		}
	}
}

// holders counts the documents that have a term.
func (x *Index) holders(term termID) (count int) {
	for _, p := range x.parts {
		count += len(p.postingsOf(term)) - p.lost[term]
	}
	return count
}

func (x *Index) idf(holders int) float64 {
	return math.Log(1 + (float64(len(x.documents)+unseen-holders)+0.5)/(float64(holders)+0.5))
}

// rarity is 1 for a term that few documents have.
func (x *Index) rarity(idf float64) float64 {
	return min(1, idf/min(rare, x.idf(1)))
}
