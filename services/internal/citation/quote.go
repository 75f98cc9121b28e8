package citation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

// readings is a source as it stands, and then without the page numbers and the like that break up its sentences.
type readings struct {
	literal *searchable
	flowing func() *searchable
}

func newReadings(document source.Document) readings {
	return readings{index(document), sync.OnceValue(func() *searchable { return index(document.Flowing()) })}
}

// trace adds the quoted passage to evidence, or says why it cannot.
func (r readings) trace(name string, cited reference, evidence *figure.Evidence) (problem string) {
	// A writer puts the sentence's own stop inside the quotation marks.
	quote := strings.TrimRight(strings.TrimPrefix(fold(cited.quote), "..."), " .,;。、")
	key := newSearchable(quote).key
	if key == "" || trivial(quote) {
		return fmt.Sprintf("quotes only %q, which is too short to support anything; quote the whole clause", cited.quote)
	}
	found, problem := r.literal.trace(name, key, cited, evidence)
	if !found {
		var other string
		found, other = r.flowing().trace(name, key, cited, evidence)
		problem = cmp.Or(problem, other)
	}
	switch {
	case found:
		return ""
	case problem != "":
		return problem
	case strings.Contains(quote, "..."):
		return fmt.Sprintf("leaves words out of its quote from %s; quote one unbroken passage, and give each passage a footnote of its own", name)
	default:
		if nearest := cmp.Or(r.flowing().nearest(key), r.literal.nearest(key)); nearest != "" {
			return fmt.Sprintf("quotes words that are not in %s, which says %q; copy its words exactly", name, nearest)
		}
		return fmt.Sprintf("quotes %q, which is not in %s; copy the source's words exactly, in its own language", cited.quote, name)
	}
}

// trace adds the passage that has key to evidence. It has a problem if the words are there, but not as cited.
func (s *searchable) trace(name, key string, cited reference, evidence *figure.Evidence) (found bool, problem string) {
	s.find(key, func(at span) bool {
		figures, cut := s.read(at)
		first, last := s.pageAt(at.start), s.pageAt(at.end-1)
		switch {
		case cut != "" && problem == "":
			problem = fmt.Sprintf("cuts %q of %s short; quote all of it", cut, name)
		case cut != "":
		case cited.first != 0 && (last < cited.first || first > cited.last):
			problem = fmt.Sprintf("names the wrong page: the quote is on page %d of %s, counting from the file's first; write p. %[1]d", first, name)
		default:
			evidence.Add(s.text[at.start:at.end], figures)
			found = true
		}
		return !found
	})
	return found, problem
}

var fillers = strings.Fields("a an and are as at be by for from has have in is it its of on or that the this to was were will with")

// trivial reports whether a quote has under two words of substance, and so could be found anywhere.
func trivial(quote string) bool {
	weight := 0
	for _, f := range figure.Find(quote) {
		if !f.Weak {
			weight += 2
		}
	}
	rest := figure.Without(quote)
	for _, r := range rest {
		if unicode.In(r, unicode.Han, unicode.Katakana, unicode.Hangul) {
			weight++
		}
	}
	for _, word := range strings.FieldsFunc(strings.ToLower(rest), func(r rune) bool { return !unicode.IsLetter(r) || r >= '\u2e80' }) {
		if len(word) > 1 && !slices.Contains(fillers, word) {
			weight += 2
		}
	}
	return weight < 4 && utf8.RuneCountInString(rest) < 12 || weight < 2
}
