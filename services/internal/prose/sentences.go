package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	stops   = ".!?…。！？．｡"
	closers = `"'”’)]»」』）】`
	// leading abbreviations never end a sentence.
	leading = " mr mrs ms mx dr prof rev hon gen gov sen rep capt lt col sgt mt messrs vs cf viz e.g i.e approx "
	// trailing abbreviations end one only before a word that often opens one.
	trailing = " inc ltd co corp llc bros jr sr st ave rd blvd dept univ etc al ph.d est ft oz lb lbs " +
		"jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thurs fri "
	// numbering abbreviations are also words, and are told by the number after them.
	numbering = " no nos fig figs vol p pp ch sec art para eq ref ver tel ext mar ca c "
	openers   = " a after an and as at but by for he her his how however i if in it its many most my no now on one our " +
		"she so some that the their then there these they this those to we what when while why with yet you your "
)

func listed(list, word string) bool {
	return word != "" && strings.Contains(list, " "+word+" ")
}

// sentenceEnds returns the offset after each sentence of a block's text.
func sentenceEnds(text string, breaks []int) []int {
	var ends []int
	for _, at := range breaks {
		if next := firstRune(strings.TrimLeft(text[at:], " ")); !unicode.IsLower(next) && lastRune(text[:at]) != '、' {
			ends = append(ends, at)
		}
	}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		end := at + size
		if length := bracketed(text[at:]); length > 0 {
			end = at + length
			if endsAtBracket(text[at:end], text[end:]) {
				ends = append(ends, end)
			}
		} else if strings.ContainsRune(stops, r) {
			end = len(text) - len(strings.TrimLeft(text[at:], stops+closers))
			if endsSentence(text[:at], text[at:end], text[end:]) {
				ends = append(ends, end)
			}
		}
		at = end
	}
	ends = append(ends, len(text))
	slices.Sort(ends)
	return slices.Compact(ends)
}

// bracketed returns the length of the Japanese quotation or aside that text
// opens with, or 0. The stops inside one do not end the sentence around it.
func bracketed(text string) int {
	const longest = 1200
	opener := firstRune(text)
	var closer string
	switch opener {
	case '「':
		closer = "」"
	case '『':
		closer = "』"
	case '（':
		closer = "）"
	default:
		return 0
	}
	if at := strings.Index(text[:min(len(text), longest)], closer); at >= 0 {
		return at + len(closer)
	}
	return 0
}

func endsAtBracket(bracket, after string) bool {
	next := firstRune(after)
	return strings.ContainsRune(stops, lastRune(strings.TrimRight(bracket, closers))) &&
		!IsHiragana(next) && !strings.ContainsRune(stops+"、，", next)
}

// endsSentence decides on a run of stops and closing marks.
func endsSentence(before, stop, after string) bool {
	previous, next := lastRune(before), firstRune(after)
	switch first := firstRune(stop); {
	case first == '。' || first == '｡':
		return true
	case first == '．':
		return !unicode.IsDigit(previous) || !unicode.IsDigit(next)
	case first == '！' || first == '？' || (first == '!' || first == '?') && isJapanese(previous):
		return !strings.HasPrefix(after, "とい") && !strings.HasPrefix(after, "と思") && !strings.HasPrefix(after, "って")
	case stop == "." && IsHiragana(previous):
		return true
	case next != ' ':
		return false
	}
	following, _, _ := strings.Cut(after[1:], " ")
	following = strings.TrimLeft(following, `"'“‘([`)
	if stop != "." {
		// A name such as iPhone opens a sentence in lower case.
		return !unicode.IsLower(firstRune(following)) || strings.ContainsFunc(following, unicode.IsUpper)
	}
	return endsAtPeriod(before, following)
}

func endsAtPeriod(before, following string) bool {
	written := before[len(strings.TrimRightFunc(before, func(r rune) bool { return r == '.' || isWordRune(r) && !isJapanese(r) })):]
	word := strings.ToLower(written)
	initial := utf8.RuneCountInString(word) == 1 && unicode.IsUpper(firstRune(written)) && written != "I"
	dotted := len(word) > 2 && word[len(word)-2] == '.' && unicode.IsLetter(lastRune(word))
	switch {
	case word == "" && (following == "." || strings.HasSuffix(before, ". ")):
		return following != "." && unicode.IsUpper(firstRune(following))
	case listed(leading, word), listed(numbering, word) && written != "no" && unicode.IsDigit(firstRune(following)):
		return false
	case written == before && len(word) <= 2 && unicode.IsDigit(firstRune(word)):
		return false // the number of a heading or a step
	case initial || dotted || listed(trailing, word):
		return unicode.IsUpper(firstRune(following)) && listed(openers, strings.ToLower(strings.TrimRight(following, ",")))
	}
	return true
}
