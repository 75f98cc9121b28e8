package figure

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	scales = map[string]float64{
		"dozen": 12, "hundred": 1e2, "thousand": 1e3, "k": 1e3, "lakh": 1e5, "million": 1e6, "mn": 1e6, "mm": 1e6, "m": 1e6, "crore": 1e7,
		"billion": 1e9, "bn": 1e9, "b": 1e9, "trillion": 1e12, "tn": 1e12, "t": 1e12, "千": 1e3, "万": 1e4, "百万": 1e6, "億": 1e8, "十億": 1e9, "兆": 1e12,
	}
	currencies = map[string]Unit{
		"$": "USD", "usd": "USD", "dollar": "USD", "ドル": "USD", "米ドル": "USD", "¥": "JPY", "jpy": "JPY", "yen": "JPY", "円": "JPY",
		"€": "EUR", "eur": "EUR", "euro": "EUR", "ユーロ": "EUR", "£": "GBP", "gbp": "GBP", "ポンド": "GBP",
	}
	scaleWord      = lazy.Regexp(`^(?i)(?:[ -]?(dozen|hundred|thousand|lakh|million|crore|billion|trillion|mn|bn|tn)|(mm|[kmbt]))\b`)
	pointsWord     = lazy.Regexp(`^(?i)[ -]?(?:(?:percentage[ -]points?|%? ?pts?|pp)\b|(?:%|パーセント)ポイント|(ポイント|points?\b)|(basis points?|bps?)\b)`)
	percentWord    = lazy.Regexp(`^(?i)[ -]?(?:%|per ?cent\b|pct\b|パーセント|(割)(?:(\d)分)?)`)
	currencyBefore = lazy.Regexp(`(?i)([$¥€£]|\b(?:usd|jpy|eur|gbp)) ?-?$`)
	currencyAfter  = lazy.Regexp(`^(?i) ?(?:(?:US )?(usd|jpy|eur|gbp|dollar|yen|euro)s?\b|(円|米?ドル|ユーロ|ポンド))`)
	timesWord      = lazy.Regexp(`^(?:(?: times|x|[ -]?fold)\b|倍)`)
	andHalf        = lazy.Regexp(`^(?:年|[かヶカヵ]月|時間|週間|倍)半(?:$|[^期ば導数分減])`)
	heading        = lazy.Regexp(`(?i)(?:\b|_)(thousand|million|billion|trillion)s?(?:\b|_)|(百万|十億|[千万億兆])(?:円|ドル|人|台|件)|[$¥€£](k|m|bn)\b|%|percent|pct`)
)

func (f *Figure) readUnit(text string) {
	if found := currencyBefore().FindStringSubmatch(before(text, f.Start)); found != nil {
		f.Unit, f.Weak = currencies[strings.ToLower(found[1])], false
	}
	if f.Weak && isDigit(text[f.Start]) { // B2B is no two billion
		return
	}
	for {
		found := scaleWord().FindStringSubmatch(text[f.End:])
		if found == nil {
			break
		}
		plain := *f
		f.multiply(scales[strings.ToLower(found[1]+found[2])], found[0])
		if found[2] != "" && f.Unit == "" { // 5m may be five metres
			f.others = append(f.others, plain)
		}
		if part := andPart().FindStringSubmatch(text[f.End:]); part != nil && part[1] != "" { // a million and a half
			f.Value, f.End = f.Value+f.scale/2, f.End+len(part[0])
		}
	}
	rest := text[f.End:]
	if andHalf().MatchString(rest) {
		f.Value, f.step, f.Weak = f.Value+0.5, 0.1, false
	}
	if found := pointsWord().FindStringSubmatch(rest); found != nil {
		if found[1] != "" { // or points of a score
			f.others = append(f.others, *f)
		}
		f.Unit = Points
		f.multiply(map[bool]float64{true: 1e-2, false: 1e-4}[found[2] == ""], found[0])
	} else if found := percentWord().FindStringSubmatch(rest); found != nil && !strings.HasPrefix(rest, "割引") {
		if f.Unit = Percent; found[2] != "" {
			f.Value, f.step = f.Value+float64(found[2][0]-'0')/10, 0.1
		}
		f.multiply(map[bool]float64{true: 1e-2, false: 1e-1}[found[1] == ""], found[0])
	} else if found := currencyAfter().FindStringSubmatch(rest); found != nil {
		f.Unit = currencies[strings.ToLower(found[1]+found[2])]
	} else if measure := measureAt(rest); measure != "" {
		f.Unit = cmp.Or(f.Unit, measure)
	} else if timesWord().MatchString(rest) {
		f.Unit = cmp.Or(f.Unit, times)
	} else if strings.HasPrefix(rest, "月") {
		f.Unit = month
	} else if strings.HasPrefix(rest, "四半期") || strings.HasSuffix(before(text, f.Start), "Q") {
		f.Unit = quarter
	} else if first, _ := utf8.DecodeRuneInString(rest); f.End-f.Start == 1 && unicode.IsUpper(first) && first != 'X' && !nextIsLetter(rest[1:]) {
		f.Weak = true // 3D, 5G
	}
}

// measures are the units that are told apart besides money, each by all its names.
var measures = [][]string{
	{"second", "秒"},
	{"minute", "分間"},
	{"hour", "時間"},
	{"day", "日間"},
	{"week", "週"},
	{"month", "か月", "ヶ月", "カ月", "ヵ月"},
	{"year", "年間"},
	{"kg", "kilogram", "キログラム"},
	{"lb"},
	{"tonne", "ton", "トン"},
	{"km", "kilometre", "kilometer", "キロメートル"},
	{"mile", "マイル"},
	{"kw", "kilowatt"},
	{"mw", "megawatt"},
	{"gw", "gigawatt"},
	{"mb", "megabyte"},
	{"gb", "gigabyte"},
	{"tb", "terabyte"},
	{"cent", "セント"},
}

func measureAt(text string) Unit {
	text = strings.TrimLeft(text, " -")
	name := strings.TrimSuffix(strings.ToLower(word().FindString(text)), "s")
	for _, names := range measures {
		if slices.ContainsFunc(names, func(n string) bool { return n == name || !nextIsLetter(n) && strings.HasPrefix(text, n) }) {
			return Unit(names[0] + "s")
		}
	}
	return ""
}

func nextIsLetter(text string) bool {
	return text != "" && ('a' <= text[0]|0x20 && text[0]|0x20 <= 'z')
}

func (f *Figure) multiply(by float64, word string) {
	f.Value, f.step, f.scale, f.End, f.Weak = f.Value*by, f.step*by, f.scale*by, f.End+len(word), false
}

func headings(text string) []Figure {
	var found []Figure
	for _, match := range heading().FindAllStringSubmatch(text, -1) {
		if word := strings.ToLower(cmp.Or(match[1], match[2], match[3])); word != "" {
			found = append(found, Figure{scale: scales[word]})
		} else {
			found = append(found, Figure{scale: 1e-2, Unit: Percent})
		}
	}
	return found
}
