package rank

import (
	"math"
	"sync"
)

const (
	// contextWeight is the most that a word of the context counts, beside 1
	// for a word of the text.
	contextWeight = 0.25
	// filesWeight is what the files count, beside 1 each for the text and the failure.
	filesWeight = 0.5
)

// Query describes a piece of work.
type Query struct {
	// Text and Failure count alike, however long either is.
	Text, Failure string
	// Files are paths.
	Files []string
	// Context counts for much less.
	Context string
	// These hold the documents most like Text and Failure in meaning, nearest first.
	NearText, NearFailure []Neighbour
}

// total is what the whole query has found in one document.
type total struct {
	score, subject float32
	bearing        bearing
}

// tally is what one facet of the query has found in one document.
type tally struct {
	score, shared float32
}

// tallying is a query under way.
type tallying struct {
	*Index
	totals  []total
	tallies []tally
	// counted holds the terms that have been added to the totals' subject.
	counted map[termID]bool
	// scale is the best score of the first facet that found anything.
	scale float32
}

// searches spares each query its tallies for every document.
var searches = sync.Pool{New: func() any { return &tallying{counted: map[termID]bool{}} }}

// Search gives visit the documents that may be relevant, in their own order.
func (x *Index) Search(q Query, visit func(Match)) {
	s := searches.Get().(*tallying)
	defer func() {
		s.Index = nil
		searches.Put(s)
	}()
	s.Index, s.scale = x, 0
	s.totals, s.tallies = zeroed(s.totals, len(x.documents)), zeroed(s.tallies, len(x.documents))
	clear(s.counted)

	analyzer := NewAnalyzer()
	text, context := analyzer.count(q.Text), analyzer.count(q.Context)
	if len(text.terms) == 0 {
		text, context = context, text
	}
	s.matchText(text, context, q.NearText)
	if q.Failure != "" {
		s.matchFailure(analyzer.count(q.Failure), q.NearFailure)
	}
	if len(q.Files) > 0 {
		s.matchFiles(analyzer.countPaths(q.Files))
	}
	for i, found := range s.totals {
		if found.bearing > unrelated || found.subject >= leastSubject {
			visit(Match{Document: i, Score: float64(found.score), index: x, subject: found.subject, sure: found.bearing == relevant})
		}
	}
}

func zeroed[T any](spare []T, n int) []T {
	if cap(spare) < n {
		return make([]T, n, n+n/8)
	}
	clear(spare[:n])
	return spare[:n]
}

func (s *tallying) matchText(text, context bag, near []Neighbour) {
	asked := s.evidenceIn(text)
	for _, term := range text.terms {
		s.add(term, text.weight(term), substance(term), bodyShare(asked))
	}
	// A long prompt must not outvote a short goal by its bulk.
	weight := contextWeight * math.Sqrt(min(1, float64(len(text.terms))/float64(len(context.terms))))
	for _, term := range context.terms {
		if text.counts[term] == 0 {
			s.add(term, weight, 0, 0)
		}
	}
	s.fold(1, neededForText(asked, len(s.documents)))
	s.fuse(near, textLift)
}

// matchFailure trusts a body fully, since that is where a case quotes its failure.
func (s *tallying) matchFailure(failure bag, near []Neighbour) {
	clear(s.tallies)
	for _, term := range failure.terms {
		s.add(term, failure.weight(term), substance(term), 1)
	}
	s.fold(1, neededForFailure(s.evidenceIn(failure)))
	s.fuse(near, failureLift)
}

// matchFiles ranks by the words of paths too, but only a shared file is evidence.
func (s *tallying) matchFiles(files bag) {
	clear(s.tallies)
	for _, term := range files.terms {
		s.add(term, 1, pathSubstance(term), 1)
	}
	s.fold(filesWeight, neededForFiles)
}

// add scores a term by BM25, and counts the evidence that sharing it is.
func (s *tallying) add(term string, weight, worth float64, inBodyShare float32) {
	id := idOf(term)
	idf := s.idf(s.holders(id))
	evidence := worth * s.rarity(idf)
	shared := [...]float32{inSubject: float32(evidence), inLessons: float32(evidence), inBody: float32(evidence) * inBodyShare}
	var subject float32
	if !s.counted[id] {
		s.counted[id], subject = true, float32(substance(term)*s.rarity(idf))
	}
	gain, least, perLength := float32(weight*idf*(k1+1)), s.saturation*(1-b), s.saturation*b/s.meanLength
	for _, p := range s.parts {
		for _, posting := range p.postingsOf(id) {
			position := p.positions[posting.document]
			if position == gone {
				continue
			}
			found := &s.tallies[position]
			found.score += gain * posting.count / (posting.count + least + perLength*p.sizes[posting.document].weighted)
			found.shared += shared[posting.place]
			if posting.place == inSubject {
				s.totals[position].subject += subject
			}
		}
	}
}

// fold adds a facet's tallies to the totals. Its best document gains as much as
// the first facet's did, so that the longer cannot drown the shorter. If even
// that one shows less evidence than needed, the facet counts for as much less.
func (s *tallying) fold(weight float32, needed float64) {
	var best, most float32
	for _, found := range s.tallies {
		best, most = max(best, found.score), max(most, found.shared)
	}
	if best == 0 {
		return
	}
	if s.scale == 0 {
		s.scale = best
	} else if float64(most) < needed {
		weight *= max(faintShare, most/float32(needed))
	}
	for i, found := range s.tallies {
		if found.score > 0 {
			s.totals[i].score += weight * found.score * (s.scale / best)
			s.totals[i].bearing = max(s.totals[i].bearing, bearingOf(float64(found.shared), needed))
		}
	}
}
