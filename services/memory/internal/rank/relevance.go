package rank

import "math"

// Evidence is counted in rare content words that a query and a document share.
const (
	// overlap is the share of a one-word query's evidence that a document must
	// hold. Longer queries meet more words by chance, so they ask for more: by
	// the square root of their length.
	overlap = 0.45
	// perTenfold is how much more is needed for each tenfold of documents.
	perTenfold = 0.25
	// longQuery is the evidence in about a sentence.
	longQuery = 8
	// faintShare of what is needed still makes a faint match.
	faintShare = 0.25
	// A query of any length is also about a document if it holds this share of
	// the document's subject, and at least this much evidence.
	subjectShare, leastSubject = 0.5, 1.5
	// neededForFiles is one file that few documents name.
	neededForFiles = 0.75
)

func (x *Index) evidenceIn(facet bag) (evidence float64) {
	for _, term := range facet.terms {
		evidence += substance(term) * x.rarity(x.idf(x.holders(idOf(term))))
	}
	return evidence
}

// neededForText also grows with the number of documents, each of which is another chance.
func neededForText(asked float64, documents int) float64 {
	return overlap * min(asked, math.Sqrt(asked)*(1+perTenfold*math.Log10(max(1, float64(documents)/10))))
}

// bodyShare discounts evidence found only in a document's body, the more for a
// long query: two long texts of one field always have words in common.
func bodyShare(asked float64) float32 {
	return float32(0.5 * min(1, math.Sqrt(longQuery/asked)))
}

// neededForFailure asks for more, since unrelated failures share their tools' wording.
func neededForFailure(asked float64) float64 {
	return max(0.9, min(asked/2, math.Sqrt(asked)))
}

// bearing is how surely a document is about what the query is about.
type bearing uint8

const (
	unrelated bearing = iota
	faint
	relevant
)

func bearingOf(shared, needed float64) bearing {
	switch {
	case shared == 0 || shared < faintShare*needed:
		return unrelated
	case shared < needed:
		return faint
	}
	return relevant
}

// Match is a document that may be relevant.
type Match struct {
	Document int
	Score    float64

	index   *Index
	subject float32
	sure    bool
}

// Faint says that the overlap may be chance: worth showing to a person who is
// searching, but not worth an agent's attention. It takes some work, so ask
// only about a match whose score is good enough.
func (m Match) Faint() bool {
	if m.sure || m.subject < leastSubject {
		return !m.sure
	}
	whole := 0.0
	for _, use := range m.index.documents[m.Document].uses {
		if use.place != inSubject || subjectShare*whole > float64(m.subject) {
			break
		}
		whole += float64(use.substance) * m.index.rarity(m.index.idf(m.index.holders(use.term)))
	}
	return subjectShare*whole > float64(m.subject)
}
