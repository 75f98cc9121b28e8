package embedding

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unicode"

	"github.com/agentloop-dev/agentloop/services/memory/internal/rank"
)

const (
	// In a space of more than twice shortlist cases, only that many are compared exactly.
	shortlist = 1500
	// centreSample cases place the centre well enough.
	centreSample = 2048
	// A model reads Japanese if it keeps the Japanese probes this far apart, beside the English.
	leastRoom = 0.75
)

// space is the vectors of a Corpus. It never changes.
type space struct {
	cases, probes []*vector
	// centre is what the cases have in common. Seen from there, their differences show.
	centre point
	// origin is what signs are taken from.
	origin        point
	readsJapanese bool
}

func newSpace(cases, probes []*vector, dimension int) *space {
	sample := slices.Clone(probes)
	for i := 0; i < len(cases); i += 1 + len(cases)/centreSample {
		sample = append(sample, cases[i])
	}
	s := &space{cases: cases, probes: probes, centre: mean(sample, dimension), origin: mean(probes, dimension)}
	room := func(of []*vector) float32 { return 1 - mean(of, dimension).square() }
	english, japanese := probes[:len(englishProbes)], probes[len(englishProbes):][:len(japaneseProbes)]
	s.readsJapanese = room(japanese)+1e-3 >= leastRoom*room(english)
	if s.isLarge() {
		for _, v := range cases {
			if v.signs == nil && v.scale > 0 {
				v.signs = v.signsFrom(s.origin)
			}
		}
	}
	return s
}

func (s *space) isLarge() bool { return len(s.cases) > 2*shortlist }

// nearest returns the cases most like a query, nearest first.
func (s *space) nearest(query *vector) []rank.Neighbour {
	q := query.point()
	chance := s.chance(q)
	if query.scale == 0 || chance > 0.999 {
		return nil
	}
	_, queryCentre := query.dot(q, s.centre)
	centre := s.centre.square()
	away := func(withCentre float32) float64 { return math.Sqrt(float64(max(1e-6, 1-2*withCentre+centre))) }
	var found []rank.Neighbour
	for _, i := range s.candidates(query) {
		if v := s.cases[i]; v.scale > 0 {
			cosine, caseCentre := v.dot(q, s.centre)
			found = append(found, rank.Neighbour{
				Document:   i,
				Similarity: float64(cosine-queryCentre-caseCentre+centre) / (away(queryCentre) * away(caseCentre)),
				Lift:       float64((cosine - chance) / (1 - chance)),
			})
		}
	}
	slices.SortFunc(found, func(a, b rank.Neighbour) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), a.Document-b.Document)
	})
	return found[:min(len(found), rank.Depth)]
}

// chance is the cosine that an unrelated text may reach: the second highest
// of the probes', since one of them may happen to be related.
func (s *space) chance(q point) float32 {
	cosines := make([]float32, len(s.probes))
	for i, probe := range s.probes {
		cosines[i], _ = probe.dot(q, q)
	}
	slices.Sort(cosines)
	return cosines[len(cosines)-2]
}

// candidates returns every case, or in a large space those whose signs differ least from the query's.
func (s *space) candidates(query *vector) (chosen []int) {
	if !s.isLarge() {
		for i := range s.cases {
			chosen = append(chosen, i)
		}
		return chosen
	}
	signs := query.signsFrom(s.origin)
	distances, counts := make([]uint16, len(s.cases)), make([]int, len(query.values)+1)
	for i, v := range s.cases {
		distance := 0
		for j, word := range v.signs {
			distance += bits.OnesCount64(word ^ signs[j])
		}
		if v.signs == nil {
			distance = len(query.values)
		}
		distances[i] = uint16(distance)
		counts[distance]++
	}
	reach, spare := 0, shortlist
	for ; counts[reach] < spare; reach++ {
		spare -= counts[reach]
	}
	for i, distance := range distances {
		if int(distance) == reach {
			spare--
		}
		if int(distance) < reach || int(distance) == reach && spare >= 0 {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// isJapanese counts a character as about three Latin letters.
func isJapanese(text string) bool {
	balance := 0
	for _, r := range text {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			balance += 3
		} else if unicode.IsLetter(r) {
			balance--
		}
	}
	return balance > 0
}
