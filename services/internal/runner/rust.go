package runner

import (
	"regexp"
	"slices"
	"strings"
)

// RustFile is a Rust file taken apart into its tests and the rest, as tokens,
// so that neither layout nor comments count.
type RustFile struct {
	// Source is all that is compiled without tests.
	Source string
	// items are those compiled only for tests.
	items []rustItem
	// examples are the lines of code in doc comments, which cargo runs too.
	examples []string
}

type rustItem struct {
	// module is the path of the enclosing modules, with their attributes.
	module, text string
	isTest       bool
}

var (
	rustToken = regexp.MustCompile(`^(?s:\s+|//[^\n]*|[bc]?r#*"|[bc]?"(?:[^"\\]|\\.)*"|b?'(?:[^'\\]|\\.[^']*)'|\w+|/\*|.)`)
	// These match tokens joined by spaces.
	rustTestOnly = regexp.MustCompile(`# \[ (cfg \( (all \( )?test [,)]|(\w+ : : )*(test|rstest|test_case) [\](])`)
	rustTest     = regexp.MustCompile(`# \[ (\w+ : : )*(test|rstest|test_case) [\](]`)
	rustModule   = regexp.MustCompile(`(^| )mod \w+$`)
	rustDocLine  = regexp.MustCompile(`(?m)^\s*//[/!](.*)$`)
)

// ParseRust takes a file apart. It needs no valid Rust.
func ParseRust(content string) RustFile {
	var file RustFile
	file.Source = strings.Join(file.split(rustTokens(content), "", false), " ")
	inExample := false
	for _, match := range rustDocLine.FindAllStringSubmatch(content, -1) {
		line := strings.TrimSpace(match[1])
		if strings.HasPrefix(line, "```") {
			if inExample = !inExample; inExample {
				file.examples = append(file.examples, "")
			}
		}
		if inExample {
			file.examples[len(file.examples)-1] += line + "\n"
		}
	}
	return file
}

// split files the test items under module, and returns the other tokens.
func (f *RustFile) split(tokens []string, module string, inTests bool) (source []string) {
	for len(tokens) > 0 {
		body, end := rustItemExtent(tokens)
		item, head := tokens[:end], strings.Join(tokens[:body], " ")
		tokens = tokens[end:]
		testOnly := inTests || rustTestOnly.MatchString(head)
		switch {
		case rustModule.MatchString(head) && body+1 < end:
			inner := f.split(item[body+1:end-1], module+head+" / ", testOnly)
			if !testOnly {
				source = slices.Concat(source, item[:body+1], inner, item[end-1:])
			}
		case testOnly:
			f.items = append(f.items, rustItem{module: module, text: strings.Join(item, " "), isTest: rustTest.MatchString(head)})
		default:
			source = append(source, item...)
		}
	}
	return source
}

// rustItemExtent returns where the first item's braces open, and where it ends.
func rustItemExtent(tokens []string) (body, end int) {
	depth := 0
	for i, token := range tokens {
		switch token {
		case "{", "(", "[":
			if depth == 0 && token == "{" {
				body = i
			}
			depth++
		case "}", ")", "]":
			depth--
		}
		continues := i+1 < len(tokens) && tokens[i+1] == ";"
		if depth <= 0 && token == ";" {
			return i, i + 1
		}
		if depth <= 0 && token == "}" && !continues {
			return body, i + 1
		}
	}
	return len(tokens), len(tokens)
}

func rustTokens(text string) []string {
	var tokens []string
	for text != "" {
		token := rustToken.FindString(text)
		if prefix, hashes, raw := strings.Cut(token, "r"); raw && len(prefix) <= 1 && prefix != `"` && strings.Trim(hashes, "#") == `"` {
			token = through(text, len(token), `"`+strings.TrimSuffix(hashes, `"`))
		} else if token == "/*" {
			token = rustBlockComment(text)
		}
		text = text[len(token):]
		if strings.TrimSpace(token) != "" && !strings.HasPrefix(token, "//") && !strings.HasPrefix(token, "/*") {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// through returns text up to the end of the first closer after start, or all of it.
func through(text string, start int, closer string) string {
	if at := strings.Index(text[start:], closer); at >= 0 {
		return text[:start+at+len(closer)]
	}
	return text
}

func rustBlockComment(text string) string {
	comment := through(text, len("/*"), "*/")
	for len(comment) < len(text) && strings.Count(comment, "/*") > strings.Count(comment, "*/") {
		comment = through(text, len(comment), "*/")
	}
	return comment
}

// CompareTests says how the tests in f differ from those in before. A new
// helper or import beside old tests is an edit, since it can shadow what they call.
func (f RustFile) CompareTests(before RustFile) (edited, added bool) {
	for _, item := range before.items {
		edited = edited || !slices.Contains(f.items, item)
	}
	for _, example := range before.examples {
		edited = edited || !slices.Contains(f.examples, example)
	}
	for _, item := range f.items {
		if !slices.Contains(before.items, item) {
			besideOld := item.module != "" && slices.ContainsFunc(before.items, func(old rustItem) bool { return old.module == item.module })
			added, edited = true, edited || besideOld && !item.isTest
		}
	}
	return edited, added
}
