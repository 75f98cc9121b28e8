package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"go.yaml.in/yaml/v3"
)

const (
	maxShown    = 10
	maxKept     = 50
	maxMessage  = 600
	maxQuoted   = 60
	maxListed   = 20
	maxCompared = 256
)

// Position is a place in a file. Without a Line, File names some other origin,
// such as a variable.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Problems collects mistakes, so that a user sees several at once. Its zero
// value is ready to use.
type Problems struct {
	list []problem
	// readings is nil outside Survey.
	readings map[*yaml.Node]Reading
}

type problem struct {
	at      Position
	message string
}

// Add records a mistake. The message should read "cause; remedy".
func (p *Problems) Add(at Position, format string, args ...any) {
	if p.Full() {
		return
	}
	added := problem{at, shorten(fmt.Sprintf(format, args...), maxMessage)}
	if !slices.Contains(p.list, added) {
		p.list = append(p.list, added)
	}
}

// Full reports that further mistakes are dropped, so looking for them is wasted.
func (p *Problems) Full() bool { return len(p.list) >= maxKept }

// Count returns how many mistakes are recorded.
func (p *Problems) Count() int { return len(p.list) }

// Err returns the first few mistakes in the file's order, one a line, or nil.
func (p *Problems) Err() error {
	if len(p.list) == 0 {
		return nil
	}
	slices.SortStableFunc(p.list, func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.at.Line, b.at.Line), cmp.Compare(a.at.Column, b.at.Column))
	})
	var lines []string
	for _, found := range p.list[:min(len(p.list), maxShown)] {
		lines = append(lines, found.at.String()+": "+found.message)
	}
	if hidden := len(p.list) - maxShown; p.Full() {
		lines = append(lines, "and many more")
	} else if hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", hidden))
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Quote returns a user's text, cut to a length fit for a message.
func Quote(text string) string {
	return fmt.Sprintf("%q", shorten(text, maxQuoted))
}

// Suggest returns the remedy for a word that is not among known: the one that
// was probably meant, or else the choices.
func Suggest(word string, known []string) string {
	if nearest := Nearest(word, known); nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of: " + List(known)
}

// Nearest returns the known word of which word looks like a misspelling, if any.
func Nearest(word string, known []string) string {
	if len(word) > maxCompared {
		return ""
	}
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	nearest, least := "", min(4, length, length/3+2)
	for _, candidate := range known {
		if len(candidate) > maxCompared {
			continue
		}
		if distance := levenshtein.Distance(word, strings.ToLower(candidate), nil); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// List joins the first few words.
func List(words []string) string {
	if len(words) > maxListed {
		return strings.Join(words[:maxListed], ", ") + ", ..."
	}
	return strings.Join(words, ", ")
}

func shorten(text string, maxRunes int) string {
	for i := range text {
		if maxRunes--; maxRunes < 0 {
			return text[:i] + "..."
		}
	}
	return text
}
