package yamlfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/unicode/norm"
	"google.golang.org/protobuf/types/known/structpb"
)

// Spelling returns a scalar as it is written, so 007, no and null stay text.
func (v Value) Spelling() string {
	if v.node == nil {
		return ""
	}
	v.note(Reading{Type: AsText})
	if !v.IsScalar() {
		v.Problem(`%s must be text, not %s; put it in quotes if it holds ": " or starts with a bracket`, v.name, v.describe())
	}
	return v.node.Value
}

// Text returns a scalar as it is written, or fallback if it is not given.
func (v Value) Text(fallback string) string {
	if !v.Given() {
		return fallback
	}
	return v.Spelling()
}

// Word returns a scalar without outer spaces, or fallback if that leaves nothing.
func (v Value) Word(fallback string) string {
	if word := strings.TrimSpace(v.Text("")); word != "" {
		return word
	}
	return fallback
}

// Choice returns one of the lower-case choices, written in any letter case.
// The first is the default.
func (v Value) Choice(choices ...string) string {
	v.note(Reading{Type: AsText, Choices: choices})
	word := strings.ToLower(v.Word(choices[0]))
	if !slices.Contains(choices, word) {
		v.Problem("%s cannot be %s; %s", v.name, v.describe(), Suggest(word, choices))
	}
	return word
}

// Bool reads true or false, also spelled yes and no, or on and off.
func (v Value) Bool(fallback bool) bool {
	v.note(Reading{Type: AsBool, Default: fallback})
	if !v.Given() {
		return fallback
	}
	switch strings.ToLower(v.folded()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	v.Problem("%s cannot be %s; write true or false", v.name, v.describe())
	return fallback
}

var decimal = regexp.MustCompile(`^[-+]?(\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// Number reads a decimal number that is not negative.
func (v Value) Number(fallback float64) float64 {
	v.note(Reading{Type: AsNumber})
	if !v.Given() {
		return fallback
	}
	number, ok := v.number()
	if !ok || number < 0 {
		v.Problem("%s cannot be %s; write a number that is 0 or more, like 2.5", v.name, v.describe())
		return fallback
	}
	return number
}

// Int reads a whole number from least to most.
func (v Value) Int(fallback, least, most int64) int64 {
	v.note(Reading{Type: AsInt, Default: fallback, Least: least, Most: most})
	if !v.Given() {
		return fallback
	}
	switch number, ok := v.number(); {
	case !ok || number != math.Trunc(number) || number < float64(least):
		v.Problem("%s cannot be %s; write a whole number that is %d or more, in digits only", v.name, v.describe(), least)
	case number > float64(most):
		v.Problem("%s cannot be %s; write at most %d", v.name, v.describe(), most)
	default:
		return int64(number)
	}
	return fallback
}

// Duration reads a length of time, like 90s or 1h30m, that is at least least.
func (v Value) Duration(fallback, least time.Duration) time.Duration {
	v.note(Reading{Type: AsDuration, Default: fallback})
	if !v.Given() {
		return fallback
	}
	switch duration, err := ParseDuration(v.folded()); {
	case err != nil:
		v.Problem("%s cannot be %s; write a duration with its unit, like 90s, 20m, 1h30m or 30d", v.name, v.describe())
	case duration < least:
		v.Problem("%s cannot be %s; write at least %s", v.name, v.describe(), least)
	default:
		return duration
	}
	return fallback
}

// ParseDuration is time.ParseDuration in any letter case, with spaces, and with whole days.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if days, rest, found := strings.Cut(text, "d"); found {
		count, err := strconv.ParseUint(days, 10, 16)
		if err != nil {
			return 0, fmt.Errorf("%q is no whole number of days", days)
		}
		text = fmt.Sprintf("%dh%s", 24*count, rest)
	}
	return time.ParseDuration(text)
}

// Size reads a number of bytes above zero, like 1MiB, 500KB or 4096.
func (v Value) Size(fallback int64) int64 {
	v.note(Reading{Type: AsSize, Default: fallback})
	if !v.Given() {
		return fallback
	}
	// The library drops commas, which would read 1,5MB as 15MB.
	size, err := humanize.ParseBytes(strings.ReplaceAll(v.folded(), "_", ""))
	if err != nil || size == 0 || size > 1<<62 || strings.Contains(v.folded(), ",") {
		v.Problem("%s cannot be %s; write a size above zero, like 1MiB, 500KB or 4096", v.name, v.describe())
		return fallback
	}
	return int64(size)
}

// Data returns the value for a reader that knows its type. A scalar becomes a
// number or a boolean only if its spelling can be had back from that.
func (v Value) Data() *structpb.Value {
	switch {
	case v.IsMapping():
		fields := map[string]*structpb.Value{}
		for _, pair := range v.Pairs() {
			fields[pair.Key] = pair.Value.Data()
		}
		return structpb.NewStructValue(&structpb.Struct{Fields: fields})
	case v.IsList():
		list := &structpb.ListValue{}
		for _, item := range v.Items() {
			list.Values = append(list.Values, item.Data())
		}
		return structpb.NewListValue(list)
	case !v.Given() && v.Spelling() == "":
		return structpb.NewNullValue()
	}
	text := v.node.Value
	switch v.node.ShortTag() {
	case "!!bool":
		if text == "true" || text == "false" {
			return structpb.NewBoolValue(text == "true")
		}
	case "!!int", "!!float":
		if number, ok := v.number(); ok && strconv.FormatFloat(number, 'f', -1, 64) == text {
			return structpb.NewNumberValue(number)
		}
	}
	return structpb.NewStringValue(text)
}

func (v Value) number() (float64, bool) {
	text := v.folded()
	number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return number, err == nil && decimal.MatchString(text)
}

// folded turns full-width digits and letters into plain ones.
func (v Value) folded() string {
	return strings.TrimSpace(norm.NFKC.String(v.node.Value))
}
