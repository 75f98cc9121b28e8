package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Header holds the fields that Amend can set. An empty one is left as it is.
type Header struct {
	Domain, Source string
	Type           eventsv1.CaseType
}

// Amend sets fields in a case's text, and leaves its other lines as they were typed.
func Amend(text string, header Header) (string, error) {
	language := LanguageOf(text)
	domain := Domain(oneLine(header.Domain))
	for _, change := range []struct {
		name  label
		value string
		apply func(*Case)
	}{
		{domainLabel, domains[domain].orElse(domain, language), func(c *Case) { c.Domain = domain }},
		{typeLabel, types[header.Type].orElse("", language), func(c *Case) { c.Type = header.Type }},
		{sourceLabel, header.Source, func(c *Case) { c.Source = header.Source }},
	} {
		if change.value == "" {
			continue
		}
		var err error
		if text, err = setLine(text, change.name, change.value, language, change.apply); err != nil {
			return "", err
		}
	}
	return text, nil
}

func (s spellings) orElse(word, language string) string {
	if s == nil {
		return word
	}
	return s.in(language)
}

// setLine tries the field's own line, and then the places for a new one, until
// the case reads as it should.
func setLine(text string, name label, value, language string, apply func(*Case)) (string, error) {
	const headerLines = 200
	before, err := Parse([]byte(text))
	want := before
	if apply(&want); err != nil || reflect.DeepEqual(want, before) {
		return text, err
	}
	lines := strings.Split(text, "\n")
	forms := []string{fmt.Sprintf("- **%s:** %s", labels[name].in(language), value), fmt.Sprintf("%s: %q", strings.ToLower(labels[name][0]), value)}
	type place struct{ from, to, rank int }
	var places []place
	for i, raw := range lines[:min(len(lines), headerLines)] {
		switch l := scan(raw); {
		case l.label == name:
			places = append(places, place{i, i + 1, -2 * headerLines})
		case l.label.isField() && l.bullet && l.label < name:
			places = append(places, place{i + 1, i + 1, -i})
		case l.text != "":
			places = append(places, place{i + 1, i + 1, i})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.rank, b.rank) })
	for _, at := range places {
		for _, form := range forms {
			changed := strings.Join(slices.Concat(lines[:at.from], []string{form}, lines[at.to:]), "\n")
			if after, err := Parse([]byte(changed)); err == nil && reflect.DeepEqual(after, want) {
				return changed, nil
			}
		}
	}
	return "", errors.New("its " + labels[name][0] + " line cannot be set without changing another; give each field a line of its own")
}
