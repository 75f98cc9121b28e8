package casefile

import (
	"slices"
	"strings"
)

const (
	cutMark = "[...]"
	// gist is how many bytes of a field are spared until all have been cut.
	gist = 240
)

// Fit is Format within maxBytes. It shortens the artifact first, then the
// pattern, and the lessons last; never the Source or a guard. It reports
// false if even that is too long.
func Fit(c Case, language string, maxBytes int64) ([]byte, bool) {
	content := Format(c, language)
	c.Do, c.Dont = slices.Clone(c.Do), slices.Clone(c.Dont)
	excess := func() int { return int(max(0, int64(len(content))-maxBytes)) }
	shorten := func(spared int, fields ...*string) {
		// Escapes and fences change with the text, so a cut may fall short.
		for progress := true; progress && excess() > 0; content = Format(c, language) {
			owed := excess()
			for _, field := range fields {
				if keep := max(spared, len(*field)-owed); keep < len(*field) {
					shorter := cut(*field, keep)
					owed -= len(*field) - len(shorter)
					*field = shorter
				}
			}
			progress = owed < excess()
		}
	}
	var lessons []*string
	for _, list := range [][]string{c.Do, c.Dont} {
		for i := range slices.Backward(list) {
			lessons = append(lessons, &list[i])
		}
	}
	shorten(gist, &c.Artifact, &c.Pattern, &c.Trigger, &c.Title, &c.Domain)
	shorten(0, &c.Artifact, &c.Pattern)
	shorten(gist, lessons...)
	shorten(0, append([]*string{&c.Trigger}, lessons...)...)
	return content, excess() == 0
}

// LanguageOf returns the language of a case's labels: "ja" or "en".
func LanguageOf(text string) string {
	for _, name := range []label{triggerLabel, patternLabel, lessonsLabel} {
		if strings.Contains(text, labels[name].in("ja")) {
			return "ja"
		}
	}
	return "en"
}

// cut returns at most maxBytes, ending at a line's end if one is near.
func cut(text string, maxBytes int) string {
	if maxBytes <= len(cutMark) {
		return ""
	}
	text = strings.ToValidUTF8(text[:maxBytes-len(cutMark)], "")
	if end := strings.LastIndexByte(text, '\n'); end > len(text)/2 {
		text = text[:end+1]
	}
	return text + cutMark
}
