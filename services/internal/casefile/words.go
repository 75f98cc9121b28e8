package casefile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// label is a part of the template.
type label int

const (
	noLabel label = iota
	titleLabel
	dateLabel
	domainLabel
	typeLabel
	triggerLabel
	guardLabel
	proposedLabel
	retiredLabel
	bannedLabel
	pinnedLabel
	sourceLabel
	patternLabel
	artifactLabel
	lessonsLabel
	doLabel
	dontLabel
)

func (l label) isField() bool   { return dateLabel <= l && l <= sourceLabel }
func (l label) isSection() bool { return patternLabel <= l && l <= lessonsLabel }
func (l label) isLesson() bool  { return l == doLabel || l == dontLabel }

// spellings holds the English that is written, the Japanese that is written,
// and then what else is read.
type spellings []string

func (s spellings) in(language string) string {
	if language == "ja" {
		return s[1]
	}
	return s[0]
}

var labels = map[label]spellings{
	titleLabel:    {"Case", "ケース", "Title", "タイトル", "事例"},
	dateLabel:     {"Date", "日付", "日時", "作成日"},
	domainLabel:   {"Domain", "ドメイン", "分野"},
	typeLabel:     {"Type", "タイプ", "種別", "種類"},
	triggerLabel:  {"Trigger/Context", "トリガー/コンテキスト", "Trigger", "Context", "トリガー", "コンテキスト"},
	guardLabel:    {"Guard", "Guard", "ガード", "Guards"},
	proposedLabel: {"Proposed guard", "Proposed guard", "ガード案"},
	retiredLabel:  {"Retired", "Retired", "廃止"},
	bannedLabel:   {"Banned", "禁止語", "Banned phrases", "Banned words", "禁止表現", "NGワード"},
	pinnedLabel:   {"Pinned", "Pinned", "ピン留め"},
	sourceLabel:   {"Source", "Source", "出典"},
	patternLabel:  {"Pattern/Technique", "パターン/テクニック", "Pattern", "Technique", "パターン", "テクニック"},
	artifactLabel: {
		"Artifact/Snippet/Prompt", "具体的な成果物/コードスニペット/プロンプト",
		"Concrete Artifact/Code Snippet/Prompt", "Concrete Artifact/Snippet/Prompt", "Artifact/Code Snippet/Prompt",
		"Artefact/Snippet/Prompt", "Artifact", "Snippet", "具体的な成果物", "成果物", "コードスニペット",
	},
	lessonsLabel: {"Lessons and Heuristics", "教訓とヒューリスティック", "Lessons", "Lessons Learned", "Lessons Learnt", "Lessons/Heuristics", "Heuristics", "教訓とヒューリスティクス", "教訓"},
	doLabel:      {"Do", "Do", "Dos", "すべきこと", "やること", "推奨"},
	dontLabel:    {"Don't", "Don't", "Don'ts", "Do not", "Avoid", "避けるべきこと", "やらないこと", "禁止"},
}

var domains = map[string]spellings{
	"engineering": {"engineering", "エンジニアリング"},
	"copywriting": {"copywriting", "コピーライティング"},
	"sales":       {"sales", "セールス", "営業"},
	"research":    {"research", "リサーチ"},
}

var types = map[eventsv1.CaseType]spellings{
	eventsv1.CaseType_CASE_TYPE_POSITIVE: {"positive", "ポジティブ", "肯定的", "成功", "success"},
	eventsv1.CaseType_CASE_TYPE_NEGATIVE: {"negative", "ネガティブ", "否定的", "失敗", "failure", "mistake"},
}

var (
	labelOf  = bySpelling(labels)
	domainOf = bySpelling(domains)
	typeOf   = bySpelling(types)
	truthOf  = bySpelling(map[bool]spellings{true: {"true", "はい", "yes", "on", "y", "1", "あり", "有効"}, false: {"false", "いいえ", "no", "off", "n", "0", "なし", "無効"}})
)

// Domain returns a standard domain in lower-case English, however it is
// spelled, and any other word as it is.
func Domain(word string) string {
	if standard, ok := domainOf[foldValue(word)]; ok {
		return standard
	}
	return word
}

// Type returns the type that a word names in either language, or zero.
func Type(word string) eventsv1.CaseType {
	return typeOf[strings.TrimSuffix(strings.TrimSuffix(foldValue(withoutAside(word)), "case"), "ケース")]
}

// withoutAside drops a remark in brackets at the end, as in "Don't (ever)".
func withoutAside(text string) string {
	if at := strings.IndexAny(text, "(（"); at > 0 && strings.ContainsAny(text[at:], ")）") && fold(text[strings.LastIndexAny(text, ")）"):]) == ")" {
		return text[:at]
	}
	return text
}

// isNothing reports whether a value is how people leave a field empty.
func isNothing(value string) bool {
	return !strings.Contains(value, "`") && slices.Contains([]string{"none", "na", "-", "—", "–", "ー", "なし", "無し", "特になし", "(none)", "(なし)"}, foldValue(value))
}

// foldValue also drops a placeholder's brackets, quotes and a final stop.
func foldValue(word string) string {
	return strings.Trim(fold(word), `[].。"“”「」`)
}

func bySpelling[T comparable](words map[T]spellings) map[string]T {
	index := map[string]T{}
	for meaning, all := range words {
		for _, spelling := range all {
			index[fold(spelling)] = meaning
		}
	}
	return index
}

// fold drops what varies between people typing the same word: letter case,
// width, spaces, emphasis, apostrophes, slashes and emoji.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '*', '_', '`', '\'', '’', '‘', 'ʼ', '/', '・':
			return -1
		}
		if unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.So, unicode.Mn, unicode.Cf) {
			return -1
		}
		return unicode.ToLower(r)
	}, strings.ReplaceAll(norm.NFKC.String(word), "&", "and"))
}
