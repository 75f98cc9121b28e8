package figure

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	small = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
		sixteen seventeen eighteen nineteen`)
	tens     = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
	months   = strings.Fields("january february march april may june july august september october november december")
	word     = lazy.Regexp(`^[A-Za-z]+`)
	hundreds = lazy.Regexp(`^(?i)[ -]hundred\b`)
	joiner   = lazy.Regexp(`^(?i)(?: and)? `)
	andPart  = lazy.Regexp(`^(?i)[ -]and[ -](?:a|one)[ -](?:(half)|quarter)\b`)
	partOfA  = lazy.Regexp(`^(?i)(?:(half)|(?:a )?quarter|(three)[ -]quarters)(?: of)?[ -]a\b`)
	point    = lazy.Regexp(`^(?i) point((?: (?:zero|one|two|three|four|five|six|seven|eight|nine)\b)+)`)
	rank     = lazy.Regexp(`^(?i)[ -](?:(quarter)|most|(?:larg|bigg|small|high|low|b|fast|old)est)\b`)
)

func inEnglish(text string, at int) (Figure, bool) {
	name := strings.ToLower(word().FindString(text[at:]))
	f := Figure{Start: at, End: at + len(name), scale: 1, step: 1, Weak: true}
	if found := partOfA().FindStringSubmatch(text[at:]); found != nil && scaleWord().MatchString(text[at+len(found[0]):]) {
		f.Value, f.step, f.End = 0.25, 0.01, at+len(found[0])
		if found[1] != "" {
			f.Value = 0.5
		} else if found[2] != "" {
			f.Value = 0.75
		}
		return f, true
	}
	if value, size := belowThousand(text[at:]); size > 0 {
		f.Value, f.End, f.Weak = value, at+size, value < 2
		f.readLargeWords(text)
		f.readDecimalWords(text)
		return f, true
	}
	if i := slices.Index(ordinals, name); i >= 0 {
		f.Value = float64(i + 1)
		if found := rank().FindStringSubmatch(text[f.End:]); found != nil && found[1] != "" {
			f.Unit = quarter
		} else if found != nil {
			f.Weak = false
		}
		return f, true
	}
	if i := slices.IndexFunc(months, func(m string) bool { return m == name || m[:3] == name }); i >= 0 && text[at] < 'a' {
		f.Value, f.Unit = float64(i+1), month
		return f, true
	}
	return f, false
}

// readLargeWords extends "two" over "million five hundred thousand". A lone scale is left to readUnit.
func (f *Figure) readLargeWords(text string) {
	scaleAt := func(at int) (float64, int) {
		if found := scaleWord().FindStringSubmatch(text[at:]); found != nil && found[1] != "" {
			return scales[strings.ToLower(found[1])], at + len(found[0])
		}
		return 1, at
	}
	total := f.Value
	scale, end := scaleAt(f.End)
	for total *= scale; scale >= 1e3; {
		gap := joiner().FindString(text[end:])
		value, size := belowThousand(text[end+len(gap):])
		next, after := scaleAt(end + len(gap) + size)
		// In "one million and two million", the second is a figure of its own.
		if gap == "" || size == 0 || next >= scale {
			return
		}
		total, scale, end = total+value*next, next, after
		f.Value, f.End, f.Weak = total, end, false
	}
}

// readDecimalWords extends a number over "and a half" or "point five".
func (f *Figure) readDecimalWords(text string) {
	if found := andPart().FindStringSubmatch(text[f.End:]); found != nil {
		part := 0.25
		if found[1] != "" {
			part = 0.5
		}
		f.Value, f.step, f.End, f.Weak = f.Value+part, 0.01, f.End+len(found[0]), false
	} else if found := point().FindStringSubmatch(text[f.End:]); found != nil {
		for digit := range strings.FieldsSeq(strings.ToLower(found[1])) {
			f.step /= 10
			f.Value += f.step * float64(slices.Index(small, digit))
		}
		f.End, f.Weak = f.End+len(found[0]), false
	}
}

// belowThousand reads "a hundred and five" or "twelve hundred", and returns its length.
func belowThousand(text string) (value float64, size int) {
	value, size = belowHundred(text)
	if size == 0 && len(text) > 1 && text[0]|0x20 == 'a' && text[1] == ' ' && scaleWord().MatchString(text[1:]) {
		value, size = 1, 1
	}
	hundred := hundreds().FindString(text[size:])
	if size == 0 || hundred == "" {
		return value, size
	}
	value, size = value*100, size+len(hundred)
	gap := joiner().FindString(text[size:])
	if rest, more := belowHundred(text[size+len(gap):]); gap != "" && more > 0 && !hundreds().MatchString(text[size+len(gap)+more:]) {
		return value + rest, size + len(gap) + more
	}
	return value, size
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
