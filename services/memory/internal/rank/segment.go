package rank

import "slices"

// segment is an inverted index of some documents. It never changes.
type segment struct {
	documents []*Terms
	sizes     []size
	// A term's postings lie together: for the nth term, from starts[n] to starts[n+1].
	numbers  map[termID]int32
	starts   []int32
	postings []posting
}

type posting struct {
	document int32
	count    float32
	place    place
}

// newSegment is a counting sort of every use by its term.
func newSegment(documents []*Terms) *segment {
	s := &segment{documents: documents, sizes: make([]size, len(documents)), numbers: map[termID]int32{}}
	total := 0
	for i, document := range documents {
		total, s.sizes[i] = total+len(document.uses), document.size
	}
	numbered, holders := make([]int32, 0, total), []int32{}
	for _, document := range documents {
		for _, use := range document.uses {
			number, met := s.numbers[use.term]
			if !met {
				number, holders = int32(len(holders)), append(holders, 0)
				s.numbers[use.term] = number
			}
			holders[number]++
			numbered = append(numbered, number)
		}
	}
	s.starts, s.postings = make([]int32, len(holders)+1), make([]posting, total)
	for number, count := range holders {
		s.starts[number+1] = s.starts[number] + count
	}
	next := slices.Clone(s.starts)
	for i, document := range documents {
		for j, use := range document.uses {
			s.postings[next[numbered[j]]] = posting{int32(i), use.count, use.place}
			next[numbered[j]]++
		}
		numbered = numbered[len(document.uses):]
	}
	return s
}

func (s *segment) postingsOf(term termID) []posting {
	if number, known := s.numbers[term]; known {
		return s.postings[s.starts[number]:s.starts[number+1]]
	}
	return nil
}
