package citation

import (
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

var (
	question = lazy.Regexp(`(?:\?["')]*|(?:です|ます|ません|でしょう|だろう|の)か。)$`)
	// A verb that can open a statement as a noun counts only before its object.
	command = lazy.Regexp(`^(?i:(?:(?:recommendation|action|next step|decision)s?: )?(?:please |(?:do not|don't|let's|let us) |` +
		`(?:ask|avoid|consider|decide|defer|discover|ensure|explore|find out|get|imagine|investigate|join|keep|learn|meet|negotiate|obtain|postpone|prepare|proceed|` +
		`reassess|reject|renegotiate|revisit|see|seek|sign up|subscribe|tell|try|verify|wait|approve|adopt|appoint|confirm|hedge against) |` +
		`(?:add|assess|begin|book|build|buy|call|cap|check|choose|commission|compare|contact|cut|delay|download|enter|fix|fund|give|go|hedge|hire|hold|launch|limit|make|` +
		`monitor|open|order|pause|plan|raise|read|reduce|renew|request|require|review|run|secure|sell|send|set|share|sign|start|stop|take|test|track|use|visit|watch) ` +
		`(?:a|an|the|our|your|us|it|them|this|these|that|each|every|any|now|today) ))|` +
		`(?:ください|下さい|ましょう|なさい|せよ|すること)[。!]?$`)
	advice = lazy.Regexp(`^(?:We|I) (?:recommend|propose|advise) |を(?:(?:推奨|提案|お勧め|おすすめ)(?:します|する|いたします)|勧め(?:ます|る))。?$`)
	// claimed marks advice that states something too: its reason, an aside, or that it is somebody else's.
	claimed = lazy.Regexp(`[;:—–]|\b(?:because|since|as|given|which|who|whose|where|after|now that|despite|although|though|due to|owing to)\b|ので|ため、|から、|[\p{Han}\p{Katakana}ーA-Za-z][はが]`)
	leadIn  = lazy.Regexp(`(?i)^(?:\S+ )?[^\s\p{Hiragana}]{1,20}:$|(?:\b(?:follows|following|below|these)\b.*|(?:次|以下)の.{0,12}):$|(?:次|以下)の(?:とおり|通り)(?:です|である|だ)?。$`)

	// caption is a word or two standing for a heading, and fileName an entry in a list of sources.
	caption = lazy.Regexp(`^(?:[A-Z][a-z]+(?: [A-Za-z]+)?|[\p{Han}\p{Katakana}ー]{1,6})$`)
	// pastTense tells "Profits collapsed" from a caption.
	pastTense = lazy.Regexp(` (?:(?:collaps|declin|dropp|increas|decreas|improv|fail|soar|plung|surg)ed|rose|fell|grew|sank|shrank|won|lost)$`)
	fileName  = lazy.Regexp(`^\S+\.(?:pdf|txt|md|html?|csv)$`)

	attribution = lazy.Regexp(`(?i)\baccording to\b|\b(?:stud(?:y|ies)|research(?:ers)?|surveys?|reports?|data|experts?|analysts?|scientists?|doctors?|dentists?|statistics|polls?|` +
		`tests?|trials?|customers|users|reviewers)\b(?: \S+){0,4}? (?:shows?|showed|shown|finds?|found|says?|said|suggests?|proves?|proved|confirms?|agrees?|recommends?|reveals?|revealed|indicates?)\b|` +
		`\b(?:clinically|scientifically|proven|certified|award-winning|patented|ranked|voted|endorsed)\b|", (?:says|said)\b|," (?:says|said)\b|` +
		`によると|によれば|(?:調査|研究|統計|実験|試験)(?:では|で|の結果|結果|が示)|専門家[はがも]|医師[はがも]|実証|証明され|受賞|認定|特許`)
	superlative = lazy.Regexp(`(?i)(?:\b(?:the|world's|industry's|market's|nation's|country's) (?:best|worst|first|only|leading|top|least|most \w+|` +
		`(?:fast|quick|cheap|larg|bigg|small|saf|easi|high|low|light|strong|great|simpl|smart|old|long|short|quiet|thinn|clean|fin|rich)est)|` +
		`\b(?:best[- ]selling|best-in-class|fastest[- ]growing|top-rated|\w+-leading|number one|unmatched|unrivall?ed|unbeatable))\b|#1\b|\bno\. ?1\b|` +
		`(?:世界|日本|業界|国内|史上|地域)(?:一|初|最|トップ|唯一|随一)|最(?:速|安|大手|大級|高級|高峰|軽量|強)|最も|唯一の|ナンバーワン|シェア`)
	statistic = lazy.Regexp(`(?i)\b(?:twice as|half (?:of|the|as)|a (?:third|quarter) of|doubl(?:ed|es)|tripl(?:ed|es)|halved|majority of|(?:thousands|millions|billions) of|` +
		`most (?:people|customers|users|teams|companies|businesses))\b|半数|大半|倍増|半減|半分に|数[十百千]?[万億]`)
	// counted is a figure that may only count the text's own points, as in "three steps".
	counted = lazy.Regexp(`(?i)^(?: (?:\w+ )?(?:steps?|ways?|tips?|things?|reasons?|questions?|ideas?|habits?|lessons?|parts?)\b|つ|ステップ)`)
)

// checkable reports whether the claim has a figure, a statistic, an attribution or a superlative.
func (c claim) checkable() bool {
	return slices.ContainsFunc(c.parts, func(p part) bool {
		return attribution().MatchString(p.text) || superlative().MatchString(p.text) || statistic().MatchString(p.text) ||
			len(Figures(p.text)) > 0
	})
}

// Figures returns those of a folded text that need a source.
func Figures(text string) []figure.Figure {
	return slices.DeleteFunc(figure.Find(text), func(f figure.Figure) bool { return !needsBacking(f, text) })
}

func needsBacking(f figure.Figure, text string) bool {
	small := f.Unit == "" && f.Value >= 0 && f.Value <= 10
	// "(1)" and "Step 2" number the text's own parts.
	numbering := small && (strings.HasSuffix(text[:f.Start], "(") && strings.HasPrefix(text[f.End:], ")") || ownPart().MatchString(text[:f.Start]))
	return !f.Weak && !numbering && (!small || !counted().MatchString(text[f.End:]))
}

var ownPart = lazy.Regexp(`(?i)(?:\b(?:step|tip|option|scenario|table|figure) |ステップ|シナリオ|[図表])$`)

// declarative is false of a question, a request, a recommendation, and a line that only introduces what follows.
func (c claim) declarative() bool {
	if c.Kind == prose.Cell {
		return len(c.parts) > 0
	}
	text := c.parts[0].text
	title := caption().MatchString(text) || c.bold && !strings.ContainsAny(text, ".。!")
	if c.Kind == prose.Paragraph && title && !pastTense().MatchString(text) || fileName().MatchString(text) || advice().MatchString(text) && !claimed().MatchString(text) {
		return false
	}
	return !question().MatchString(text) && !command().MatchString(text) && !leadIn().MatchString(text)
}
