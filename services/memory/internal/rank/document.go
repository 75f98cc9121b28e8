package rank

import (
	"hash/maphash"
	"slices"
)

// Document is the text of a case, by how much it says about the subject.
type Document struct {
	Title, Trigger, Lessons, Body, Code string
}

// Terms is an analysed document. It can serve any number of indexes.
type Terms struct {
	// uses begins with those of the subject.
	uses []use
	size size
}

// size is a document's length, with and without the weights of its parts.
type size struct{ weighted, plain float32 }

// termID stands for a term, so that an index holds no pointers to follow.
type termID uint64

var seed = maphash.MakeSeed()

func idOf(term string) termID { return termID(maphash.String(seed, inKatakana(term))) }

type use struct {
	term  termID
	count float32
	// substance is set only for a term of the subject.
	substance float32
	place     place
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
	a.uses = a.uses[:0]
	clear(a.position)
	add := func(text string, weight float32, where place) {
		a.each(text, func(term string) {
			id := idOf(term)
			i, met := a.position[id]
			if !met {
				i = len(a.uses)
				a.position[id], a.uses = i, append(a.uses, use{term: id, place: where})
				if where == inSubject {
					a.uses[i].substance = float32(substance(term))
				}
			}
			a.uses[i].count += weight
			terms.size.weighted += weight
			terms.size.plain++
		})
	}
	add(document.Title, 3, inSubject)
	add(document.Trigger, 2, inSubject)
	add(document.Lessons, 1.5, inLessons)
	add(document.Body, 1, inBody)
	add(document.Code, 0.5, inBody)
	terms.uses = slices.Clone(a.uses)
	return terms
}
