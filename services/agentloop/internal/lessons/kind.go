package lessons

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

const (
	mistake   = eventsv1.CaseType_CASE_TYPE_NEGATIVE
	technique = eventsv1.CaseType_CASE_TYPE_POSITIVE
)

var (
	mistakeKind = lazy.Regexp(`^(?:negative|err|bugs?|bugfix|corrections?|knowledgegap|incidents?|regression|postmortem|gotchas?|pitfalls?|antipatterns?|donts?|whattoavoid|whatdidntwork|` +
		`(?:common|past|known|build|test|runtime|logic|ui)?(?:mistake|error|failure|bug)s?(?:toavoid|log)?|(?:performance|database|security|integration)issues?|` +
		`ネガティブ|(?:よくある)?(?:失敗|ミス)(?:例|事例|パターン|集)?|訂正|指摘|不具合|障害|バグ|エラー|落とし穴|アンチパターン|やってはいけないこと)$`)
	techniqueKind = lazy.Regexp(`^(?:positive|feat|(?:bestpractice|technique|tip|convention|insight|win|(?:design|architecture|good|successful)pattern)s?|success(?:es)?|toolingdecision|` +
		`whatwork(?:s|ed)(?:well)?|patternsthatwork|ポジティブ|成功(?:例|事例|パターン)?|ベストプラクティス|テクニック|コツ|うまくいったこと)$`)

	// A failure counts when it is told as having happened, and not when it is merely a subject.
	failureTold = lazy.Regexp(`(?i)\b(?:failed|fails|broke|broken|breaks|crashed|crashes|hung|hangs|leaked|forgot|missed|lost|caused|causing|corrupted|deleted|overwrote|wiped|wasted|` +
		`assumed|mistakes?|mistakenly|accidentally|wrong|wrongly|incorrect(?:ly)?|silently|degraded|outage|timed out|root cause|(?:a|the) bug|did(?: not|n['’]t)|corrected)\b|` +
		`失敗(?:し|。|$)|バグ|不具合|障害|ミス|誤[っり検]|間違|[てで]しまっ|[てで]しまう|[てで]いた|壊れ|漏れ|忘れ|落ち[たて]|消え[たて]|ハング|リーク|クラッシュ|エラー(?:が|になっ|になり)|` +
		`発生した|になった|があった|が起き|なかった|指摘され|汚染|羽目|警告が出`)
	warning     = lazy.Regexp(`(?i)(?:^|[,;:.] )(?:never|don['’]t|do not|avoid) |\b(?:must|should) (?:not|never)\b|[てで]は(?:いけない|ならない)|禁止`)
	successTold = lazy.Regexp(`(?i)\b(?:work(?:s|ed) (?:well|best|great)|sped up|speeds up|halved|doubled|paid off|saved)\b|うまくいった|効果的|短縮|速くな`)
	repair      = lazy.Regexp(`(?i)\b(?:fix\w*|bugs?|debug\w*|failures?|failing|errors?|crash\w*|regression|incident|root cause|broken)\b|修正|不具合|障害|バグ|失敗|エラー`)
	codeSpan    = lazy.Regexp("`[^`]*`")
)

// declared returns the type that a category's name stands for, if any.
func declared(name string) eventsv1.CaseType {
	switch name = fold(name); {
	case mistakeKind().MatchString(name):
		return mistake
	case techniqueKind().MatchString(name):
		return technique
	}
	return 0
}

// kind goes by what the author calls the lesson, then by its parts' labels, and
// last by its words.
func (l Lesson) kind(h heading, title string, all []statement) eventsv1.CaseType {
	failureParts := map[string]bool{}
	for _, one := range slices.Concat(l.told, l.lines) {
		if (one.role == causeRole || one.role == mistakeRole) && !placeholder().MatchString(one.value) {
			failureParts[fold(one.label)] = true
		}
	}
	// A "best practice" with symptoms and a root cause is the record of a mistake.
	if named := l.named(h, all); named != 0 && (len(failureParts) < 2 || fold(firstText(all, kindRole)) == "positive") {
		return named
	}
	if len(failureParts) > 0 || len(texts(all, problemRole)) > 0 || l.lines[0].role == dontRole {
		return mistake
	}
	task := firstText(all, taskRole)
	words := []string{title}
	for _, s := range all {
		// Every reflection lists some difficulty, which does not make it a mistake.
		if !s.role.isBookkeeping() && (task == "" || s.role != detailRole && s.role != successRole) {
			words = append(words, s.text)
		}
	}
	text := codeSpan().ReplaceAllString(strings.Join(words, ". "), "")
	failures := len(failureTold().FindAllString(text, -1))
	if task != "" {
		failures-- // nor does one word in a day's notes
	}
	warns := warning().MatchString(title) || prohibitedJa().MatchString(title) ||
		len(l.lines) < 3 && (warning().MatchString(text) || prohibitedJa().MatchString(strings.TrimSuffix(text, "。")))
	if warns || repair().MatchString(task) || failures > len(successTold().FindAllString(text, -1)) {
		return mistake
	}
	return technique
}

func (l Lesson) named(h heading, all []statement) eventsv1.CaseType {
	prefix, _, _ := strings.Cut(h.id, "-")
	tag, _, _ := strings.Cut(strings.NewReplacer("]", ":", "】", ":", "：", ":").Replace(h.title), ":")
	named := cmp.Or(declared(tag), declared(strings.TrimRight(prefix, "0123456789 #")))
	for _, name := range texts(all, kindRole) {
		named = cmp.Or(named, declared(name))
	}
	for _, above := range slices.Backward(l.above) {
		named = cmp.Or(named, declared(above.text))
	}
	return named
}
