package yamlfile

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

var parserPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// strays are characters that look right and are not. A pattern ends at the character.
var strays = []struct {
	pattern *regexp.Regexp
	problem string
}{
	{regexp.MustCompile(`^[ -]*\t`), "a tab is used to indent; YAML takes plain spaces only"},
	{regexp.MustCompile(`^[ -]*(?:[\w-]+:)?\x{a0}`), "this is a no-break space, as copied from a web page; type a plain space"},
	{regexp.MustCompile(`^[ -]*(?:[\w-]+:)?\x{3000}`), "this is a full-width space; type a plain space"},
	{regexp.MustCompile(`^[ -]*[\w-]+：`), "this is a full-width colon; type a plain colon and a space"},
	{regexp.MustCompile("^`"), "a Markdown code fence is no YAML; remove the ``` lines"},
}

// remedies go by a part of the parser's message.
var remedies = []struct{ symptom, remedy string }{
	{"mapping values are not allowed", `check the indentation, and put text that holds ": " in quotes`},
	{"alphabetic or numeric", "put text that starts with * or & in quotes"},
	{"unknown anchor", "define the anchor above, or put text that starts with * in quotes"},
	{"cannot start any token", "put text that starts with @, ` or % in quotes"},
	{"escape", "use single quotes round text that holds a backslash"},
	{"hexdecimal", "use single quotes round text that holds a backslash"},
	{"end of stream", "close the quote that opens here"},
	{"document indicator", "close the quote that opens here"},
	{"expected ',' or", "close the bracket, and put text that holds brackets or {{ in quotes"},
	{"expected ':'", `write "key: value", with a plain colon and a space`},
	{"control characters", "remove them"},
	{"max depth", "flatten it"},
}

func explainSyntax(file, text string, err error, problems *Problems) {
	lines := strings.SplitAfter(text, "\n")
	index := offendingLine(lines, err)
	// The parser may notice a stray character only on the line after it.
	for i := max(0, index-1); i <= index; i++ {
		for _, stray := range strays {
			if found := stray.pattern.FindString(lines[i]); found != "" {
				problems.Add(Position{file, i + 1, utf8.RuneCountInString(found)}, "%s", stray.problem)
				return
			}
		}
	}
	cause := parserPrefix.ReplaceAllString(err.Error(), "")
	remedy := "check the indentation and the quotes on this line"
	for _, known := range remedies {
		if strings.Contains(cause, known.symptom) {
			remedy = known.remedy
			break
		}
	}
	column := len(lines[index]) - len(strings.TrimLeft(lines[index], " ")) + 1
	problems.Add(Position{file, index + 1, column}, "not valid YAML: %s; %s", cause, remedy)
}

// offendingLine finds the first line by which the file fails in this way. The
// parser itself names the start of the enclosing block, or no line at all.
func offendingLine(lines []string, err error) int {
	first := 0
	if number, bad := strconv.Atoi(parserPrefix.FindStringSubmatch(err.Error())[1]); bad == nil {
		first = min(number, len(lines)) - 1
	}
	return first + sort.Search(len(lines)-1-first, func(i int) bool {
		_, partial := decode(strings.Join(lines[:first+i+1], ""))
		return partial != nil && partial.Error() == err.Error()
	})
}
