package lessons

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

const (
	monthName = `(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`
	anyDate   = `(?:\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?(?:[T ]\d\d:\d\d[\d:.+Z]*)?(?: ?[(（][月火水木金土日][)）])?|令和\d+年\d+月\d+日|\d\d?[-/.]\d\d?[-/.]\d{4}|` +
		monthName + ` \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)?[- ]` + monthName + `[- ]\d{4})`
	anyID = `(?:[A-Z]{1,8}(?:-[A-Z]{1,8})?[-_]\d{8}[-_]\w{1,6}|[A-Z]{1,8}(?:-[A-Z]{1,8})?[-_]?\d{2,6}(?:-\d{1,6})*|L-?\d|` +
		`(?i:lesson|learning|entry|mistake|rule|教訓|学び|失敗|ミス) ?[#＃]?\d+|#\d+)`
	divider = `[\s\p{Zs}:：|–—-]*`

	// imperative holds the verbs with which advice commonly opens, and that are rarely a topic's first word.
	imperative = `always|never|don['’]t|do not|avoid|prefer|use|keep|make|ensure|verify|validate|check|confirm|ask|run|re-?run|add|remove|pin|put|` +
		`treat|wait|wrap|pass|set|read|write|call|send|open|close|start|stop|split|inspect|quote|remember|measure`
)

var (
	leadingDate  = lazy.Regexp(`^(?i:session |date: ?)?[\[(（【]?(?i:date: ?)?(` + anyDate + `)[\])）】]?` + divider)
	trailingDate = lazy.Regexp(`(?:[\s\p{Zs}]*[\[(（【](` + anyDate + `)[\])）】]| [|–—-] (` + anyDate + `))[.。]?$`)
	// An ID needs a mark after it or a zero before its number, or SHA256 and RFC-3339 would be IDs.
	leadingID = lazy.Regexp(`^(?:[\[【](` + anyID + `)[\]】]|(` + anyID + `)(?: ?[:：|]|\. | [–—-] |$)|([A-Z]{1,8}-?(?:0\d+|\d{8}-\w{1,6}))[\s\p{Zs}])` + divider)
	numbering = lazy.Regexp(`^\d{1,4}(?:[.)] +|[．）])`)

	collectionWord = lazy.Regexp(`(?i)^(?:[\w./&'’-]+ ){0,4}(?:lessons|learnings|gotchas|pitfalls|mistakes|corrections|errors|failures|tips|notes|insights|reflections?|` +
		`(?:anti-?)?patterns|rules|practices|entries|techniques|conventions|discoveries|wins|log|memory|what work(?:s|ed)(?: well)?|what to avoid|do['’]?s|don['’]?ts)` +
		`(?:\.md| learn(?:ed|t)| log| to avoid)?(?:$| ?[(:&|/,–—-]| (?:and|for|from|that|about|by|in|on) )|^[\w./-]+\.md$|` +
		`(?:教訓|学び|知見|学んだこと|気づき|振り返り|ふりかえり|ノウハウ|失敗|ミス|落とし穴|注意点|プラクティス|うまくいったこと|やってはいけないこと)(?:集|まとめ|一覧|ログ|メモ|ノート|リスト|の?記録|事例|パターン)?(?:$| ?[(（])`)
	claimWord = lazy.Regexp(`(?i)^(?:` + imperative + `) |\b(?:must|should|needs?|is|are|was|were|not|no|cannot|can|never|always|only|before|after|when|requires?|breaks?|fails?|` +
		`checklist|steps|how to)\b|n['’]t\b|[はをが]|べき|(?:ない|[るうくすた]|こと|必須|必要|禁止|不可|不要)$|チェックリスト|手順`)
)

// heading is a heading or a lesson's first line, taken apart.
type heading struct {
	id, date, title string
	// marked says that it opens as a log's entries do: with an ID, or a date and a title.
	marked bool
}

func readHeading(text string) heading {
	var h heading
	text = numbering().ReplaceAllString(plain(text), "")
	for range 2 {
		if found := leadingDate().FindStringSubmatch(text); found != nil && h.date == "" {
			h.date, text = found[1], text[len(found[0]):]
		}
		if found := leadingID().FindStringSubmatch(text); found != nil && h.id == "" {
			h.id, text = found[1]+found[2]+found[3], text[len(found[0]):]
		}
	}
	h.marked = h.id != "" || h.date != "" && text != ""
	if found := trailingDate().FindStringSubmatch(text); found != nil && h.date == "" {
		h.date, text = found[1]+found[2], strings.TrimSuffix(text, found[0])
	}
	h.title = strings.TrimSpace(text)
	return h
}

// isCollection reports whether the heading stands over lessons, and names none.
func (h heading) isCollection() bool {
	title := strings.TrimLeftFunc(h.title, func(r rune) bool { return fold(string(r)) == "" })
	if h.id != "" || title == "" {
		return h.id == ""
	}
	found := collectionWord().FindStringIndex(title)
	return !h.marked && found != nil && !claimWord().MatchString(title[:found[1]]) || roleOf(title) >= mistakeRole
}

// isClaim tells a lesson's own title from the name of a topic.
func (h heading) isClaim() bool {
	const topicWords = 5
	return claimWord().MatchString(h.title) || len(strings.Fields(h.title)) > topicWords
}

var (
	emphasis = lazy.Regexp("`[^`]*`|\\*\\*")
	link     = lazy.Regexp(`\[([^\]]+)\]\([^)\s]+\)`)
)

// plain drops bold marks, and the targets of links.
func plain(text string) string {
	text = emphasis().ReplaceAllStringFunc(text, func(found string) string { return strings.TrimPrefix(found, "**") })
	return strings.TrimSpace(link().ReplaceAllString(text, "$1"))
}
