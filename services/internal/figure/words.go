package figure

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	small = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	tens     = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	months   = strings.Fields("january february march april may june july august september october november december")
	word     = lazy.Regexp(`^[A-Za-z]+`)
	hundreds = lazy.Regexp(`^(?i) hundred(?: and)? `)
)

func inWords(text string, at int) (Figure, bool) {
	if text[at] >= utf8.RuneSelf {
		return inKanji(text, at)
	}
	if !nextIsLetter(text[at:]) || at > 0 && nextIsLetter(text[at-1:]) {
		return Figure{}, false
	}
	name := strings.ToLower(word().FindString(text[at:]))
	f := Figure{Start: at, End: at + len(name), scale: 1, step: 1, Weak: true}
	if value, size := belowHundred(text[at:]); size > 0 {
		f.Value, f.End, f.Weak = value, at+size, value < 2
		if gap := hundreds().FindString(text[f.End:]); gap != "" {
			if rest, size := belowHundred(text[f.End+len(gap):]); size > 0 {
				f.Value, f.End, f.Weak = value*100+rest, f.End+len(gap)+size, false
			}
		}
		return f, true
	}
	if i := slices.Index(ordinals, name); i >= 0 {
		f.Value = float64(i + 1)
		return f, true
	}
	if i := slices.IndexFunc(months, func(m string) bool { return m == name || m[:3] == name }); i >= 0 && text[at] < 'a' {
		f.Value, f.Unit = float64(i+1), month
		return f, true
	}
	f.Value = 1
	return f, name == "a" && scaleWord().MatchString(text[f.End:])
}

// belowHundred reads "twelve" or "forty-two", and returns its length.
func belowHundred(text string) (value float64, size int) {
	name := strings.ToLower(word().FindString(text))
	if i := slices.Index(small, name); i >= 0 {
		return float64(i), len(name)
	}
	i := slices.Index(tens, name)
	if i < 0 {
		return 0, 0
	}
	value, size = float64(20+10*i), len(name)
	if rest := text[size:]; rest != "" && (rest[0] == '-' || rest[0] == ' ') {
		if unit := slices.Index(small[:10], strings.ToLower(word().FindString(rest[1:]))); unit > 0 {
			return value + float64(unit), size + 1 + len(small[unit])
		}
	}
	return value, size
}

const kanjiDigits = "〇一二三四五六七八九"

var (
	// Without a counter, these characters are as likely part of a word or a name.
	kanjiNumber = lazy.Regexp(`^([〇一二三四五六七八九十百千][〇一二三四五六七八九十百千万億兆]*)(?:[円人名社件台個倍割年月店回位点歳本枚条項号%つ]|[かヶカ][月所国]|パーセント|ドル|ユーロ|ポイント|拠点|時間|週間|トン)`)
	multiplier  = lazy.Regexp(`^ ?([十百千万億兆])`)
	powers      = map[string]float64{"十": 10, "百": 100, "千": 1e3, "万": 1e4, "億": 1e8, "兆": 1e12}
)

func inKanji(text string, at int) (Figure, bool) {
	first, _ := utf8.DecodeRuneInString(text[at:])
	if !strings.ContainsRune(kanjiDigits+"十百千", first) {
		return Figure{}, false
	}
	found := kanjiNumber().FindStringSubmatch(text[at:])
	last, _ := utf8.DecodeLastRuneInString(text[:at])
	// 数百人 is no exact figure, and 単位:百万円 is a heading.
	if found == nil || strings.ContainsRune("数何:("+kanjiDigits+"十百千", last) {
		return Figure{}, false
	}
	var total, group, run float64
	for _, r := range found[1] {
		switch power := powers[string(r)]; {
		case power == 0:
			run = run*10 + float64(strings.IndexRune(kanjiDigits, r)/len("一"))
		case power < 1e4:
			group, run = group+max(run, 1)*power, 0
		default:
			total, group, run = total+(group+run)*power, 0, 0
		}
	}
	return Figure{Start: at, End: at + len(found[1]), Value: total + group + run, scale: 1, step: 1, Weak: found[1] == "一"}, true
}

// readMyriads extends digits over what follows them in 1億2,000万, 3万5千 or 12百万.
func (f *Figure) readMyriads(text string) {
	var total, group float64
	run, limit, parts := f.Value, 1e16, 0
	for {
		found := multiplier().FindStringSubmatch(text[f.End:])
		if found == nil || powers[found[1]] >= limit || strings.HasPrefix(text[f.End+len(found[0]):], "葉") {
			break
		}
		power := powers[found[1]]
		if power < 1e4 {
			group += run * power
		} else {
			total, group, limit = total+(group+run)*power, 0, power
		}
		run, f.step, f.scale, f.End, f.Weak = 0, f.step*power, f.scale*power, f.End+len(found[0]), false
		rest := text[f.End:]
		// Only the part that goes on to its own multiplier may stand after a space.
		if spaced, ok := strings.CutPrefix(rest, " "); ok {
			if next := multiplier().FindStringSubmatch(spaced[len(digitsAt(spaced)):]); next != nil && powers[next[1]] < power && power >= 1e4 {
				rest = spaced
			}
		}
		if rest != "" && isDigit(rest[0]) {
			written := digitsAt(rest)
			run, f.step = parseDigits(written)
			f.End, f.scale, parts = len(text)-len(rest)+len(written), 1, parts+1
		}
	}
	if f.Value = total + group + run; parts > 0 {
		f.scale = 1
	}
}
