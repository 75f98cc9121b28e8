package citation

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

const (
	// No file's name has more quotation marks than this.
	maxReadings = 16

	openers = `"“„«「『＂'‘`
	closers = `"”“»」』＂'’`
	pages   = `(?:\b(?:pp?\.?|pages?)[ =]*([0-9０-９]+)(?: *[-–〜~] *([0-9０-９]+))?|第?([0-9０-９]+)(?:[-–〜~]([0-9０-９]+))? *(?:ページ|頁)目?)`
)

var (
	pageBefore = lazy.Regexp(`(?i)[ ,、，#(（\[]*` + pages + `[)）\]]?$`)
	pageAfter  = lazy.Regexp(`(?i)[ ,、，(（\[]*` + pages + `[)）\]]?[.。]?$`)
	link       = lazy.Regexp(`^\[.*\]\(<?(.+?)>?\)`)
)

// reference is what a footnote says: `report.pdf p. 3 "the words"`.
type reference struct {
	source, quote string
	// first and last are 0 if it names no page.
	first, last int
}

// references returns each way to read a footnote, since a file's name may have quotation marks too.
func references(definition string) []reference {
	var after reference
	definition = strings.TrimRight(after.takePage(pageAfter(), strings.Join(strings.Fields(definition), " ")), " .。")
	closer, size := utf8.DecodeLastRuneInString(definition)
	if !strings.ContainsRune(closers, closer) {
		return nil
	}
	definition = definition[:len(definition)-size]
	var readings []reference
	for at, r := range definition {
		if at == 0 || !strings.ContainsRune(openers, r) {
			continue
		}
		reading := after
		reading.quote = definition[at+utf8.RuneLen(r):]
		name := link().ReplaceAllString(strings.TrimRight(definition[:at], " ,:：、，—–-"), "$1")
		name = reading.takePage(pageBefore(), name)
		reading.source = strings.Trim(name, "`<>*\" ,")
		if readings = append(readings, reading); len(readings) == maxReadings {
			break
		}
	}
	return readings
}

// takePage returns text without the page at its end.
func (r *reference) takePage(pattern *regexp.Regexp, text string) string {
	found := pattern.FindStringSubmatch(text)
	if found == nil {
		return text
	}
	number := func(digits string) int {
		value, _ := strconv.Atoi(width.Narrow.String(digits)) // none is 0, and too many digits a page that is not there
		return value
	}
	if r.first = number(found[1] + found[3]); r.first == 0 {
		r.first = -1
	}
	r.last = max(r.first, number(found[2]+found[4]))
	return strings.TrimSuffix(text, found[0])
}
