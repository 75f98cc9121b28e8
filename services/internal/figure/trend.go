package figure

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	falling     = lazy.Regexp(`(?i)\b(f[ae]ll|drop|declin|decreas|down|los[st]|lose|shr[aiu]nk|contract|reduc|lower|less|fewer|cut|deficit|negative|minus|slid|slip|slump|plung|dip|shortfall|below)|減|下落|低下|下回|下が|縮小|赤字|損失|マイナス|落ち`)
	trendBefore = lazy.Regexp(`(?i)\b(?:(rose|risen?|rises|gr[eo]w[ns]?|increased?|increases|up|gained|climbed|jumped)|(fell|fall(?:en|s)?|drop(?:ped|s)?|declined?|decreased?|down|shr[au]nk))` +
		`(?: by| of| to)?(?: about| nearly| almost| roughly| over)? [$¥€£]?$`)
	fromBefore = lazy.Regexp(`(?i)\bfrom [$¥€£]?$`)
	fromAfter  = lazy.Regexp(`^(?:円|ドル|[人件社台])?から`)
	trendAfter = lazy.Regexp(`^(?:円|ドル)?(?: (?:(increase|rise|growth|gain|higher)|(decrease|decline|drop|fall|lower))\b|[のも]?(?:(増|上昇|上が|伸び)|(減|下落|低下|下が)))`)
)

// Falls reports whether text says in words what a minus sign would.
func Falls(text string) bool { return falling().MatchString(text) }

// readTrend notes a word right beside the figure that makes it a rise or a fall.
func (f *Figure) readTrend(text string) {
	f.origin = fromBefore().MatchString(before(text, f.Start)) || fromAfter().MatchString(text[f.End:])
	found := trendBefore().FindStringSubmatch(text[max(0, f.Start-40):f.Start])
	if found != nil && strings.Contains(found[0], " to ") {
		if f.level = !strings.HasPrefix(strings.ToLower(found[0]), "up "); !f.level { // "up to 5" is a ceiling
			return
		}
	}
	if found == nil {
		found = trendAfter().FindStringSubmatch(text[f.End:])
	}
	for i := 1; i < len(found); i++ {
		if found[i] != "" {
			f.trend = 2*(i%2) - 1
		}
	}
}
