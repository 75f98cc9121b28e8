package wellformed

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var (
	windowsDrive = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	// reserved are the names at a workspace's root that belong to agentloop.
	reserved = []string{".agentloop", ".loop-memory", "etapas.json", "agentloop.yaml"}
)

// ReadPath reads one fixed path that a stage may write.
func ReadPath(value yamlfile.Value) string { return read(value, CleanPath) }

// ReadProtected reads a glob of a stage's `protect`.
func ReadProtected(value yamlfile.Value) string { return read(value, cleanProtected) }

// ReadOnlyGlob reads a glob of a stage's `only` that is no template.
func ReadOnlyGlob(value yamlfile.Value) string { return read(value, CleanOnlyGlob) }

// CheckPaths refuses paths that ReadPath would refuse, or spell another way.
func CheckPaths(field string, paths ...string) error {
	for _, path := range paths {
		if cleaned, err := CleanPath(path); err != nil {
			return fmt.Errorf("in %s, %w", field, err)
		} else if cleaned != path {
			return fmt.Errorf("in %s, write %.200q as %.200q", field, path, cleaned)
		}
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

// CleanPath is ReadPath for a text.
func CleanPath(text string) (string, error) {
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

// CleanOnlyGlob is ReadOnlyGlob for a text.
func CleanOnlyGlob(text string) (string, error) {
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
