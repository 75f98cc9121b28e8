package figure

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	opening = lazy.Regexp(`\(([$¥€£]?)$`)
	closing = lazy.Regexp(`^(%?)\)`)
	// amountDue ends where only an amount can follow, and not an aside.
	amountDue = lazy.Regexp(`(?i)(?:\b(?:is|was|were|of|to|at|from) |[$¥€£|=] ?)$`)
	account   = lazy.Regexp(`(?i)(?:\b(?:net|profits?|income|loss(?:es)?|earnings|results?|cash|ebit\w*|eps|margin|balance|equity|change|growth)\b|利益|損益|損失|収支)[^.;。]*$`)
	outlay    = lazy.Regexp(`(?i)(?:\b(?:costs?|expenses?|expenditures?|tax(?:es)?|paid|payments?|purchases?|used|depreciation|dividends?)\b|費|支出)[^.;。]*$`)
	cellLeft  = lazy.Regexp(`\d\)?,? $`)
	cellRight = lazy.Regexp(`^,? \(?\d[\d,.]*(?:$|[ )])`)
)

// readBrackets reads (500) as accounts do, as -500, unless it is an aside, a year or a list's number.
func (f *Figure) readBrackets(text string) {
	shut := closing().FindStringSubmatch(text[f.End:])
	if shut == nil {
		return
	}
	open := opening().FindStringSubmatch(before(text, f.Start))
	if open == nil {
		return
	}
	start, end := f.Start-len(open[0]), f.End+len(shut[0])
	left, right := text[max(0, start-60):start], text[end:]
	written := text[f.Start:f.End]
	aside := open[1]+shut[1] != "" || len(written) == 1
	switch {
	case isYear(f.Value, written) && !strings.HasSuffix(left, "$"), len(written) == 1 && wordAfter().MatchString(right) && !scaleWord().MatchString(right):
		return
	case amountDue().MatchString(left), strings.HasPrefix(right, "%"):
	case aside || !account().MatchString(left) && !cellLeft().MatchString(left) && !cellRight().MatchString(right):
		return
	}
	f.Start, f.End, f.Unit, f.Value = start, end, currencies[open[1]], -f.Value
	f.outlay = outlay().MatchString(left)
	if shut[1] != "" {
		f.Unit = Percent
		f.multiply(1e-2, "")
	}
}
