package pipeline

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/services/internal/poolname"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

const (
	maxIdentifier = 64
	maxFileName   = 255
)

var (
	identifier   = regexp.MustCompile(`^[\pL\p{Nd}_][\pL\pM\p{Nd}_-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	windowsDrive = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	// reserved are the names at a workspace's root that belong to agentloop.
	reserved = []string{".agentloop", ".loop-memory", "etapas.json", "agentloop.yaml"}
)

func readIdentifier(value yamlfile.Value, what string) string {
	word := value.Word("")
	if word != "" && (!identifier.MatchString(word) || utf8.RuneCountInString(word) > maxIdentifier) {
		value.Problem("%s cannot be %s; use up to %d letters, digits, _ and -, and do not start with -", yamlfile.Quote(word), what, maxIdentifier)
	}
	return word
}

func readPool(value yamlfile.Value) string {
	pool := value.Word("")
	if err := poolname.Check(pool); pool != "" && err != nil {
		value.Problem("%v", err)
	}
	return pool
}

func readVariableName(value yamlfile.Value) string {
	name := value.Spelling()
	if value.IsScalar() && !variableName.MatchString(name) {
		// Whatever follows = may be a secret.
		shown, _, _ := strings.Cut(name, "=")
		value.Problem("env has a bad variable name at %s; list names only, like [DATABASE_URL], and set their values outside", yamlfile.Quote(shown))
	}
	return name
}

// checkInputName wants a file name, since an input may lie at .agentloop/inputs/NAME.
func checkInputName(name string) error {
	if strings.TrimSpace(name) == "" || name == "." || name == ".." || len(name) > maxFileName ||
		!utf8.ValidString(name) || strings.ContainsAny(name, `/\=`) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(`%s cannot be an input's name; it must serve as a file name, so keep it short and without /, \ or =`, yamlfile.Quote(name))
	}
	return nil
}

// read returns a scalar as clean leaves it, or "" if clean refuses it.
func read(value yamlfile.Value, clean func(string) (string, error)) string {
	text := value.Spelling()
	if !value.IsScalar() {
		return ""
	}
	cleaned, err := clean(text)
	if err != nil {
		value.Problem("%v", err)
		return ""
	}
	return cleaned
}

func readPath(value yamlfile.Value) string      { return read(value, cleanPath) }
func readProtected(value yamlfile.Value) string { return read(value, cleanProtected) }

func cleanPath(text string) (string, error) {
	switch {
	case render.IsTemplate(text):
		return "", fmt.Errorf("%s is a template, but this path cannot be one; write a fixed path", yamlfile.Quote(text))
	case strings.Contains(text, `\`):
		return "", fmt.Errorf("%s has a backslash; write paths with /", yamlfile.Quote(text))
	case strings.Contains(text, "*"):
		return "", fmt.Errorf("%s is a glob, but this must be one path; list each by name", yamlfile.Quote(text))
	}
	cleaned, err := inWorkspace(text)
	if err != nil {
		return "", err
	}
	return cleaned, checkNotReserved(cleaned)
}

func cleanProtected(text string) (string, error) {
	if render.IsTemplate(text) {
		return "", fmt.Errorf("%s is a template, but protect takes none; write a fixed glob, or use only", yamlfile.Quote(text))
	}
	return cleanGlob(text)
}

func cleanOnly(text string) (string, error) {
	cleaned, err := cleanGlob(text)
	if err != nil {
		return "", err
	}
	return cleaned, checkNotReserved(cleaned)
}

// windowsSeparator is a backslash that escapes nothing, or one before a whole-folder wildcard.
var windowsSeparator = regexp.MustCompile(`(^|[^\\])\\([\pL\d_.]|\*\*)`)

// cleanGlob reads a folder with a final slash as everything in it.
func cleanGlob(text string) (string, error) {
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	if windowsSeparator.MatchString(text) {
		return "", fmt.Errorf("%s has a backslash; write paths with /", yamlfile.Quote(text))
	}
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%s is not a valid glob; close its brackets, or put a backslash before them", yamlfile.Quote(text))
	}
	return inWorkspace(text)
}

func inWorkspace(text string) (string, error) {
	cleaned := path.Clean(text)
	first, _, _ := strings.Cut(cleaned, "/")
	switch {
	case strings.TrimSpace(text) == "":
		return "", errors.New("a path is empty; name a file, or leave it out")
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%s has a control character; write one path to an item", yamlfile.Quote(text))
	case cleaned == ".":
		return "", fmt.Errorf("%s is the whole workspace; name something inside it", yamlfile.Quote(text))
	case first == "" || first == ".." || first == "~" || windowsDrive.MatchString(text):
		return "", fmt.Errorf("%s is outside the workspace; write a relative path that stays inside it", yamlfile.Quote(text))
	}
	return cleaned, nil
}

// checkNotReserved ignores letter case, as some file systems do.
func checkNotReserved(file string) error {
	parts := strings.Split(strings.ToLower(file), "/")
	name := parts[0]
	if slices.Contains(parts, ".git") {
		name = ".git"
	} else if !slices.Contains(reserved, name) {
		return nil
	}
	return fmt.Errorf("%s is protected: no stage may write %s; choose another path", yamlfile.Quote(file), name)
}
