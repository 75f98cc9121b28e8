package figure

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	boundBefore = lazy.Regexp(`(?i)(?:\b(not? )?(?:(more than|over|above|at least)|less than|fewer than|under|below|at most|nearly|almost) [$¥€£]?)$`)
	boundAfter  = lazy.Regexp(`^(?:円|ドル|[人件社台倍年])?(?:(以上|超|を超え)|以下|未満)`)
)

// readBound notes words beside the figure that make it a floor or a ceiling.
func (f *Figure) readBound(text string) {
	side := map[bool]int{true: 1, false: -1}
	if found := boundBefore().FindStringSubmatch(before(text, f.Start)); found != nil {
		f.bound = side[(found[2] != "") == (found[1] == "")]
	} else if found := boundAfter().FindStringSubmatch(text[f.End:]); found != nil {
		f.bound = side[found[1] != ""]
	} else if f.worded && strings.HasSuffix(text[:f.Start], "過") {
		f.bound = 1
	}
}
