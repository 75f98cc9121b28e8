package outreach

import (
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Lead is what is known of one lead.
type Lead struct {
	facts []fact
}

// fact is one statement, with the terms by which a message is seen to use it.
type fact struct {
	text  string
	terms []term
	// labelled says that it is a field's whole value, so that even one word is a fact.
	labelled bool
}

type field struct{ label, value string }

var (
	// A mail merge fills these in for anybody, so they make no message specific.
	mergeLabel = lazy.Regexp(`(?i)^(((first|last|full|given|family|company|contact|account|lead|job|work)[ _-]?)?(name|title|e-?mail( address)?|phone( number)?)|` +
		`company|organi[sz]ation|account|contact|role|position|department|id|url|website|domain|linkedin|address|industry|sector|segment|` +
		`city|state|country|region|location|hq|headquarters|language|(company )?size|` +
		`会社|会社名|企業名|社名|氏名|名前|姓|名|担当者名?|役職|部署名?|メール(アドレス)?|電話(番号)?|住所|所在地|業種|業界|地域|規模|ウェブサイト)$`)
	// These are the seller's own bookkeeping, and say nothing of the lead.
	ledgerLabel = lazy.Regexp(`(?i)^(consent|opt[ _-]?(in|out)|(lead|account|contact)[ _-]?(owner|source|status|score)|sender|postal[ _-]address|同意|配信許可|自社担当者?|営業担当者?)$`)
	// A date or a number with no words round it is nothing to write about.
	bareFigure   = lazy.Regexp(`^[\PL年月日]*$`)
	labelledLine = lazy.Regexp(`^[\s*_>|-]*([\pL][\pL\pN /_-]{0,29}?)[*_\s]*[:|][*_\s]*(.*?)[\s|]*$`)
)

// ReadLead reads prose, "label: value" lines, JSON, YAML, or a CSV with one row.
// Words that are also in the offer say nothing about the lead.
func ReadLead(name, text, offer string) (Lead, error) {
	fields, err := fieldsOf(name, text)
	if err != nil {
		return Lead{}, err
	}
	common := []string{offer}
	for _, field := range fields {
		if mergeLabel().MatchString(field.label) {
			common = append(common, field.value)
		}
	}
	var lead Lead
	for _, field := range fields {
		if mergeLabel().MatchString(field.label) || ledgerLabel().MatchString(field.label) || bareFigure().MatchString(field.value) {
			continue
		}
		sentences := prose.ParsePlain(field.value).Sentences()
		for _, sentence := range sentences {
			found := fact{strings.ReplaceAll(sentence.Text, prose.Gap, "…"), withoutThoseIn(strings.Join(common, "\n"), termsOf(sentence.Text)), field.label != "" && len(sentences) == 1}
			if found.usedBy(found.terms) {
				lead.facts = append(lead.facts, found)
			}
		}
	}
	if len(lead.facts) == 0 {
		return lead, errors.New("it holds no fact beyond a name, a title, an industry and the like; add what this lead has done, said or needs")
	}
	return lead, nil
}

func fieldsOf(name, text string) ([]field, error) {
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".csv" || extension == ".tsv" || extension == "" && isTable(text):
		return rowFields(text)
	case slices.Contains([]string{".json", ".yaml", ".yml"}, extension) || strings.HasPrefix(strings.TrimSpace(text), "{"):
		root, err := yamlfile.Parse(name, []byte(text), &yamlfile.Problems{})
		if err != nil {
			return nil, err
		}
		return nestedFields("", root), nil
	}
	var fields []field
	wrapping := false
	for line := range strings.Lines(norm.NFKC.String(text)) {
		switch labelled := labelledLine().FindStringSubmatch(strings.TrimSpace(line)); {
		case strings.HasPrefix(line, "# "):
			fields, wrapping = append(fields, field{"name", line[2:]}), false
		case strings.HasPrefix(line, "#"):
			wrapping = false
		case labelled != nil && !strings.HasPrefix(labelled[2], "//") && strings.Count(labelled[1], " ") < 3:
			fields, wrapping = append(fields, field{strings.TrimSpace(labelled[1]), labelled[2]}), false
		case wrapping:
			fields[len(fields)-1].value += line
		default:
			fields, wrapping = append(fields, field{"", line}), true
		}
	}
	return fields, nil
}

func nestedFields(label string, value yamlfile.Value) []field {
	var fields []field
	switch {
	case value.IsMapping():
		for _, pair := range value.Pairs() {
			fields = append(fields, nestedFields(pair.Key, pair.Value)...)
		}
	case value.IsList():
		for _, item := range value.Items() {
			fields = append(fields, nestedFields(label, item)...)
		}
	default:
		fields = []field{{label, value.Text("")}}
	}
	return fields
}

func (l Lead) inJapanese() bool {
	var text strings.Builder
	for _, fact := range l.facts {
		text.WriteString(fact.text)
	}
	return prose.LanguageOf(text.String()) == prose.Japanese
}

// usedBy reports whether some of a fact's terms are enough to have used it. Names
// alone are not: they may be the lead's own.
func (f fact) usedBy(shared []term) bool {
	if f.labelled && len(shared) > 0 && (len(shared) == len(f.terms) && len(shared) > 1 || slices.ContainsFunc(shared, func(t term) bool { return t.name })) {
		return true
	}
	return len(shared) >= 2 && slices.ContainsFunc(shared, func(t term) bool { return !t.name })
}

// factsIn returns the facts that a text uses, each within one of its paragraphs.
func (l Lead) factsIn(text string) []string {
	paragraphs := strings.Split(text, "\n\n")
	var used []string
	for _, fact := range l.facts {
		if slices.ContainsFunc(paragraphs, func(paragraph string) bool { return fact.usedBy(thoseIn(paragraph, fact.terms)) }) {
			used = append(used, fact.text)
		}
	}
	return used
}
