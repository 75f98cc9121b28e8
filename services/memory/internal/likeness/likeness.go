// Package likeness tells, with no model, whether a lesson rewords another, in
// English or Japanese. A wrong yes loses a lesson and a wrong no only repeats
// one, so a word that cannot be accounted for means no. See docs/repeats.md.
package likeness

import "slices"

const (
	// Comparing is quadratic, and a lesson that is longer than this is left alone.
	mostTokens, mostRules = 200, 40
	// patternBytes is more than an agent may offer.
	patternBytes = 8 << 10
	// wordsPerExtra shared words excuse one that only one rule has.
	wordsPerExtra = 3
	// Rules that share this many words are specific enough to outweigh a title's choice of words.
	specific = 5
)

// Lesson is what is compared. The caller compares types and domains.
type Lesson struct {
	Title, Trigger, Pattern string
	Do, Dont                []string
}

// Reading is a Lesson that is ready to compare. It is safe for concurrent use.
type Reading struct {
	title, pattern sentence
	do, dont       []sentence
	// setting is the title, the trigger and the pattern; all has the rules too.
	setting, all sentence
	lesson       Lesson
}

// Read analyses a lesson.
func Read(lesson Lesson) *Reading {
	r := &Reading{lesson: lesson, title: tokens(lesson.Title), pattern: tokens(lesson.Pattern[:min(len(lesson.Pattern), patternBytes)])}
	r.do, r.dont = readRules(lesson.Do), readRules(lesson.Dont)
	for i, rule := range r.dont {
		// "Don't: never X" is "Don't: X". With no Do to vouch for that, it may be a double negative.
		if len(r.do) > 0 && rule.count(token{text: negation}) == 1 {
			r.dont[i] = unnegated(rule)
		}
	}
	r.setting = slices.Concat(r.title, tokens(lesson.Trigger), r.pattern)
	r.all = slices.Concat(r.setting, slices.Concat(r.do...), slices.Concat(r.dont...))
	return r
}

func readRules(texts []string) (rules []sentence) {
	for _, text := range texts {
		if rule := tokens(text); len(rule) > 0 {
			rules = append(rules, rule)
		}
	}
	return rules
}

func unnegated(rule sentence) sentence {
	for len(rule) > 1 && rule[len(rule)-1].kind == stop {
		rule = rule[:len(rule)-1]
	}
	if first := rule[0]; first.text == negation && !first.trailing {
		return rule[1:]
	} else if last := rule[len(rule)-1]; last.text == negation && last.trailing {
		return rule[:len(rule)-1]
	}
	return rule
}

// Repeats reports whether held already says all that r does. It may have further rules.
func (r *Reading) Repeats(held *Reading) bool {
	if max(len(r.do)+len(r.dont), len(held.do)+len(held.dont)) > mostRules || max(len(r.title), len(held.title)) > mostTokens {
		return false
	}
	if len(r.do)+len(r.dont) == 0 {
		// The title and the pattern are then all the lesson there is.
		_, sameTitle := r.sameRule(r.title, held.title, held)
		_, samePattern := r.sameRule(r.pattern, held.pattern, held)
		return sameTitle && r.title.only(false, held.title).weight()+held.title.only(false, r.title).weight() == 0 && (samePattern || len(r.pattern) == 0)
	}
	shared := 0.0
	for _, side := range [][2][]sentence{{r.do, held.do}, {r.dont, held.dont}} {
		for _, rule := range side[0] {
			if !slices.ContainsFunc(side[1], func(other sentence) bool {
				words, same := r.sameRule(rule, other, held)
				if same {
					shared += words
				}
				return same
			}) {
				return false
			}
		}
	}
	return r.sameSubject(held, shared >= specific)
}

// sameRule lets one rule say a little more than the other, but never something else in its place.
func (r *Reading) sameRule(mine, theirs sentence, held *Reading) (shared float64, same bool) {
	if max(len(mine), len(theirs)) > mostTokens {
		return 0, slices.Equal(mine, theirs)
	}
	longer, shorter, known := mine, theirs, held.setting
	if len(mine.only(false, theirs)) == 0 {
		longer, shorter, known = theirs, mine, r.setting
	}
	shared, extras := mine.only(true, theirs).weight(), longer.only(false, shorter)
	if shared == 0 {
		return 0, slices.Equal(mine, theirs)
	}
	unknown := extras.only(false, known)
	isLight := func(t token) bool { return t.kind == light }
	// "Clear the cache" has a word in place of the light verb of "use the cache".
	replaces := len(shorter.only(false, longer)) > 0 || extras.has(longer.verb()) ||
		len(extras) > 0 && slices.ContainsFunc(shorter, isLight) && !slices.ContainsFunc(longer, isLight)
	turns := slices.ContainsFunc(longer, func(t token) bool {
		return t.kind == polar && !shorter.has(t) || t.kind >= pivot && longer.count(t) != shorter.count(t)
	})
	narrows := extras.weight() > shared || unknown.weight()*wordsPerExtra > shared ||
		slices.ContainsFunc(unknown, func(t token) bool { return longer.qualifies(t, shorter) })
	return shared, !replaces && !turns && !narrows && !mine.opposes(theirs)
}

// sameSubject compares the titles of lessons whose rules agree.
func (r *Reading) sameSubject(held *Reading, specificRules bool) bool {
	for _, pair := range [][2]*Reading{{r, held}, {held, r}} {
		one, other := pair[0], pair[1]
		strange := one.title.only(false, other.all)
		// A word that a lesson's rules repeat from its title is its subject.
		if 2*strange.weight() > one.title.weight() || slices.ContainsFunc(strange, func(t token) bool {
			return t.kind == literal || slices.ContainsFunc(slices.Concat(one.do, one.dont), func(rule sentence) bool { return rule.has(t) })
		}) {
			return false
		}
	}
	// Titles that differ by one word for another are about two things.
	inPlace := slices.Equal(r.title.only(true, held.title), held.title.only(true, r.title))
	strange := len(r.title.gist().only(false, held.all)) > 0 && len(held.title.gist().only(false, r.all)) > 0
	return !r.title.gist().contradicts(held.title.gist()) && !r.title.mirrors(held.title) && (!strange || specificRules && !inPlace)
}
