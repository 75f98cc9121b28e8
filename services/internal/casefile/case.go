// Package casefile reads and writes cases: the Markdown files that hold a
// project's memory, in English or Japanese.
//
// Parse is lenient, because people type these files. Format is strict, because
// agents supply the text: nothing in one field can come back as another.
package casefile

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// Case is the content of a case file.
type Case struct {
	Title string
	// Date is YYYY-MM-DD, or empty if it is missing or ambiguous.
	Date string
	// Domain is in lower-case English if it is one of the four standard ones.
	Domain  string
	Trigger string
	Source  string
	// Guards are RE2 patterns, not yet checked. Those that are Proposed only warn.
	Guards, Proposed []string
	Pinned           bool
	// Retired says when or why the case was withdrawn, if it was.
	Retired string
	// Banned holds the phrases of its Banned lines. Format leaves them out.
	Banned []string
	// Pattern also holds whatever text belongs to no other field.
	Pattern          string
	Artifact         string
	ArtifactLanguage string
	Do, Dont         []string
	// Type is what the file says. In a memory folder, the folder decides.
	Type eventsv1.CaseType
}

// maxSlug is in bytes: some 50 English letters or 20 Japanese ones.
const maxSlug = 56

// FileName returns a name like CASE-001-short-slug.md. Japanese stays Japanese.
func FileName(number int, title string) string {
	unaccented := strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(title))
	words := strings.FieldsFunc(norm.NFC.String(unaccented), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	slug := strings.Join(words, "-")
	if len(slug) > maxSlug {
		end := maxSlug
		if boundary := strings.LastIndexByte(slug[:maxSlug+1], '-'); boundary > maxSlug/2 {
			end = boundary
		}
		slug = strings.ToValidUTF8(slug[:end], "")
	}
	if slug == "" {
		slug = "untitled"
	}
	return fmt.Sprintf("CASE-%03d-%s.md", number, slug)
}
