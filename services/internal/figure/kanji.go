package figure

import (
	"strings"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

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
