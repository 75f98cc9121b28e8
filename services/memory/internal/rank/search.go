package rank

import (
	"math"
	"sync"
)

const (
	// contextWeight is the most that a word of the context counts, beside 1
	// for a word of the text.
	contextWeight = 0.25
	// overlap is the share of a one-word query's evidence that a document must
	// hold. Longer queries meet more words by chance, so they ask for more: by
	// the square root of their length.
	overlap = 0.45
	// faintShare of that still makes a faint match.
	faintShare = 0.5
	// bodyShare discounts evidence found only in a document's body.
	bodyShare = 0.5
	// A query of any length is also about a document if it holds this share of
	// the document's subject, and at least this much evidence.
	subjectShare, leastSubject = 0.5, 1.5
)

// Match is a relevant document.
type Match struct {
	Document int
	Score    float64
	// Faint says that the overlap may be chance: worth showing to a person who
	// is searching, but not worth an agent's attention.
	Faint bool
}

// tally is what a query has found in one document.
type tally struct {
	score, shared, subject float64
}

// scratch spares each query a tally for every document.
var scratch = sync.Pool{New: func() any { return new([]tally) }}

// Search gives visit the relevant documents, in their own order. Words of context
// count for much less than those of text.
func (x *Index) Search(text, context string, visit func(Match)) {
	if len(x.damping) == 0 {
		return
	}
	analyzer := NewAnalyzer()
	main, side := analyzer.count(text), analyzer.count(context)
	if len(main.terms) == 0 {
		main, side = side, main
	}
	borrowed := scratch.Get().(*[]tally)
	defer scratch.Put(borrowed)
	*borrowed = append((*borrowed)[:0], make([]tally, len(x.damping))...)
	tallies := *borrowed
	asked := 0.0
	for _, term := range main.terms {
		evidence, repeats := x.evidence(term), main.counts[term]
		asked += evidence
		x.tally(tallies, term, repeats*(k3+1)/(repeats+k3), evidence, evidence)
	}
	for _, term := range side.terms {
		if main.counts[term] == 0 {
			// A long prompt must not outvote a short goal by its bulk.
			weight := contextWeight * math.Sqrt(min(1, float64(len(main.terms))/float64(len(side.terms))))
			x.tally(tallies, term, weight, 0, x.evidence(term))
		}
	}
	needed := overlap * min(asked, math.Sqrt(asked))
	for i, found := range tallies {
		onSubject := found.subject >= max(leastSubject, subjectShare*x.subject[i])
		if onSubject || found.shared > 0 && found.shared >= faintShare*needed {
			visit(Match{Document: i, Score: found.score, Faint: !onSubject && found.shared < needed})
		}
	}
}

func (x *Index) tally(tallies []tally, term string, weight, shared, subject float64) {
	list := x.postingsOf(idOf(term))
	weight *= x.idf(len(list))
	for _, posting := range list {
		found, count := &tallies[posting.document], float64(posting.count)
		found.score += weight * count * (k1 + 1) / (count + x.damping[posting.document])
		switch posting.place {
		case inSubject:
			found.subject += subject
			found.shared += shared
		case inLessons:
			found.shared += shared
		case inBody:
			found.shared += shared * bodyShare
		}
	}
}

// bag keeps its terms in order, so that sums come out the same every time.
type bag struct {
	terms  []string
	counts map[string]float64
}

func (a *Analyzer) count(text string) bag {
	found := bag{counts: map[string]float64{}}
	a.each(text, func(term string) {
		if found.counts[term]++; found.counts[term] == 1 {
			found.terms = append(found.terms, term)
		}
	})
	return found
}
