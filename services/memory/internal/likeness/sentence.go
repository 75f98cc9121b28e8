package likeness

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// sentence is a title or a rule.
type sentence []token

func (s sentence) has(t token) bool { return s.count(t) > 0 }

func (s sentence) count(t token) (n int) {
	for _, each := range s {
		if each.text == t.text {
			n++
		}
	}
	return n
}

// only returns the tokens that carry meaning and that others have, or lack.
func (s sentence) only(had bool, others sentence) sentence {
	return slices.DeleteFunc(slices.Clone(s), func(t token) bool { return t.kind < word || others.has(t) != had })
}

// weight counts words. A lone Japanese character is half of one.
func (s sentence) weight() (words float64) {
	for _, t := range s {
		if first, size := utf8.DecodeRuneInString(t.text); size == len(t.text) && unicode.In(first, unicode.Han, unicode.Hiragana) {
			words += 0.5
		} else if t.kind >= word {
			words++
		}
	}
	return words
}

// verb guesses where an imperative's verb is: first in English, last in Japanese.
func (s sentence) verb() token {
	words := slices.DeleteFunc(slices.Clone(s), func(t token) bool { return t.kind == link || t.kind == stop || t.kind == pivot })
	switch {
	case len(words) == 0:
		return token{}
	case words[len(words)-1].trailing:
		return words[len(words)-1]
	}
	return words[0]
}

// governed returns the words that the link or pivot at i applies to, the nearest first.
func (s sentence) governed(i int) (words sentence) {
	marker, step := s[i], 1
	if marker.trailing {
		step = -1
	}
	for i += step; i >= 0 && i < len(s) && s[i].kind != stop && s[i].kind != pivot; i += step {
		if s[i].kind == link && marker.kind == link && len(words) > 0 {
			break
		}
		if s[i].kind >= word {
			words = append(words, s[i])
		}
	}
	return words
}

// governs reports whether some use of marker applies to target.
func (s sentence) governs(marker, target token) bool {
	for i, t := range s {
		if t.text == marker.text && s.governed(i).has(target) {
			return true
		}
	}
	return false
}

// turns reports whether s says "not X", "before X" and the like of an X that other has plainly.
func (s sentence) turns(other sentence) bool {
	for i, marker := range s {
		if marker.kind == pivot || marker.kind == link && other.has(marker) && s.count(marker) == 1 {
			shared := s.governed(i).only(true, other)
			if len(shared) > 0 && !other.governs(marker, shared[0]) || len(shared) == 0 && marker.kind == pivot && !other.has(marker) {
				return true
			}
		}
	}
	return false
}

// swaps reports whether two words change places about a third token, as in "A
// calls B" and "B calls A". Moving a clause to the front does not do that.
func (s sentence) swaps(other sentence) bool {
	var places []int
	for _, t := range s {
		if t.kind != stop && s.count(t) == 1 && other.count(t) == 1 {
			places = append(places, slices.IndexFunc(other, func(o token) bool { return o.text == t.text }))
		}
	}
	for i, middle := range places {
		if slices.ContainsFunc(places[:i], func(at int) bool { return at > middle }) &&
			slices.ContainsFunc(places[i+1:], func(at int) bool { return at < middle }) {
			return true
		}
	}
	return false
}

// mirrors reports whether the two are the same but for two words that have changed places.
func (s sentence) mirrors(other sentence) bool {
	if len(s) != len(other) {
		return false
	}
	var differ []int
	for i := range s {
		if s[i] != other[i] {
			differ = append(differ, i)
		}
	}
	return len(differ) == 2 && differ[1] > differ[0]+1 && s[differ[0]] == other[differ[1]] && s[differ[1]] == other[differ[0]] &&
		!slices.ContainsFunc(s[differ[0]:differ[1]], func(t token) bool { return t.text == "and" || t.text == "と" })
}

// opposes reports whether the two make different things of the words that they share.
func (s sentence) opposes(other sentence) bool {
	return s.contradicts(other) || s.swaps(other)
}

// gist drops the grammar that varies freely between two titles.
func (s sentence) gist() sentence {
	return slices.DeleteFunc(slices.Clone(s), func(t token) bool { return t.kind == link || t.text == "from" || t.text == "から" })
}

// contradicts is opposes without regard to the order of words.
func (s sentence) contradicts(other sentence) bool {
	mine, theirs := s.only(false, other), other.only(false, s)
	for _, a := range mine {
		for _, b := range theirs {
			// A prefix makes an opposite: safe and unsafe.
			if a.kind > word && b.kind > word || len(a.text) > 2 && len(b.text) > 2 && (strings.HasSuffix(a.text, b.text) || strings.HasSuffix(b.text, a.text)) {
				return true
			}
		}
	}
	return s.turns(other) || other.turns(s)
}

// qualifies reports whether t stands just before a word that other has, as in "old logs".
func (s sentence) qualifies(t token, other sentence) bool {
	at := slices.Index(s, t) + 1
	return at < len(s) && s[at].kind >= word && other.has(s[at])
}
