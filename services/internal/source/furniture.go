package source

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

const (
	// edgeLines at each end of a page may be its header or footer.
	edgeLines = 2
	// minNumberedLines in a row count as the margin's numbers.
	minNumberedLines = 8
)

var (
	lineNumber = lazy.Regexp(`^ *(\d{1,3})(?:\s|$)`)
	anyNumber  = lazy.Regexp(`\d+`)
	// noteMark has in its group the powers that only look like one: of ten, of a digit, and of a unit of length.
	noteMark = lazy.Regexp(`(\b(?:10|\d)[⁰¹²³⁴-⁹]+|(?:\b|\d)(?:[kcm]?m|ft|in|yd|mi)[²³])|[⁰¹²³⁴-⁹]+`)
)

// Flowing returns the document without what interrupts its sentences: headers,
// footers, page and line numbers, and the marks of footnotes. That is a guess,
// which may take a table's numbers too, so it is only ever a second reading.
func (d Document) Flowing() Document {
	if d.Kind == CSV {
		return d
	}
	pages := make([][]string, len(d.Pages))
	for i, page := range d.Pages {
		pages[i] = slices.DeleteFunc(strings.Split(page, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	flowing := Document{Kind: d.Kind}
	for i := range pages {
		text := strings.Join(withoutLineNumbers(withoutRunningLines(pages, i)), "\n")
		flowing.Pages = append(flowing.Pages, noteMark().ReplaceAllString(text, "$1"))
	}
	return flowing
}

// withoutRunningLines drops the lines at a page's ends that a nearby page has there too.
func withoutRunningLines(pages [][]string, page int) []string {
	running := func(line string) bool {
		// Left and right pages may differ, so this looks two away.
		for other := max(0, page-2); other <= min(len(pages)-1, page+2); other++ {
			lines := pages[other]
			edges := slices.Concat(lines[:min(edgeLines, len(lines))], lines[max(0, len(lines)-edgeLines):])
			if other != page && slices.ContainsFunc(edges, func(edge string) bool { return recurs(line, edge, other-page) }) {
				return true
			}
		}
		return false
	}
	var kept []string
	for i, line := range pages[page] {
		if atEdge := i < edgeLines || i >= len(pages[page])-edgeLines; !atEdge || !running(line) {
			kept = append(kept, line)
		}
	}
	return kept
}

// recurs reports whether later is line again, so many pages on: only a page's number may differ.
func recurs(line, later string, pagesOn int) bool {
	words := func(text string) string { return strings.TrimSpace(anyNumber().ReplaceAllString(text, "0")) }
	if words(line) != words(later) {
		return false
	}
	return slices.EqualFunc(anyNumber().FindAllString(line, -1), anyNumber().FindAllString(later, -1), func(a, b string) bool {
		number, err := strconv.Atoi(a)
		return a == b || err == nil && strconv.Itoa(number+pagesOn) == b
	})
}

func withoutLineNumbers(lines []string) []string {
	numbers := make([]int, len(lines))
	for i, line := range lines {
		if found := lineNumber().FindStringSubmatch(line); found != nil {
			numbers[i], _ = strconv.Atoi(found[1]) // three digits at most
		}
	}
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && numbers[start] > 0 && numbers[end] == numbers[end-1]+1 {
			end++
		}
		for i := start; i < end && end-start >= minNumberedLines; i++ {
			lines[i] = lineNumber().ReplaceAllString(lines[i], "")
		}
	}
	return lines
}
