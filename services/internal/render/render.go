// Package render fills a pipeline's Go templates with a loop's goal and inputs, and a fan-out's item.
package render

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Values is what a template can refer to.
type Values struct {
	Goal   string
	Inputs map[string]string

	item    any
	index   int
	anyItem bool
}

// ValuesOf returns the values of a loop with this goal and these inputs.
func ValuesOf(goal string, inputs map[string]*eventsv1.Input) Values {
	texts := make(map[string]string, len(inputs))
	for name, input := range inputs {
		texts[name] = input.GetText()
	}
	return Values{Goal: goal, Inputs: texts}
}

// IsTemplate reports whether text has anything to fill in.
func IsTemplate(text string) bool {
	return strings.Contains(text, "{{")
}

// Check reports a template's syntax errors.
func Check(text string) error {
	_, err := parse(text)
	return err
}

// Text renders a template. An input that was not given is an error.
func (v Values) Text(text string) (string, error) {
	return v.render(text, func(value string) string { return value })
}

// Regexp renders a regular expression in which values match only themselves.
func (v Values) Regexp(text string) (string, error) {
	return v.render(text, regexp.QuoteMeta)
}

// Glob renders a glob in which values match only themselves.
func (v Values) Glob(text string) (string, error) {
	return v.render(text, QuoteGlob)
}

var globMeta = regexp.MustCompile(`[\\*?\[\]{}]`)

// QuoteGlob returns the glob that matches only path.
func QuoteGlob(path string) string {
	return globMeta.ReplaceAllString(path, `\$0`)
}

var (
	missingKey  = regexp.MustCompile(`at <([^>]*)>: map has no entry for key "([^"]*)"`)
	errorPrefix = regexp.MustCompile(`^template: :[\d:]+ (executing "" )?`)
)

func (v Values) render(text string, quote func(string) string) (string, error) {
	if !IsTemplate(text) {
		return text, nil
	}
	parsed, err := parse(text)
	if err != nil {
		return "", err
	}
	if v.anyItem {
		parsed = withoutItem(parsed)
	}
	inputs := map[string]string{}
	// An input may be a fan-out's whole list, too long to quote for every item.
	if strings.Contains(text, "inputs") {
		for name, value := range v.Inputs {
			inputs[name] = quote(value)
		}
	}
	var out output
	if makesText.MatchString(text) {
		parsed = template.Must(parsed.Clone()).Funcs(out.functions())
	}
	err = parsed.Execute(&out, map[string]any{"goal": quote(v.Goal), "inputs": inputs, "item": quoted(v.item, quote), "index": v.index})
	if err == nil {
		return out.String(), nil
	}
	missing := missingKey.FindStringSubmatch(err.Error())
	switch {
	case missing == nil && strings.Contains(err.Error(), "at <.item.") && strings.Contains(err.Error(), "can't evaluate field"):
		return "", errors.New("a template asks the item for a field, and it is no object; use {{.item}}, or list objects")
	case missing == nil:
		return "", errors.New(errorPrefix.ReplaceAllString(err.Error(), ""))
	case strings.Contains(missing[1], ".inputs."):
		return "", fmt.Errorf("the input %q is missing; pass --input %s=VALUE, or declare it with a default", missing[2], missing[2])
	case strings.Contains(missing[1], ".item."):
		return "", fmt.Errorf("the item has no %q, which a template asks for as %s; give every item one", missing[2], missing[1])
	default:
		return "", fmt.Errorf("a template has no %s; use .goal or .inputs.NAME, or in a fan-out .item or .index", missing[1])
	}
}

// templates spares each item of a fan-out, and each loop of a batch, the parsing.
var templates, _ = lru.New[string, *template.Template](512)

func parse(text string) (*template.Template, error) {
	if parsed, known := templates.Get(text); known {
		return parsed, nil
	}
	parsed, err := template.New("").Option("missingkey=error").Parse(text)
	if err != nil {
		return nil, fmt.Errorf(`not a valid Go template: %s; write {{"{{"}} for literal braces`, errorPrefix.ReplaceAllString(err.Error(), ""))
	}
	for _, part := range parsed.Templates() {
		markSteps(part.Root)
	}
	templates.Add(text, parsed)
	return parsed, nil
}
