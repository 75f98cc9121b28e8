package outcomes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/rows"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// answer is what a cell says. Of several rows with one key, the greatest counts.
type answer int

const (
	blank answer = iota
	pending
	no
	yes
	unclear
)

var (
	words = map[answer][]string{
		blank:   {"", "-", "—", "–", "ー", "null", "nan"},
		pending: {"n/a", "#n/a", "na", "?", "unknown", "pending", "不明", "未確認"},
		no:      {"no", "n", "false", "f", "none", "no_reply", "not_replied", "no_response", "lost", "×", "✗", "✕", "❌", "いいえ", "なし", "無し", "無", "未", "未返信", "返信なし", "失注"},
		yes:     {"yes", "y", "true", "t", "replied", "responded", "converted", "won", "○", "◯", "〇", "◎", "✓", "✔", "✅", "はい", "あり", "有り", "有", "済", "済み", "返信あり", "受注", "成約"},
	}
	// Which day it is does not matter, only that there was one.
	date   = lazy.Regexp(`^(\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}|(令和|r)\d+[.年]\d+[.月]|(\d{1,2}[-_]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[-_,]+\d)`)
	amount = strings.NewReplacer(",", "", "_", "", "$", "", "¥", "", "€", "", "£", "", "円", "", "%", "")
)

func answerOf(cell string, counting []string) answer {
	value := rows.Fold(cell)
	if slices.ContainsFunc(counting, func(word string) bool { return rows.Fold(word) == value }) {
		return yes
	}
	for _, meaning := range []answer{blank, pending} {
		if slices.Contains(words[meaning], value) {
			return meaning
		}
	}
	number, err := strconv.ParseFloat(amount.Replace(value), 64)
	switch {
	case len(counting) > 0, slices.Contains(words[no], value), err == nil && number == 0:
		return no
	case slices.Contains(words[yes], value), err == nil && number > 0, date().MatchString(value):
		return yes
	}
	return unclear
}
