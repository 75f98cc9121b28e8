// Package wellformed holds the rules for the values that pipelines, agents and
// settings have in common: paths, globs, templates, URLs, and the names of pools
// and variables. A Read function takes one from a YAML file, and a Check function
// holds one that came in a message to the same rule.
package wellformed

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// ReadEach reads a list of texts, and keeps each once.
func ReadEach(list yamlfile.Value, read func(yamlfile.Value) string) []string {
	var texts []string
	for _, item := range list.Items() {
		texts = append(texts, read(item))
	}
	return United(texts)
}

// United joins lists, keeping the first of each repeated text.
func United(lists ...[]string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// ReadTemplate reads a text that may be a Go template.
func ReadTemplate(value yamlfile.Value) string {
	text := value.Text("")
	if render.IsTemplate(text) {
		if err := render.Check(text); err != nil {
			value.Problem("%v", err)
		}
	}
	return text
}

// CheckTemplates checks the values of a field, which may be Go templates.
func CheckTemplates(field string, templates map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(templates)) {
		if text := templates[key]; render.IsTemplate(text) {
			if err := render.Check(text); err != nil {
				return fmt.Errorf("in %s[%.80q], %w", field, key, err)
			}
		}
	}
	return nil
}

// CheckArguments refuses words that no program can be given.
func CheckArguments(field string, words ...string) error {
	if slices.ContainsFunc(words, func(word string) bool { return strings.ContainsRune(word, 0) }) {
		return fmt.Errorf("%s holds a NUL, which no program can be given; remove it", field)
	}
	return nil
}
