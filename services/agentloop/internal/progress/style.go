// Package progress shows a loop to a person: live on a terminal, and as plain
// lines anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Output is a stream, and what it can show.
type Output struct {
	io.Writer
	// Terminal says that a person is watching.
	Terminal bool
	colour   bool
	fd       int
}

// NewOutput looks at what file is.
func NewOutput(file *os.File) Output {
	fd := int(file.Fd())
	terminal := term.IsTerminal(fd) && os.Getenv("TERM") != "dumb"
	return Output{Writer: file, Terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "", fd: fd}
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// paint returns text in a style. Whatever codes the text had are dropped.
func (o Output) paint(s style, text string) string {
	if text = Clean(text); !o.colour || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Clean removes the codes by which an agent's text could drive a terminal.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, ansi.Strip(text))
}

// Line makes text one clean line of at most width columns.
func Line(text string, width int) string {
	return ansi.Truncate(strings.Join(strings.Fields(Clean(fmt.Sprintf("%.*s", 8*width, text))), " "), width, "…")
}

// Table writes rows in columns, by their width on screen.
func Table(w io.Writer, indent string, rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		fmt.Fprintln(w, indent+strings.TrimRight(line.String(), " "))
	}
}

var shellSafe = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:=@-]*$`)

// Quote returns text as one word of a command to copy.
func Quote(text string) string {
	if shellSafe.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Count returns "1 case" or "2 cases".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
