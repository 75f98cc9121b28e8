package distil

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// A case is read by every later stage that it concerns, so it stays short.
const (
	titleRunes   = 120
	triggerRunes = 400
	ruleRunes    = 300
	blockRunes   = 2000
)

// line masks text and makes it one line of at most limit runes.
func (d distiller) line(text string, limit int) string {
	return cut(strings.Join(strings.Fields(d.mask(ansi.Strip(text))), " "), limit, " ", "…")
}

// block masks text and keeps its first lines.
func (d distiller) block(text string) string {
	text = strings.ReplaceAll(ansi.Strip(text), "\r\n", "\n")
	return cut(strings.TrimRight(strings.TrimLeft(d.mask(text), "\n"), " \t\n"), blockRunes, "\n", "\n…")
}

func (d distiller) list(items []string) string {
	var out strings.Builder
	for _, item := range items {
		out.WriteString("\n- " + d.line(item, triggerRunes))
	}
	return out.String()
}

// cut shortens text to limit runes, at a boundary if one is near.
func cut(text string, limit int, boundary, mark string) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	kept := string(runes[:limit])
	if end := strings.LastIndex(kept, boundary); end > len(kept)/2 {
		kept = kept[:end]
	}
	return kept + mark
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(text, "\n", "\n    ")
}

func lastLines(text string, n int) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

var (
	// What differs between two sightings of one thing: temporary paths, hashes,
	// addresses, times and counts.
	incidental  = regexp.MustCompile(`\S*/(tmp|var/folders)/\S+|\b(0x)?[0-9a-f]{8,}\b|\b\d[\d.:,]*(ns|µs|us|ms|s|m|h)?\b`)
	punctuation = regexp.MustCompile(`[\s\p{P}]+`)
)

// loosely spells texts so that two wordings of one thing come out the same.
func loosely(texts ...string) string {
	folded := strings.ToLower(norm.NFKC.String(strings.Join(texts, " ")))
	return strings.TrimSpace(punctuation.ReplaceAllString(incidental.ReplaceAllString(folded, "0"), " "))
}

// key is stored in case files, so its recipe must not change lightly.
func key(parts ...string) string {
	return blob.Hash([]byte(strings.Join(parts, "\x00")))[:12]
}

// firstClause shortens a reason that would not fit a title, at a comma.
func firstClause(reason string) string {
	const least, most = 20, titleRunes - 30
	if len(reason) <= most {
		return reason
	}
	if end := strings.LastIndex(reason[:most], ", "); end > least {
		return reason[:end]
	}
	return reason
}

// soleEdit returns the two sides of a diff that replaces one short line, as code spans.
func soleEdit(diff string) (from, to string, ok bool) {
	const longest = 90
	sides := map[byte][]string{}
	for line := range strings.Lines(diff) {
		if !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
			sides[line[0]] = append(sides[line[0]], strings.TrimSpace(line[1:]))
		}
	}
	if len(sides['-']) != 1 || len(sides['+']) != 1 || strings.HasSuffix(diff, "…") || len(sides['[']) > 0 {
		return "", "", false
	}
	from, to = sides['-'][0], sides['+'][0]
	return "`" + from + "`", "`" + to + "`", from != to && max(len(from), len(to)) <= longest && min(len(from), len(to)) > 0 && !strings.Contains(from+to, "`")
}
