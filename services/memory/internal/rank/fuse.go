package rank

import "slices"

// Depth is how many of the nearest documents are fused with the lexical rank.
const Depth = 100

// A document is relevant, whatever words it shares, from this Lift. Failures
// sound alike even when they are unrelated, so they need more.
const textLift, failureLift = 0.25, 0.5

// tie stands in for a difference of zero.
const tie = 1e-6

// Neighbour is a document that an embedding model finds like a facet of the query.
type Neighbour struct {
	Document int
	// Similarity orders neighbours, and is 0 for a document like any other.
	Similarity float64
	// Lift is 0 where an unrelated text may come and 1 for the same text, for any model.
	Lift float64
}

// fuse adds meaning to the facet just tallied, by relative score fusion: in either
// ranking, the way from the document at Depth to the first is worth the same.
// Unlike a fusion of ranks, that keeps the margin of a clear winner. If nothing
// is near, meaning counts for that much less.
func (s *tallying) fuse(near []Neighbour, needed float64) {
	if len(near) == 0 {
		return
	}
	floor, lift := 0.0, 0.0
	if len(near) >= Depth {
		floor = max(0, near[Depth-1].Similarity)
	}
	for _, neighbour := range near {
		lift = max(lift, neighbour.Lift)
	}
	if s.scale == 0 {
		s.scale = 1
	}
	weight := float64(s.scale) * max(tie, s.spread()) * min(1, lift/needed) / max(tie, near[0].Similarity-floor+tie)
	for _, neighbour := range near {
		found := &s.totals[neighbour.Document]
		found.score += float32(weight * max(0, neighbour.Similarity-floor+tie))
		if neighbour.Lift >= needed {
			found.bearing = relevant
		} else if neighbour.Lift >= 0.7*needed {
			found.bearing = max(found.bearing, faint)
		}
	}
}

// spread is the share of the best tally by which it leads the one at Depth.
func (s *tallying) spread() float64 {
	best := make([]float32, Depth)
	for _, found := range s.tallies {
		if found.score > best[0] {
			at, _ := slices.BinarySearch(best, found.score)
			copy(best, best[1:at])
			best[at-1] = found.score
		}
	}
	return 1 - float64(best[0])/max(tie, float64(best[Depth-1]))
}
