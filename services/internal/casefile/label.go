package casefile

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	// numberedCase is a title's label with its number, folded.
	numberedCase = regexp.MustCompile(`^(?:case|ケース|事例)[-#]?\d+$`)
	// colonless holds the ways to set a label off without a colon: brackets, bold, a table's cell and a dash.
	colonless = regexp.MustCompile(`^(?:【([^】]+)】[:：]?|\*\*([^*]+)\*\*(?: [-–—] | |$)|\|([^|:：]+)[:：]?\**\s*\||([^:：]+?) [-–—→] )`)
)

func (l *line) readLabel(text string) {
	if l.readColon(text); l.label != noLabel {
		return
	}
	if !strings.ContainsAny(text[:min(len(text), maxLabel)], "【*|-–—→") {
		return
	}
	if found := colonless.FindStringSubmatch(text[:min(len(text), maxLabel)]); found != nil {
		name, value := found[1]+found[2]+found[3]+found[4], strings.TrimSpace(text[len(found[0]):])
		if found[3] != "" {
			value = strings.ReplaceAll(strings.TrimSpace(strings.TrimSuffix(value, "|")), `\|`, "|")
		}
		// A sentence may open with a bold word or a dash, so what takes effect needs its colon.
		known := labelNamed(name)
		if known != noLabel && (known < guardLabel || known > pinnedLabel || found[1]+found[3] != "" || strings.HasPrefix(value, "`")) && (found[4] == "" || l.bullet || l.level > 0 || known == titleLabel) {
			l.name, l.label, l.value, l.emphasis = name, known, value, found[1]+found[2] != ""
		}
	}
}

func labelNamed(name string) label {
	folded := fold(withoutAside(name))
	if last := len(folded) - 1; last > 0 && folded[last] <= '9' && numberedCase.MatchString(folded) {
		return titleLabel
	}
	return labelOf[folded]
}

// readColon reads "Label: value" with any emphasis, or a label by itself.
func (l *line) readColon(text string) {
	opener := text[:len(text)-len(strings.TrimLeft(text, "*_"))]
	name, value := text[len(opener):], ""
	colon := strings.IndexAny(name[:min(len(name), maxLabel+len("："))], ":：")
	if colon >= 0 {
		_, width := utf8.DecodeRuneInString(name[colon:])
		name, value = name[:colon], name[colon+width:]
	}
	if len(name) > maxLabel || colon < 0 && l.bullet && opener == "" {
		return
	}
	if opener != "" && !strings.Contains(name, opener) {
		var closed bool
		if value, closed = strings.CutPrefix(strings.TrimSpace(value), opener); !closed {
			value = strings.TrimSuffix(value, opener)
		}
	}
	l.label, l.value, l.emphasis = labelNamed(name), strings.TrimSpace(value), opener != ""
	if colon >= 0 || l.label != noLabel || strings.HasPrefix(l.text, "#") {
		l.name = strings.Trim(name, "*_ ")
	}
}
