package situation

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
)

const (
	// PrivateMark stands where a private value was.
	PrivateMark = "[private]"
	// Shorter lines of a long value, such as "}", would mask everything else too.
	minPrivateLine  = 4
	maxPrivateBytes = 4 << 20
)

// WithoutPrivateValues removes the private inputs from text that they were filled into, as
// they are. Text that an agent wrote needs PrivateMask, which reads files and finds parts.
func WithoutPrivateValues(text string, inputs map[string]*eventsv1.Input) string {
	var values []string
	for _, input := range inputs {
		if value := strings.TrimSpace(input.GetText()); input.GetPrivate() && len(input.GetFiles()) == 0 && len(value) >= minPrivateLine {
			values = append(values, value)
		}
	}
	for _, value := range longestFirst(values) {
		text = strings.ReplaceAll(text, value, PrivateMark)
	}
	return text
}

// longestFirst is the order in which to mask values, so that no part of one is left behind.
func longestFirst(values []string) []string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(values)
}

// PrivateItems returns, as JSON, the items that fan-outs took from private inputs.
func PrivateItems(state *loop.State) (items []string) {
	for _, stage := range state.Stages {
		if state.Request.GetInputs()[stage.Spec.GetForEach().GetInput()].GetPrivate() {
			for _, item := range stage.Fan.All() {
				items = append(items, item.Value)
			}
		}
	}
	return items
}

// PrivateMask returns a function that removes the private inputs from text:
// each value, each line of a longer value or a file, each value in its JSON, table or YAML, and
// each email address, in any letter case.
func PrivateMask(ctx context.Context, blobs *blob.Store, inputs map[string]*eventsv1.Input, items ...string) (func(string) string, error) {
	var secrets []string
	addLines := func(text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); utf8.RuneCountInString(line) >= minPrivateLine {
				secrets = append(secrets, line)
			}
		}
	}
	addAll := func(text string) {
		addLines(text)
		secrets = append(secrets, outcomekey.Address().FindAllString(width.Fold.String(text), -1)...)
		if text = strings.TrimSpace(text); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
			eachString(text, addLines)
		}
	}
	for _, item := range items {
		eachString(item, addLines)
	}
	for _, input := range inputs {
		if !input.GetPrivate() {
			continue
		}
		if value := strings.TrimSpace(input.GetText()); len(input.GetFiles()) == 0 && value != "" {
			secrets = append(secrets, value)
			addAll(value)
		}
		for _, file := range input.GetFiles() {
			text, err := Head(ctx, blobs, file.GetAfter().GetBlob(), maxPrivateBytes)
			if err != nil {
				return nil, err
			}
			addAll(text)
			eachCell(text, addLines)
		}
	}
	secrets = longestFirst(secrets)
	return func(text string) string {
		lower := strings.ToLower(text)
		for _, secret := range secrets {
			if words := strings.Fields(secret); strings.Contains(lower, strings.ToLower(slices.MaxFunc(words, byLength))) {
				text = spellings(words).ReplaceAllLiteralString(text, PrivateMark)
			}
		}
		return text
	}, nil
}

var yamlValue = regexp.MustCompile(`(?m)^[ \t-]*[\pL\pN_-]+(?:: +|：)["']?(.*?)["']?\r?$`)

// eachCell visits the values in a table or in lines like "name: value", but not their names.
func eachCell(text string, visit func(string)) {
	for _, found := range yamlValue.FindAllStringSubmatch(text, -1) {
		visit(found[1])
	}
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		// Prose has no two lines with as many commas, as a rule, and so ends this at once.
		header, err := reader.Read()
		for err == nil && len(header) > 1 {
			var row []string
			if row, err = reader.Read(); err == nil {
				visit(strings.Join(row, "\n"))
			}
		}
	}
}

// eachString visits the texts and numbers in an item, but not the names of its fields.
func eachString(item string, visit func(string)) {
	decoder := json.NewDecoder(strings.NewReader(item))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if number, ok := token.(json.Number); ok {
			visit(number.String())
		} else if text, ok := token.(string); ok && !strings.HasPrefix(strings.TrimSpace(item[decoder.InputOffset():]), ":") {
			visit(text)
		}
	}
}

var shortWord = regexp.MustCompile(`^\w{1,3}$`)

func byLength(a, b string) int { return len(a) - len(b) }

// spellings matches words in any letter case, however they are spaced or wrapped.
func spellings(words []string) *regexp.Regexp {
	edge := ""
	// A short word, such as "no", is part of too many others.
	if shortWord.MatchString(strings.Join(words, " ")) {
		edge = `\b`
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile(`(?i)` + edge + strings.Join(words, `[\s\p{Zs}]+`) + edge)
}
