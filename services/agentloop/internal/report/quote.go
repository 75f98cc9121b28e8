package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// Others' text goes into code spans and blocks: only there does GitHub leave
// alone markup, links, @mentions and references to issues.

const blockColumns = 100

var (
	backticks = lazy.Regexp("`+")
	closing   = lazy.Regexp(`(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:]*)((?:[\w.-]+/[\w.-]+)?#\d+|GH-\d+|https?://\S+/(?:issues|pull)/\d+)`)
)

// closingNothing breaks up "fixes #1". A squash merge may copy the description
// into a commit's message, where it would close the issue even from a code block.
func closingNothing(text string) string {
	return closing().ReplaceAllString(text, "$1($2)")
}

// fence returns more backticks than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func (r *Report) span(text string) string {
	text = closingNothing(r.line(text))
	ticks := fence(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// cell is span for a table, where parsers disagree on an escaped bar.
func (r *Report) cell(text string) string {
	return strings.ReplaceAll(r.span(text), "|", "¦")
}

func (r *Report) block(text string, maxBytes int) string {
	if text = r.text(text, maxBytes); text == "" {
		return ""
	}
	// Wrapping may part a word, and so leave a keyword where there was none.
	text = closingNothing(ansi.Wrap(closingNothing(text), blockColumns, ""))
	ticks := fence(text, 3)
	return ticks + "text\n" + text + "\n" + ticks + "\n\n"
}
