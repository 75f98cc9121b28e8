package mdtable

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var filler = lazy.Regexp(`(?i)^(?:tbd|tbc|todo|n/?a|none|nothing|unknown|to be \w+|なし|無し|特になし|未定|不明|検討中|要検討|[^\pL]*)[.。]?$`)

// Blank reports whether a cell says nothing.
func Blank(cell string) bool { return filler().MatchString(norm.NFKC.String(strings.TrimSpace(cell))) }

var (
	levels = [...][]string{
		{"very low", "rare", "negligible", "極低", "極小", "非常に低", "ごく低"},
		{"low", "unlikely", "minor", "低", "小"},
		{"medium", "moderate", "possible", "中"},
		{"high", "likely", "major", "高", "大"},
		{"very high", "very likely", "almost certain", "severe", "critical", "極高", "極大", "非常に高", "甚大", "重大"},
	}
	numbered = lazy.Regexp(`^([1-5])(?: ?/ ?5)?(?:$|[^\d.,%/~〜–-]|[.,] )`)
	between  = lazy.Regexp(`^ ?(?:[-/~〜–]|to |or |から)(?:low|med|high|[低中高小大])`)
)

// Level reads the rating that a cell starts with: 1 to 5, or a word from "very
// low" to "very high". It returns 0 for anything else.
func Level(cell string) int {
	cell = strings.ToLower(norm.NFKC.String(cell))
	if found := numbered().FindStringSubmatch(cell); found != nil {
		return int(found[1][0] - '0')
	}
	for i, words := range levels {
		for _, word := range words {
			if rest, ok := strings.CutPrefix(cell, word); ok && !between().MatchString(rest) {
				return i + 1
			}
		}
	}
	return 0
}
