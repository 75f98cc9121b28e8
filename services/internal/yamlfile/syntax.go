package yamlfile

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	parserPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)
	oddIndent    = regexp.MustCompile(`^[ -]*([\t\x{a0}\x{3000}])`)
	indentNames  = map[string]string{"\t": "a tab", "\u00a0": "a no-break space", "\u3000": "a full-width space"}
)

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
	// The parser may notice bad indentation only on the line after it.
	for i := max(0, index-1); i <= index; i++ {
		if found := oddIndent.FindStringSubmatch(lines[i]); found != nil {
			at := Position{file, i + 1, utf8.RuneCountInString(found[0])}
			problems.Add(at, "%s is used to indent; YAML takes plain spaces only", indentNames[found[1]])
			return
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
	if strings.ContainsRune(lines[index], '：') {
		remedy = `after a key write a plain colon and a space, not "："`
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
