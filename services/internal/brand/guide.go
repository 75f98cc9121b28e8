// Package brand reads a brand's guide to its writing, and holds a text to it.
package brand

import (
	"cmp"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// Guide is a brand's rules.
type Guide struct {
	common rules
	// only holds the rules for one language, which add to or replace the common ones.
	only map[prose.Language]rules
}

// Term is a word or phrase that a guide speaks of.
type Term struct {
	Text string
	// Instead is what to write in its place, if the guide says.
	Instead string
	Line    int
}

type rules struct {
	use, avoid []Term
	// replace holds the terms to which the guide prefers others, without banning them.
	replace                 []Term
	maxWords, maxCharacters int
	persons                 []string
	style                   string
	// maxPassive is a share of the sentences.
	maxPassive      *float64
	maxExclamations *int
}

func (r rules) isEmpty() bool {
	return len(r.use)+len(r.avoid)+len(r.replace)+len(r.persons)+r.maxWords+r.maxCharacters == 0 &&
		r.style == "" && r.maxPassive == nil && r.maxExclamations == nil
}

// with returns r overlaid by more particular rules.
func (r rules) with(top rules) rules {
	if len(top.persons) > 0 {
		r.persons = top.persons
	}
	return rules{
		use: slices.Concat(r.use, top.use), avoid: slices.Concat(r.avoid, top.avoid), replace: slices.Concat(r.replace, top.replace),
		maxWords: cmp.Or(top.maxWords, r.maxWords), maxCharacters: cmp.Or(top.maxCharacters, r.maxCharacters),
		persons: r.persons, style: cmp.Or(top.style, r.style),
		maxPassive: cmp.Or(top.maxPassive, r.maxPassive), maxExclamations: cmp.Or(top.maxExclamations, r.maxExclamations),
	}
}

func (g Guide) rulesFor(language prose.Language) rules { return g.common.with(g.only[language]) }

func (g Guide) all() rules { return g.rulesFor(prose.English).with(g.only[prose.Japanese]) }

var opensWithKey = lazy.Regexp(`\A(?:[ \t]*(?:#.*|---)?\n)*[ \t]*(?:\{|[a-z][\w-]*[ \t]*[:：])`)

// Parse reads a guide in YAML or Markdown. An input has no extension, so
// there the content decides. Each line of its error opens with "name:line:".
func Parse(name, text string) (Guide, error) {
	document := prose.ParseMarkdown(quoteCode(text))
	var (
		guide Guide
		err   error
	)
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".yaml", extension == ".yml", extension != ".md" && document.FrontMatter == "" && opensWithKey().MatchString(text):
		guide, err = parseYAML(name, text, false)
	default:
		guide, err = parseYAML(name, "\n"+document.FrontMatter, true)
		guide.common = readMarkdown(document).with(guide.common)
	}
	if err == nil && guide.all().isEmpty() {
		err = fmt.Errorf(`%s:1: the guide has no rule that can be checked; in YAML give one of %s, or in Markdown list words under a heading like "Words to avoid" or "禁止語"`,
			name, strings.Join(ruleKeys, ", "))
	}
	return guide, err
}

//go:embed plain.yaml
var plainSource string

// Plain returns the guide for those who have none: clear writing without clichés.
var Plain = sync.OnceValue(func() Guide {
	guide, _ := Parse("plain.yaml", plainSource) // a test reads it
	return guide
})

// PlainRules puts Plain into words, for a writer who has no file to read.
const PlainRules = "no sentence over 25 words (60 characters in Japanese), at most a quarter of them passive, one exclamation at most, and no clichés"
