package conversation

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// BlockedPrefix starts the answer by which a model without tools gives up.
const BlockedPrefix = "BLOCKED:"

var (
	// Some templates open the block in the prompt, so that only its end is in the answer.
	thinking = regexp.MustCompile(`(?s)\A(?:\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\z))+|\A(?:.*?\n)?</think>`)
	opening  = regexp.MustCompile("^(`{3,})([^`]*)$")
	inQuotes = regexp.MustCompile(`\A"([^"]+)"\z`)
	prose    = strings.Fields(".md .markdown .mdx .txt .rst .adoc")
)

func withoutThinking(text string) string {
	return strings.TrimRight(strings.TrimLeft(thinking.ReplaceAllString(text, ""), "\r\n"), " \t\r\n")
}

func blockedIn(answer string) string {
	reason, blocked := strings.CutPrefix(strings.TrimLeft(answer, "* "), BlockedPrefix)
	if !blocked {
		return ""
	}
	return cmp.Or(strings.Trim(reason, "* \n"), "no reason was given")
}

// Content returns what an answer means the file at name to hold. Code comes out
// of its fence, whatever is said around it. Prose may have fences of its own, so
// it is unwrapped only if one that is not for code holds all of it.
func Content(answer, name string) string {
	answer = withoutLabel(answer, name)
	blocks, outside := fences(answer)
	extension := strings.ToLower(path.Ext(name))
	switch {
	case len(blocks) == 0 && slices.Contains(prose, extension):
		answer = inQuotes.ReplaceAllString(answer, "$1")
	case len(blocks) == 0:
	case !slices.Contains(prose, extension):
		// Beside the file, a model may show how to use it, or what it prints.
		answer = slices.MaxFunc(blocks, func(a, b block) int {
			return cmp.Or(a.suits(extension)-b.suits(extension), len(a.text)-len(b.text))
		}).text
	case len(blocks) == 1 && !outside && (extension == ".txt" || slices.Contains([]string{"", "markdown", "md", "text"}, blocks[0].language)):
		answer = blocks[0].text
	}
	return strings.TrimRight(answer, "\r\n") + "\n"
}

// withoutLabel drops a first line that only names the file.
func withoutLabel(answer, name string) string {
	first, rest, found := strings.Cut(answer, "\n")
	label := strings.Trim(first, "*`: \r")
	if found && strings.Contains(label, ".") && (strings.EqualFold(label, name) || strings.EqualFold(label, path.Base(name))) {
		return strings.TrimLeft(rest, "\r\n")
	}
	return answer
}

// repeats reports whether a text ends by going round in circles, as small models do.
func repeats(text string) bool {
	const sample, times = 120, 4
	return len(text) > sample && strings.Count(text, text[len(text)-sample:]) >= times
}

type block struct{ language, text string }

// suits ranks a block by whether its language looks like the extension, as python does py.
func (b block) suits(extension string) int {
	if len(extension) > 1 && b.language != "" && b.language[0] == extension[1] {
		return 1
	}
	return 0
}

// fences returns the blocks that are fenced at the left margin, and whether any text lies outside them.
func fences(answer string) (blocks []block, outside bool) {
	fence, start, offset := "", 0, 0
	for line := range strings.Lines(answer) {
		marks := opening.FindStringSubmatch(strings.TrimRight(line, " \t\r\n"))
		switch {
		case fence == "" && marks != nil:
			fence, start = marks[1], offset+len(line)
			blocks = append(blocks, block{strings.ToLower(strings.TrimSpace(marks[2])), answer[start:]})
		case fence == "":
			outside = outside || strings.TrimSpace(line) != ""
		case marks != nil && marks[2] == "" && len(marks[1]) >= len(fence):
			fence, blocks[len(blocks)-1].text = "", answer[start:offset]
		}
		offset += len(line)
	}
	return blocks, outside
}
