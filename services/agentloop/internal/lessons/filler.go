package lessons

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	contentsHeading = lazy.Regexp(`^(?:tableofcontents|contents|toc|目次|もくじ)$`)
	guideHeading    = lazy.Regexp(`^(?:howto(?:use|add|write|update|maintain)(?:this|an?|new)*(?:file|log|document|entry|entries|lessons?)?|` +
		`(?:about|purposeof|using)this(?:file|log|document)|(?:status|priority|category)(?:definitions|values|legend)|legend|reviewat|whento(?:write|add|log)an?(?:lesson|entry)|` +
		`(?:new)?(?:entry|lesson|log)(?:template|format|schema)\w*|(?:template|format)for(?:new|future)?(?:entries|lessons)|` +
		`この(?:ファイル|ドキュメント)(?:について|の(?:目的|使い方))|使い方|書き方|凡例|(?:記入|記録|記載|追記|エントリ)の?(?:例|方法|ルール|形式|テンプレート|フォーマット))$`)
	// These may as well be the topic of real lessons.
	doubtfulHeading = lazy.Regexp(`^(?:templates?|format|usage|purpose|about|instructions|index|categories|テンプレート|フォーマット|雛形|ひな形|形式|目的|運用ルール)$`)
	aboutLessons    = lazy.Regexp(`(?i)\b(?:this (?:file|log|document|page)|lessons?|learnings?|entry|entries|mistakes|corrections?|insights|newest|captured|session start|last updated|` +
		`categories|statuses|areas)\b|このファイル|このドキュメント|教訓|学び|学んだ|知見|記録|追記|最終更新`)

	aboutEntries = lazy.Regexp(`(?i)\b(?:each|every|new) (?:entry|entries)\b|\bthese fields\b|^this (?:file|log|document) (?:records|captures|holds|contains|tracks|lists)\b|^このファイル(?:は|には).*(?:記録|追記)`)

	blankDate   = lazy.Regexp(`(?i)^[\[(（【{<]*(?:date: ?)?(?:yyyy[-/年]|[a-z]{1,8}-(?:yyyymmdd|x{3}|n{3})|(?:date|日付)[\]}>】])`)
	blankTitle  = lazy.Regexp(`^<(?:[^<>]* [^<>=]*|[^<>\x00-\x7f]+|title)>$`)
	placeholder = lazy.Regexp(`(?i)^(?:\[[^\]]*\]|<[^>]*>|\{[^}]*\}+|[(（][^)）]*[)）]|tb[ad]|todo|n/?a|none|empty|x{3,}|coming soon|` +
		`(?:none|nothing|no (?:lessons|entries|learnings|errors))(?: \w+){0,2} (?:yet|so far)\b.*|add (?:new |your |more )?(?:lessons|entries|learnings)\b.*|` +
		`(?:特に|まだ)?(?:なし|ありません)|まだ.{0,12}(?:ありません|ない|なし)|未記入|未定|ここに.{0,20}(?:記入|追記|追加|記載|書く).{0,8})$`)
	anchorLink = lazy.Regexp(`^\[.+\]\(#[^)]*\)$|^\[.+\]\([^)]+\.md\)(?:$| [–—-] )`)
)

// aboutTheFile says what a section is, if it explains the file and teaches nothing.
func (s *section) aboutTheFile() string {
	name := fold(labelDressing().ReplaceAllString(s.head.text, ""))
	unfilled := func(l line) bool {
		return l.prose() && (aboutLessons().MatchString(l.text) || l.role == dateRole && blankDate().MatchString(l.value))
	}
	switch body := trim(s.body); {
	case contentsHeading().MatchString(name):
		return "a table of contents"
	case guideHeading().MatchString(name), blankDate().MatchString(plain(s.head.text)), blankTitle().MatchString(s.title),
		s.head.level > 1 && !s.marked && !s.isClaim() && !s.isCollection() && len(body) > 0 && !body[0].bullet && aboutEntries().MatchString(body[0].text),
		doubtfulHeading().MatchString(name) && (slices.ContainsFunc(body, unfilled) || !slices.ContainsFunc(body, line.prose)):
		return "a template, or how to use the file"
	}
	return ""
}

// introduces reports whether a paragraph at the top of a file is about the file.
func introduces(lines []line) bool {
	return lines[0].code || lines[0].role.isBookkeeping() || strings.HasPrefix(lines[0].raw, ">") ||
		slices.ContainsFunc(lines, func(l line) bool { return aboutLessons().MatchString(l.text) })
}

// filler says what the lesson really is, if it is none.
func (l Lesson) filler() string {
	lines := slices.Concat(l.told, l.lines)
	if isRow(l.lines[0]) && len(l.told) > 0 {
		lines = l.told
	}
	links, filled := 0, false
	for _, one := range lines {
		said := one.text
		if one.role != noRole || one.label != "" && one.value == "" && one.level == 0 {
			said = one.value
		}
		switch said = strings.Trim(plain(said), "_*\"'.…。 "); {
		case one.role == dateRole && blankDate().MatchString(said):
			return "a template"
		case anchorLink().MatchString(one.text):
			links++
		case !one.speaks(), one.role.isBookkeeping(), fold(said) == "", placeholder().MatchString(said):
		case one.code:
			filled = filled || !one.front && !fenceMark().MatchString(one.text)
		case one.level > 0:
			h := readHeading(one.text)
			filled = filled || one.role != noRole || h.isClaim() || h.marked && h.title != "" && !slug().MatchString(h.title) && !placeholder().MatchString(h.title)
		default:
			filled = true
		}
	}
	switch {
	case filled:
		return ""
	case links > 0:
		return "a table of contents"
	}
	return "an empty placeholder"
}
