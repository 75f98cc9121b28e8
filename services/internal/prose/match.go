package prose

import (
	"slices"
	"strings"
)

// Matcher finds phrases as whole words, whatever their letter case, width,
// accents, spacing, hyphens, kana or inflection.
type Matcher struct {
	// byInitial holds the phrases by the first character of their first word's base.
	byInitial map[rune][]phrase
	count     int
}

type phrase struct {
	index  int
	tokens []token
	// endings, if any, are the kana of which one must follow.
	endings []string
}

// Match is where a phrase occurs.
type Match struct {
	// Phrase is its index among those given to NewMatcher.
	Phrase int
	// Text is the phrase as it was found, from offset Start to End.
	Text       string
	Start, End int
	// Line is set by In.
	Line int
}

// NewMatcher prepares to find phrases. A blank one is never found.
func NewMatcher(phrases ...string) *Matcher {
	m := &Matcher{byInitial: map[rune][]phrase{}}
	for i, text := range phrases {
		tokens := tokenize(text)
		if bare := tokenize(strings.Trim(text, " .,…。、〜～~")); len(bare) > 0 {
			tokens = bare
		}
		if len(tokens) > 0 {
			stem, endings := conjugate(tokens)
			m.byInitial[initial(stem[0])] = append(m.byInitial[initial(stem[0])], phrase{i, stem, endings})
			m.count++
		}
	}
	return m
}

// Len returns how many phrases can be found.
func (m *Matcher) Len() int { return m.count }

func initial(t token) rune { return firstRune(t.base + t.text) }

// Find returns the matches in a text, by where they start. Different phrases may overlap.
func (m *Matcher) Find(text string) []Match {
	var matches []Match
	tokens := tokenize(text)
	for from, first := range tokens {
		for _, phrase := range m.byInitial[initial(first)] {
			if to, ok := phrase.matchAt(tokens, from); ok {
				end := tokens[to-1].end
				matches = append(matches, Match{Phrase: phrase.index, Text: text[first.start:end], Start: first.start, End: end})
			}
		}
	}
	return matches
}

// In returns the matches in blocks, by line. Offsets are into each block's Text.
func (m *Matcher) In(blocks ...Block) []Match {
	var matches []Match
	for _, block := range blocks {
		for _, match := range m.Find(block.Text) {
			match.Line = block.LineAt(match.Start)
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Line - b.Line })
	return matches
}

func (p phrase) matchAt(text []token, from int) (to int, ok bool) {
	to = from
	for wanted := p.tokens; len(wanted) > 0; {
		if isComma(wanted[0]) && len(p.tokens) > 1 && (to == len(text) || !isComma(text[to])) {
			wanted = wanted[1:]
			continue
		}
		if to == len(text) {
			return 0, false
		}
		read, used := align(text[to:], wanted, len(p.tokens) > 1)
		if read == 0 {
			return 0, false
		}
		to, wanted = to+read, wanted[used:]
	}
	if len(p.endings) > 0 {
		const longest = 2
		rest := spell(text[to:min(len(text), to+longest)])
		at := slices.IndexFunc(p.endings, func(ending string) bool { return strings.HasPrefix(rest, ending) })
		if at < 0 {
			return 0, false
		}
		to += len([]rune(p.endings[at]))
	}
	return to, to > from && standsAlone(text, from, to, p.tokens)
}

func isComma(t token) bool { return t.text == "," || t.text == "、" }

// align returns how many tokens at the start of text spell how many of wanted, or 0.
func align(text, wanted []token, loose bool) (read, used int) {
	found, first := text[0], wanted[0]
	switch {
	case found.text == first.text:
		return 1, 1
	case found.class != word || first.class != word:
		return 0, 0
	case isFormOf(found, first):
		return 1, 1
	}
	if strings.HasPrefix(found.text, first.text) {
		if used := compound(wanted, found); used > 0 {
			return 1, used
		}
	}
	if strings.HasPrefix(first.text, found.text) {
		if read := compound(text, first); read > 0 {
			return read, 1
		}
	}
	const shared = 4
	if loose && len(first.text) > shared && strings.HasPrefix(found.text, first.text[:shared]) && root(found.text) == root(first.text) {
		return 1, 1
	}
	return 0, 0
}

// compound returns how many of parts, written as one word, make whole, or 0.
func compound(parts []token, whole token) int {
	joined := parts[0].text
	for i := 1; i < len(parts) && parts[i].class == word && strings.HasPrefix(whole.text, joined); i++ {
		// "a part" is not "apart", though "e-mail" is "email".
		if parts[i].spaced && len(joined) < 3 {
			break
		}
		if joined += parts[i].text; base(joined) == whole.base {
			return i + 1
		}
	}
	return 0
}
