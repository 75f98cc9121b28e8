package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

type bannedGate struct {
	path, guide string
	phrases     []string
	cliches     bool
}

func newBanned(o *options) Gate {
	o.require("path", "post.md")
	g := bannedGate{path: o.path("path"), phrases: o.texts("phrases"), guide: o.path("guide"), cliches: o.flag("cliches")}
	for _, phrase := range g.phrases {
		if prose.NewMatcher(phrase).Len() == 0 {
			o.refuse("phrases", "%q has only spaces or hyphens, so it could never be found; remove it, or use the file gate's not_contains", phrase)
		}
	}
	if g.guide == builtinGuide {
		g.guide, g.cliches = "", true
	}
	return g
}

func (g bannedGate) Criterion() string {
	criterion := g.path + " has no phrase that a case bans"
	if g.guide != "" {
		criterion += ", nor one that " + g.guide + " avoids"
	}
	phrases := slices.Clone(g.phrases)
	if g.cliches {
		for _, term := range brand.Plain().Avoided() {
			phrases = append(phrases, term.Text)
		}
	}
	if len(phrases) > 0 {
		criterion += ", nor any form of: " + shorten(strings.Join(phrases, ", "), 2*maxMessage)
	}
	return criterion
}

// bans are terms, each with who banned it.
type bans struct {
	terms    []brand.Term
	origins  []string
	approved []string
}

func (b *bans) add(term brand.Term, origin string) {
	b.terms, b.origins = append(b.terms, term), append(b.origins, origin)
}

func (g bannedGate) gather(ctx context.Context, j *judgement, work Work) (bans, error) {
	var all bans
	fromCases, err := work.Bans(ctx)
	if err != nil {
		return all, err
	}
	for _, ban := range fromCases {
		all.add(brand.Term{Text: ban.GetPhrase()}, "the case "+ban.GetFile())
	}
	for _, phrase := range g.phrases {
		all.add(brand.Term{Text: phrase}, "the gate's phrases")
	}
	if g.guide != "" {
		guide, _, err := j.guide(ctx, work.Snapshot(), g.guide)
		if err != nil {
			return all, err
		}
		for _, term := range guide.Avoided() {
			all.add(term, fmt.Sprintf("the guide, %s:%d", g.guide, term.Line))
		}
		all.approved = guide.Approved()
	}
	if g.cliches {
		// A brand may have made a cliché its own.
		own := prose.NewMatcher(all.approved...)
		for _, term := range brand.Plain().Avoided() {
			if !slices.ContainsFunc(own.Find(term.Text), func(m prose.Match) bool { return m.Text == term.Text }) {
				all.add(term, "the built-in list of clichés")
			}
		}
	}
	return all, nil
}

func (g bannedGate) Judge(ctx context.Context, work Work) (*eventsv1.Verdict, error) {
	j := newJudgement("banned_phrases")
	all, err := g.gather(ctx, j, work)
	if err != nil || j.failed() {
		return j.verdict(), err
	}
	j.count("phrases", len(all.terms))
	if len(all.terms) == 0 {
		j.fail("there is no phrase to look for, so nothing was checked; give `phrases`, a `guide` with terms to avoid, `cliches: true`, or a case with a Banned line")
		return j.verdict(), nil
	}
	text, ok, err := j.document(ctx, work.Tree(), g.path)
	if !ok {
		return j.verdict(), err
	}
	document := prose.Parse(g.path, text)
	if len(document.Sentences()) == 0 {
		j.failAt(g.path, 0, "%s has no words outside its code and markup, so nothing was checked; write the text as prose, not in a code block", g.path)
	}
	matches := brand.Find(document, all.terms, all.approved)
	j.count("found", len(matches))
	for _, match := range matches {
		term := all.terms[match.Phrase]
		found := fmt.Sprintf("%q", match.Text)
		if match.Text != term.Text {
			found += fmt.Sprintf(", a form of %q,", term.Text)
		}
		j.failAt(g.path, match.Line, "%s is banned by %s; %s", found, all.origins[match.Phrase], term.Remedy())
	}
	return j.verdict(), nil
}
