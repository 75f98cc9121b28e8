package figure

import (
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	shortYear = lazy.Regexp(`(?:\b[FC]Y ?'?|\b20\d\d[-/])$`)
	// eras holds the year before each one's first.
	eras = map[string]float64{"令和": 2018, "平成": 1988, "昭和": 1925}
)

func isYear(value float64, written string) bool {
	_, err := strconv.Atoi(written)
	return err == nil && len(written) == 4 && value >= 1900 && value <= 2100
}

// readYear lets FY24, the end of 2023-24 and 令和6年 be read as 2024.
func (f *Figure) readYear(text string) {
	left := before(text, f.Start)
	if f.End-f.Start == 2 && shortYear().MatchString(left) {
		f.others = append(f.others, Figure{Value: 2000 + f.Value, scale: 1, step: 1})
	}
	for era, base := range eras {
		if strings.HasSuffix(strings.TrimSuffix(left, " "), era) {
			f.others = append(f.others, Figure{Value: base + f.Value, scale: 1, step: 1})
		}
	}
}

// Contradicts reports whether f names a month or a quarter, and the passages name only others.
func (e *Evidence) Contradicts(f Figure) bool {
	if f.Unit != month && f.Unit != quarter || e.Holds(f, false) {
		return false
	}
	for _, held := range e.figures {
		if held.Unit == f.Unit {
			return true
		}
	}
	return false
}
