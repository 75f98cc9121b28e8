package gate

import (
	"cmp"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/services/internal/plaintext"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// shell reads a command. It is never a template, so users' text cannot become code.
func (o *options) shell(name string) string {
	line := o.one(name, nil)
	if line != "" && strings.TrimSpace(line) == "" {
		o.refuse(name, "is blank; give a shell command")
	}
	return line
}

func (o *options) stage(name string) string {
	stage := o.one(name, nil)
	if render.IsTemplate(stage) || o.given[name].GetListValue() != nil {
		o.refuse(name, "must be the plain id of one stage")
	}
	return stage
}

func (o *options) texts(name string) []string {
	texts := o.list(name, render.Values.Text)
	for i, text := range texts {
		texts[i] = plaintext.Normalize(text)
	}
	return texts
}

// byLine makes ^ and $ match at each line, as they do in grep.
const byLine = "(?m)"

func (o *options) patterns(name string) []*regexp.Regexp {
	var patterns []*regexp.Regexp
	for _, text := range o.list(name, render.Values.Regexp) {
		pattern, err := regexp.Compile(byLine + plaintext.Normalize(text))
		if err != nil {
			o.refuse(name, "%s; write it in RE2 syntax, with a backslash before a literal ( [ * + or ?", strings.Replace(err.Error(), byLine, "", 1))
			continue
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (o *options) path(name string) string {
	return o.inWorkspace(name, o.one(name, render.Values.Text))
}

// glob reads the option "path" as a pattern.
func (o *options) glob() string {
	const name = "path"
	glob := o.inWorkspace(name, o.one(name, render.Values.Glob))
	if !doublestar.ValidatePattern(glob) {
		o.refuse(name, "%q is not a valid glob; close its brackets, or put a backslash before them", glob)
	}
	return glob
}

func (o *options) inWorkspace(name, file string) string {
	if file == "" {
		return ""
	}
	if !o.anywhere && (!filepath.IsLocal(file) || path.Clean(file) == ".") {
		o.refuse(name, "%q is not a file inside the workspace; give a relative path that does not climb out with ..", file)
	}
	return path.Clean(file)
}

func (o *options) count(name string, fallback int) int {
	text := strings.TrimSpace(o.one(name, render.Values.Text))
	if text == "" {
		return fallback
	}
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 || count > math.MaxInt32 {
		o.refuse(name, "must be a whole number, 0 or more, not %q", text)
		return fallback
	}
	return count
}

func (o *options) duration(name string) time.Duration {
	text := o.one(name, render.Values.Text)
	if text == "" {
		return 0
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		o.refuse(name, "must be a length of time with its unit, like 30s or 5m, not %q", text)
	}
	return duration
}

// choice defaults to the first of choices.
func (o *options) choice(name string, choices ...string) string {
	if o.choices != nil {
		o.choices[name] = choices
	}
	text := o.one(name, render.Values.Text)
	if text == "" {
		return choices[0]
	}
	if !slices.Contains(choices, text) {
		o.refuse(name, "cannot be %q; %s", text, suggest(text, "the choices are", choices))
	}
	return text
}

func (o *options) flag(name string) bool {
	return o.choice(name, "false", "true") == "true"
}

func (o *options) number(name string, fallback, least, most float64) float64 {
	text := strings.TrimSpace(o.one(name, render.Values.Text))
	if text == "" {
		return fallback
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !(least <= number && number <= most) {
		o.refuse(name, "must be a number from %v to %v, not %q", least, most, text)
		return fallback
	}
	return number
}

// name reads a word that the engine needs before any template is filled in.
func (o *options) name(name, fallback string) string {
	word := strings.TrimSpace(o.one(name, nil))
	if render.IsTemplate(word) {
		o.refuse(name, "cannot be a template; write the name itself")
	}
	return cmp.Or(word, fallback)
}
