package casefile

import (
	"slices"
	"strings"
)

// A comment of several lines is read like a code block, so that what it holds has no effect.
const commentOpener, commentCloser = "<!--", "-->"

// fenceFinder finds where code blocks close. It remembers searches that
// failed, so a file full of unclosed fences is still read in linear time.
type fenceFinder struct {
	lines    []string
	unclosed map[string]bool
}

func newFenceFinder(lines []string) fenceFinder {
	return fenceFinder{lines: lines, unclosed: map[string]bool{}}
}

// closer returns the index of the line that closes the fence opened at index.
// Calls must come in the file's order.
func (f fenceFinder) closer(index int, fence string) (int, bool) {
	for i := index + 1; i < len(f.lines) && !f.unclosed[fence]; i++ {
		text := strings.TrimSpace(f.lines[i])
		if fence == commentOpener && strings.Contains(text, commentCloser) || fence != commentOpener && strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
			return i, true
		}
	}
	f.unclosed[fence] = true
	return 0, false
}

// readFence takes a code block. One that never closes ends where the template
// goes on.
func (p *parser) readFence(opener line) {
	start := p.next
	end, closed := p.fences.closer(start-1, opener.fence)
	switch {
	case opener.fence == commentOpener && !closed:
		p.keep(opener.raw)
		return
	case closed && (opener.fence == commentOpener || !p.swallowsLessons(start, end)):
		p.next = end + 1
	default:
		for end = start; end < len(p.lines); end++ {
			if l := scan(p.lines[end]); l.value == "" && l.label.isSection() || l.label.isLesson() && (l.bullet || l.emphasis || l.indent == 0 && l.value != "") {
				break
			}
		}
		if p.next = end; joinBlock(p.lines[start:end]) == "" {
			return
		}
	}
	if p.section != artifactLabel || opener.fence == commentOpener {
		p.pattern = append(p.pattern, p.lines[start-1:p.next]...)
		return
	}
	if len(p.code) == 0 {
		p.result.ArtifactLanguage, _, _ = strings.Cut(opener.value, " ")
	} else {
		p.code = append(p.code, "")
	}
	p.code = append(p.code, p.lines[start:end]...)
}

// swallowsLessons reports whether a block holds the file's only heading for its
// lessons, and so was left open: the fence that seems to close it is another's.
func (p *parser) swallowsLessons(start, end int) bool {
	if p.section != artifactLabel {
		return false
	}
	isHeading := func(raw string) bool { l := scan(raw); return l.label == lessonsLabel && l.value == "" }
	if !slices.ContainsFunc(p.lines[start:end], isHeading) {
		return false
	}
	for _, raw := range slices.Backward(p.lines[end:]) {
		if isHeading(raw) {
			return false
		}
	}
	return true
}

// unwrap blanks the fence round a whole case, as it comes when copied from a chat.
func unwrap(lines []string) []string {
	speaks := func(raw string) bool { return strings.TrimSpace(raw) != "" }
	first := slices.IndexFunc(lines, speaks)
	if first < 0 {
		return lines
	}
	if opener := scan(lines[first]); opener.fence != "" && (opener.value == "markdown" || opener.value == "md") {
		last := len(lines) - 1
		for !speaks(lines[last]) {
			last--
		}
		if lines[first] = ""; strings.TrimSpace(lines[last]) == opener.fence {
			lines[last] = ""
		}
	}
	return lines
}
