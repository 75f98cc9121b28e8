package figure

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// GroupSpace stands for a space that parts thousands.
const GroupSpace = '\u202f'

var (
	groupSpace = lazy.Regexp(`(\d)[\x{a0}\x{2009}\x{202f}](\d{3})`)
	// Japanese text wraps anywhere, even inside a number.
	wrappedDigits = lazy.Regexp(`([０-９][，．]?)[ \r]*\n *([，．]?[０-９])`)
	wrappedKanji  = lazy.Regexp(`([〇一二三四五六七八九十百千万億兆])[ \r]*\n *([\p{Han}\p{Katakana}])`)
)

// Fold gives every way of typing a character one form: full-width letters,
// ligatures, dashes, quotation marks. Each run of spaces becomes one.
func Fold(text string) string {
	text = joinGroups(Ideographs(text), "\ue000")
	for range 2 { // Neighbouring matches share a digit.
		text = wrappedKanji().ReplaceAllString(wrappedDigits().ReplaceAllString(text, "$1$2"), "$1$2")
		text = groupSpace().ReplaceAllString(text, "$1\ue000$2")
	}
	var out strings.Builder
	space := false
	emit := func(r rune) {
		switch {
		case unicode.IsSpace(r):
			space = out.Len() > 0
			return
		case unicode.Is(unicode.Cf, r), unicode.IsControl(r), unicode.Is(unicode.Variation_Selector, r):
			return
		case r == '\ue000':
			r = GroupSpace
		case r == '〜':
			r = '~'
		case r == '−', unicode.Is(unicode.Pd, r):
			r = '-'
		case strings.ContainsRune("“”„‟«»「」『』〝〞〟", r):
			r = '"'
		case strings.ContainsRune("‘’‚‛‹›ʼ′", r):
			r = '\''
		}
		if space {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		space = false
	}
	for text != "" {
		// Folding 10² or 12¹ would make another number.
		end := strings.IndexFunc(text, raised)
		if end < 0 {
			end = len(text)
		}
		for _, r := range norm.NFKC.String(text[:end]) {
			emit(r)
		}
		rest := strings.TrimLeftFunc(text[end:], raised)
		for _, r := range text[end : len(text)-len(rest)] {
			emit(r)
		}
		text = rest
	}
	return out.String()
}

func raised(r rune) bool { return unicode.Is(unicode.No, r) }
