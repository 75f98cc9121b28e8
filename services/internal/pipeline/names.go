package pipeline

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	maxIdentifier = 64
	maxFileName   = 255
)

var identifier = regexp.MustCompile(`^[\pL\p{Nd}_][\pL\pM\p{Nd}_-]*$`)

func readIdentifier(value yamlfile.Value, what string) string {
	word := value.Word("")
	if word != "" && (!identifier.MatchString(word) || utf8.RuneCountInString(word) > maxIdentifier) {
		value.Problem("%s cannot be %s; use up to %d letters, digits, _ and -, and do not start with -", yamlfile.Quote(word), what, maxIdentifier)
	}
	return word
}

// checkInputName wants a file name, since an input may lie at .agentloop/inputs/NAME.
func checkInputName(name string) error {
	if strings.TrimSpace(name) == "" || name == "." || name == ".." || len(name) > maxFileName ||
		!utf8.ValidString(name) || strings.ContainsAny(name, `/\=`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(`%s cannot be an input's name; it must serve as a file name, so keep it short and without /, \ or =`, yamlfile.Quote(name))
	}
	return nil
}
