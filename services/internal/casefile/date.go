package casefile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"
)

// reiwaZero is the year before the first of the Reiwa era.
const reiwaZero = 2018

// dateForms name their groups: y, m and d; era for a year of Reiwa; and a and b
// for a day and a month in either order.
var dateForms = sync.OnceValue(func() []*regexp.Regexp {
	const month = `(?P<m>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	return []*regexp.Regexp{
		regexp.MustCompile(`\b(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)`),
		regexp.MustCompile(`(?:令和|\br) ?(?P<era>\d\d?|元) ?[./年] ?(?P<m>\d\d?) ?[./月] ?(?P<d>\d\d?)`),
		regexp.MustCompile(`\b(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)\b`),
		regexp.MustCompile(`\b(?P<d>\d\d?)(?:st|nd|rd|th)?(?: of)?[-. ]*` + month + `[-, ]*(?P<y>\d{4})`),
		regexp.MustCompile(month + ` *(?P<d>\d\d?)(?:st|nd|rd|th)?[, ]+(?P<y>\d{4})`),
		regexp.MustCompile(`\b(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})`),
		regexp.MustCompile(`\b(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/](?P<y>\d{4})`),
	}
})

// isoDate returns YYYY-MM-DD, or nothing if text is no date or could be two.
func isoDate(text string) string {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text
	}
	text = strings.ToLower(norm.NFKC.String(text))
	for _, form := range dateForms() {
		if found := form.FindStringSubmatch(text); found != nil {
			parts := map[string]int{}
			for i, name := range form.SubexpNames()[1:] {
				parts[name] = datePart(found[i+1])
			}
			return assembleDate(parts)
		}
	}
	return ""
}

func datePart(text string) int {
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	if month, err := time.Parse("Jan", text); err == nil {
		return int(month.Month())
	}
	return 1 // 元年, an era's first year
}

func assembleDate(parts map[string]int) string {
	year, month, day := parts["y"], parts["m"], parts["d"]
	if era, ok := parts["era"]; ok {
		year = reiwaZero + era
	}
	if a, b := parts["a"], parts["b"]; a > 12 || b > 12 || a == b && a > 0 {
		month, day = min(a, b), max(a, b)
	}
	date := fmt.Sprintf("%04d-%02d-%02d", year, month, day)
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return ""
	}
	return date
}
