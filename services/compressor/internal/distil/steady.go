package distil

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	blank  = "0"
	quoted = `(?:"[^"]*\w[^"]*"|'[^']*\w[^']*')`
	// limitWords come before a number that is a rule or a code, and not a measurement.
	limitWords = `(?:than|above|below|over|under|least|most|limit|maximum|minimum|max|min|status|code|http)(?: of| is|:)? `
)

var (
	temporary = regexp.MustCompile(`[^\s"'(` + "`" + `]*/(?:tmp|var/folders)/[^\s"':)` + "`" + `]+`)
	plainFile = regexp.MustCompile(`^[A-Za-z_-]+\.[a-z]{1,4}$`)
	knownID   = regexp.MustCompile(`(?i)\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{8}-\d{6}-[a-z0-9]{6}|0x[0-9a-f]{6,}|` +
		`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)\b|[\w.+-]+@[a-z][\w-]*\.[\w.]+`)
	namedID  = regexp.MustCompile(`((?:\b[Ii]d|_id|I[Dd])\b["']?[=: ]+["']?)[\w-]*\d[\w-]*`)
	longWord = regexp.MustCompile(`[0-9A-Za-z]{7,}`)
	// jumble matches hexadecimal, or digits and letters that alternate more than in a name.
	jumble = regexp.MustCompile(`^[0-9a-f]*\d[0-9a-f]*$|^[a-f]{8,}$|\d\D+\d+\D+\d`)

	// A quoted text is data only where the words round it say so. Elsewhere it may name a column, a module or a rule.
	datum    = regexp.MustCompile(`\b((?:got|received|actual|was|parsing|value|input|string|user|customer|account|order|id|token|title):? )` + quoted)
	wanted   = regexp.MustCompile(`\b((?:want|wanted|expected):? )` + quoted)
	outcome  = regexp.MustCompile(`\b(?:got|received|actual|but)\b|^(?:expected|want):`)
	compared = regexp.MustCompile(quoted + `( [!=]=+ )` + quoted)
	// number matches what is kept, a rule's text or a test's name, or else a number with its unit.
	number   = regexp.MustCompile("(`[^`]*`|" + `\btest\w[^\s:]*|\b` + limitWords + `\d[\d.]*)|(?:\B-)?\b\d(?:[\d.:,]*\d)?(?:(?:[hm]\d[\d.]*)*(?:[nμum]?s|[mh])| (?:ms|s)\b)?\b`)
	fileList = regexp.MustCompile(`[\w./-]+\.[a-z]{1,4}\b(?:,? [\w./-]+\.[a-z]{1,4}\b)+`)
	padding  = regexp.MustCompile(`[=_.*~^-]{3,}`)
)

// withoutIDs blanks temporary folders, times, addresses and random IDs.
func withoutIDs(text string) string {
	text = temporary.ReplaceAllStringFunc(text, func(file string) string { return blank + plainFile.FindString(path.Base(file)) })
	text = namedID.ReplaceAllString(knownID.ReplaceAllString(text, blank), "${1}"+blank)
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		if jumble.MatchString(word) && !strings.HasPrefix(word, "Test") {
			return blank
		}
		return word
	})
}

// steady also blanks measurements, ports and quoted data. Operators, limits and names stay.
func steady(line string) string {
	line = folded(withoutIDs(line))
	if outcome.MatchString(line) {
		line = wanted.ReplaceAllString(line, "${1}"+blank)
	}
	line = compared.ReplaceAllString(datum.ReplaceAllString(line, "${1}"+blank), blank+"${1}"+blank)
	line = number.ReplaceAllString(padding.ReplaceAllString(line, "…"), "${1}"+blank)
	return fileList.ReplaceAllStringFunc(line, func(list string) string {
		return strings.Join(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(list, ",", ""))), " ")
	})
}

func folded(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " "), ".。!")
}
