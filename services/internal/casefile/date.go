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

// These are the years before the first of each era.
const heiseiZero, reiwaZero = 1988, 2018

var dashes = strings.NewReplacer("‐", "-", "–", "-", "—", "-", "−", "-", "ー", "-", "_", "-")

// dateForms name their groups: y, m and d; reiwa, heisei and yy for other
// ways to give a year; and a and b for a day and a month in either order.
var dateForms = sync.OnceValue(func() []*regexp.Regexp {
	const month = `(?P<m>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	return []*regexp.Regexp{
		regexp.MustCompile(`\b(?P<y>\d{4}) ?[-/.年] ?(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)`),
		regexp.MustCompile(`(?:令和|\br) ?(?P<reiwa>\d\d?|元) ?[-./年] ?(?P<m>\d\d?) ?[-./月] ?(?P<d>\d\d?)`),
		regexp.MustCompile(`(?:平成|\bh) ?(?P<heisei>\d\d?|元) ?[-./年] ?(?P<m>\d\d?) ?[-./月] ?(?P<d>\d\d?)`),
		regexp.MustCompile(`^(?P<y>\d{4}) (?P<m>\d\d?) (?P<d>\d\d?)$`),
		regexp.MustCompile(`\b(?P<y>\d{4})[-/., ]+` + month + `[-/ ]*(?P<d>\d\d?)\b`),
		regexp.MustCompile(`\b(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?:\b|t\d)`),
		regexp.MustCompile(`\b(?P<d>\d\d?)(?:st|nd|rd|th)?(?: of)?[-./ ]*` + month + `[-,/ ]*(?P<y>\d{4})`),
		regexp.MustCompile(`^(?P<d>\d\d?)-` + month + `-(?P<yy>\d\d)$`),
		regexp.MustCompile(month + `[-/ ]*(?P<d>\d\d?)(?:st|nd|rd|th)?(?: \d\d:[\d:]+(?: [a-z]{3,4})?)?[-,/ ]+(?P<y>\d{4})`),
		regexp.MustCompile(`\b(?P<d>\d\d?)\. ?(?P<m>0?[1-9]|1[0-2])\. ?(?P<y>\d{4})`),
		regexp.MustCompile(`\b(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>\d{4})`),
	}
})

// Date returns YYYY-MM-DD, or nothing if text is no date or could be two.
func Date(text string) string {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text
	}
	text = dashes.Replace(strings.ToLower(norm.NFKC.String(strings.TrimSpace(text))))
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
	for name, zero := range map[string]int{"reiwa": reiwaZero, "heisei": heiseiZero, "yy": 2000} {
		if since, ok := parts[name]; ok {
			year = zero + since
		}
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
