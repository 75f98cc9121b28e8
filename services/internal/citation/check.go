package citation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Each figure of a claim is held to each that it cites, so these bound the work on one claim.
const (
	maxChecked = 8 << 10
	maxCited   = 100
	maxFigures = 200
)

// Report is how far a text's claims are traced.
type Report struct {
	// Claims counts the sentences that need a citation or have one, and Traced those that are sound.
	Claims, Traced int
	// Faults are false citations and figures, by line.
	Faults []Problem
	// Uncited are the claims with no citation.
	Uncited []Problem
	// Sources are those that sound claims cite, sorted.
	Sources []string
}

// Rules say which sentences need no citation.
type Rules struct {
	// OnlyCheckable frees those with no figure, statistic, attribution or superlative.
	OnlyCheckable bool
	// Skip frees those between one of these headings and the next heading.
	Skip []string
}

// Check holds a document's claims to its notes.
func Check(document prose.Document, notes *Notes, rules Rules) Report {
	report := Report{Faults: slices.Clone(notes.Problems)}
	for _, c := range claimsOf(document, rules.Skip) {
		if len(c.Notes) == 0 && !c.checkable() && (rules.OnlyCheckable || !c.declarative()) {
			continue
		}
		report.Claims++
		support := notes.Support(c.Notes)
		var faults []string
		switch {
		case len(support.Undefined) > 0:
			faults = append(faults, Undefined(support.Undefined[0]))
		case len(support.Sources)+len(support.calculations) > maxCited:
			faults = append(faults, fmt.Sprintf("%q cites over %d footnotes; split it", c.Excerpt(), maxCited))
		case support.Broken:
		case len(support.Sources) == 0:
			report.Uncited = append(report.Uncited, Problem{c.Line, c.uncited()})
		case support.supposed && !conditional().MatchString(c.Text):
			faults = append(faults, fmt.Sprintf(`%q states a scenario as a fact; say that it is one, with "if" or "would" (場合, 仮定)`, c.Excerpt()))
		default:
			if faults = support.untraced(c); len(faults) == 0 {
				report.Traced++
				report.Sources = append(report.Sources, support.Sources...)
			}
		}
		for _, fault := range faults {
			report.Faults = append(report.Faults, Problem{c.Line, fault})
		}
	}
	slices.SortStableFunc(report.Faults, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	slices.Sort(report.Sources)
	report.Sources = slices.Compact(report.Sources)
	return report
}

func (c claim) uncited() string {
	const footnote = `a footnote like [^1], defined as [^1]: FILE "the supporting words"`
	switch {
	case !c.declarative():
		return fmt.Sprintf("%q cites no source for its figure, attribution or superlative; take that out, or end it with %s", c.Excerpt(), footnote)
	case !c.checkable():
		return fmt.Sprintf(`%q cites no source; end it with %s, or remove it. If it is your own advice, word it as "We recommend ..." (〜してください, or 〜を推奨します with no は or が), and give its reason in a cited sentence`, c.Excerpt(), footnote)
	}
	return fmt.Sprintf("%q cites no source; end it with %s, or remove it", c.Excerpt(), footnote)
}

var conditional = lazy.Regexp(`(?i)\b(?:if|would|could|were|should|scenario|stress|assum\w+)\b|場合|シナリオ|仮定|想定|ストレス|なら|れば|すると`)

// Undefined words the problem of a label that has no footnote.
func Undefined(label string) string {
	return fmt.Sprintf(`[^%s] is not defined; add a line at the end: [^%[1]s]: FILE "the supporting words"`, label)
}

// Untraced says what is wrong with the figures and arithmetic of a folded text.
func (s *Support) Untraced(text string) []string {
	return s.untraced(claim{Sentence: prose.Sentence{Text: text}, parts: []part{{text: text}}})
}

// untraced says what is wrong with a claim's figures and arithmetic.
func (s *Support) untraced(c claim) (faults []string) {
	if c.tooLarge() {
		return []string{fmt.Sprintf("%q is over the %d KiB or %d figures that can be checked as one sentence or row; split it", c.Excerpt(), maxChecked>>10, maxFigures)}
	}
	quoted := s.Quoted()
	for _, calculation := range s.calculations {
		_, problems := s.Calculate(calculation)
		faults = append(faults, problems...)
	}
	settled := make([]map[int]bool, len(c.parts))
	for i, p := range c.parts {
		var problems []string
		settled[i], problems = s.Calculate(p.text)
		faults = append(faults, problems...)
	}
	if len(faults) > 0 {
		return faults
	}
	for i, p := range c.parts {
		figures, falls := Figures(p.text), figure.Falls(p.heading+" "+p.text)
		for _, f := range figure.Find(p.text) {
			if f.Weak && s.Contradicts(f) {
				figures = append(figures, f)
			}
		}
		for _, f := range figures {
			if !settled[i][f.Start] && !s.Holds(f.Under(p.heading), falls) {
				faults = append(faults, fmt.Sprintf(
					"the figure %s in %q is in no passage that it cites (%s); write it as quoted, add a footnote that has it, or show the calculation, as in (120 - 100) / 100 = 20%%",
					f.Text, c.Excerpt(), quoted))
			}
		}
	}
	return faults
}

// Quoted says which figures the passages hold.
func (s *Support) Quoted() string {
	texts := s.Texts(8)
	if len(texts) == 0 {
		return "the quoted words have no figure"
	}
	return "the quoted words have " + strings.Join(texts, ", ")
}
