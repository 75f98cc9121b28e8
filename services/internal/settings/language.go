package settings

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Language returns "en" or "ja" for a language's name, tag or locale, and
// false for any other language.
func Language(text string) (string, bool) {
	name := strings.ToLower(strings.TrimSpace(norm.NFKC.String(text)))
	if end := strings.IndexAny(name, "-_.("); end >= 0 {
		name = strings.TrimSpace(name[:end])
	}
	switch name {
	case "en", "eng", "english", "英語":
		return "en", true
	case "ja", "jp", "jpn", "japanese", "日本語":
		return "ja", true
	}
	return "", false
}

func readLanguage(value yamlfile.Value) string {
	word := value.Word("en")
	language, known := Language(word)
	if !known {
		value.Problem("language cannot be %s; write en or ja", yamlfile.Quote(word))
	}
	return language
}
