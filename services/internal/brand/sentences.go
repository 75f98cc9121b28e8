package brand

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// share is the part of the text's sentences that an item found fault with.
func (t text) share(item *Item) float64 { return float64(len(item.Faults)) / float64(len(t.sentences)) }

func (t text) length() *Item {
	item, limit, unit := &Item{Rule: "max_sentence_words"}, t.maxWords, "words"
	measure := func(text string) int { return len(prose.Words(text)) }
	if t.language == prose.Japanese {
		item.Rule, limit, unit, measure = "max_sentence_characters", t.maxCharacters, "characters", prose.Characters
	}
	if limit == 0 {
		return nil
	}
	for _, s := range t.sentences {
		if length := measure(s.Text); length > limit {
			item.add(s.Line, "%q has %d %s, over the guide's %d; split it", s.Excerpt(), length, unit, limit)
		}
	}
	item.Lost, item.Detail = Top*t.share(item), fmt.Sprintf("sentences over %d %s: %d of %d", limit, unit, len(item.Faults), len(t.sentences))
	return item
}

func (t text) passives() *Item {
	if t.maxPassive == nil {
		return nil
	}
	item := &Item{Rule: "max_passive"}
	for _, s := range t.sentences {
		if verb := passiveIn(s); verb != "" {
			item.add(s.Line, "%q is passive (%s); say who does it", s.Excerpt(), verb)
		}
	}
	item.Lost = Top * max(0, t.share(item)-*t.maxPassive)
	item.Detail = fmt.Sprintf("passive sentences: %d of %d, with %v%% allowed", len(item.Faults), len(t.sentences), round(100**t.maxPassive))
	return item
}

func (t text) styles() *Item {
	// Mixed styles jar more than a long sentence does.
	const weight = 2 * Top
	if t.style == "" || t.language != prose.Japanese {
		return nil
	}
	item, endings := &Item{Rule: "style"}, map[string]string{polite: "です・ます", plain: "だ・である"}
	for _, s := range t.sentences {
		if style := styleOf(s); style != "" && style != t.style {
			item.add(s.Line, "%q is in the %s style; end it in the %s style (%s)", s.Excerpt(), style, t.style, endings[t.style])
		}
	}
	item.Lost = min(Top, weight*t.share(item))
	item.Detail = fmt.Sprintf("sentences not in the %s style: %d of %d", t.style, len(item.Faults), len(t.sentences))
	return item
}

func (t text) person() *Item {
	const absent = 2
	if len(t.persons) == 0 {
		return nil
	}
	item := &Item{Rule: "person"}
	voices := map[string]string{
		singular: `as "I" (私)`, plural: `as "we" (私たち)`, first: `as "I" or "we"`, second: `to the reader, as "you" (あなた)`, third: "in the third person",
	}
	for _, s := range t.sentences {
		if pronoun := pronounIn(s, t.unwantedPersons()...); pronoun != "" {
			speaker := t.persons[slices.IndexFunc(t.persons, func(person string) bool { return person != second })]
			item.add(s.Line, "%q says %q; write %s", s.Excerpt(), pronoun, voices[speaker])
		}
	}
	item.Lost = Top * t.share(item)
	item.Detail = fmt.Sprintf("sentences in another person than %s: %d of %d", strings.Join(t.persons, " or "), len(item.Faults), len(t.sentences))
	for _, person := range t.persons {
		// Japanese leaves the speaker unsaid.
		if person == third || person != second && t.language == prose.Japanese {
			continue
		}
		if !slices.ContainsFunc(t.sentences, func(s prose.Sentence) bool { return pronounIn(s, person) != "" }) {
			item.add(t.sentences[0].Line, "the text never speaks %s; make it do so", voices[person])
			item.Lost, item.Detail = item.Lost+absent, item.Detail+"; none speaks "+voices[person]
		}
	}
	return item
}

func (t text) unwantedPersons() []string {
	switch has := func(person string) bool { return slices.Contains(t.persons, person) }; {
	case has(plural) && !has(singular):
		return []string{singular}
	case has(singular) && !has(plural):
		return []string{plural}
	case has(third) && len(t.persons) == 1:
		return []string{singular, plural, second}
	}
	return nil
}

func (t text) exclamations() *Item {
	const each = 0.5
	if t.maxExclamations == nil {
		return nil
	}
	item := &Item{Rule: "max_exclamations"}
	for _, s := range t.document.Sentences(prose.Heading, prose.Paragraph, prose.ListItem, prose.Cell) {
		if strings.ContainsAny(ownWords(s), "!！") {
			item.add(s.Line, "%q exclaims, and the guide allows %d that do; drop the mark", s.Excerpt(), *t.maxExclamations)
		}
	}
	item.Lost = each * float64(max(0, len(item.Faults)-*t.maxExclamations))
	item.Detail = fmt.Sprintf("exclamations: %d, with %d allowed", len(item.Faults), *t.maxExclamations)
	return item
}
