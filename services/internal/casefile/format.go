package casefile

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Format writes a case with Japanese labels if language is "ja", else English
// ones. Control characters and outer blank lines are dropped, and every field
// but Pattern and Artifact is put on one line. Parse gives back the rest as it was.
func Format(c Case, language string) []byte {
	var out bytes.Buffer
	field := func(name label, value string) {
		if value != "" {
			fmt.Fprintf(&out, "- **%s:** %s\n", labels[name].in(language), value)
		}
	}
	section := func(name label, body string) {
		fmt.Fprintf(&out, "\n## %s\n%s", labels[name].in(language), body)
	}
	fmt.Fprintf(&out, "# %s: %s\n", labels[titleLabel].in(language), cmp.Or(oneLine(c.Title), "Untitled"))
	field(dateLabel, Date(c.Date))
	domain := Domain(oneLine(c.Domain))
	if standard, ok := domains[domain]; ok {
		domain = standard.in(language)
	}
	field(domainLabel, domain)
	if word, ok := types[c.Type]; ok {
		field(typeLabel, word.in(language))
	}
	field(triggerLabel, oneLine(c.Trigger))
	for _, guard := range c.Guards {
		field(guardLabel, codeSpan(guard))
	}
	for _, guard := range c.Proposed {
		field(proposedLabel, codeSpan(guard))
	}
	field(retiredLabel, oneLine(c.Retired))
	if c.Pinned {
		field(pinnedLabel, "true")
	}
	field(sourceLabel, oneLine(c.Source))
	section(patternLabel, prose(c.Pattern))
	section(artifactLabel, codeBlock(c.Artifact, c.ArtifactLanguage))
	section(lessonsLabel, lessonList(labels[doLabel].in(language), c.Do)+lessonList(labels[dontLabel].in(language), c.Dont))
	return out.Bytes()
}

// prose escapes the lines that look like the template's, except inside code
// blocks that close.
func prose(text string) string {
	text = block(text)
	if text == "" {
		return ""
	}
	lines := strings.Split(text, "\n")
	fences := newFenceFinder(lines)
	for i := 0; i < len(lines); i++ {
		if fence := scan(lines[i]).fence; fence != "" {
			if end, closed := fences.closer(i, fence); closed {
				i = end
				continue
			}
		}
		if needsEscape(lines[i]) && !isSubheading(lines[i]) {
			lines[i] = `\` + lines[i]
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

var (
	languageName = regexp.MustCompile(`^[\w+#.-]{1,32}$`)
	backticks    = regexp.MustCompile("`+")
	colourCode   = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)
)

func codeBlock(code, language string) string {
	code = block(code)
	if code == "" {
		return ""
	}
	fence := fenceFor(code, 3)
	return fence + languageName.FindString(language) + "\n" + code + "\n" + fence + "\n"
}

func codeSpan(code string) string {
	code = strings.ReplaceAll(printable(code), "\n", " ")
	if strings.TrimSpace(code) == "" {
		return ""
	}
	marks := fenceFor(code, 1)
	if strings.Trim(code, "` ") != code {
		code = " " + code + " "
	}
	return marks + code + marks
}

// fenceFor returns more backticks than code has in a row.
func fenceFor(code string, least int) string {
	for _, run := range backticks.FindAllString(code, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func lessonList(name string, lessons []string) string {
	var out strings.Builder
	for _, lesson := range lessons {
		if lesson = oneLine(lesson); lesson != "" {
			fmt.Fprintf(&out, "- %s: %s\n", name, lesson)
		}
	}
	return out.String()
}

func block(text string) string {
	return joinBlock(strings.Split(printable(text), "\n"))
}

func oneLine(text string) string {
	var parts []string
	for part := range strings.SplitSeq(printable(text), "\n") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " ")
}

// printable returns valid UTF-8 whose only control characters are LF and tab.
func printable(text string) string {
	if strings.ContainsRune(text, '\x1b') {
		text = colourCode.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
			return r
		case r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029':
			return '\n'
		case r != '\t' && unicode.IsControl(r) || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
