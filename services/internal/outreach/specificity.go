package outreach

import (
	"strings"
	"sync"

	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

var (
	mergeField = lazy.Regexp(`\{\{[^{}\n]*\}\}|\{%[^{}\n]*%\}|\$?\{[\pL!_][\pL\pN _.|-]*\}|\*\|\w+\|\*|%%?[A-Za-z_]{3,}%%?|\$[A-Z][A-Z_]{3,}\b|«[\w ]+»|<no value>|` +
		`<<?(?i:[\w ]*(?:name|company|title|role|industry|product|insert|link|date)[\w ]*)>>?|` +
		`[\[［]\[?[\pL][^\[\]［］\n]{1,60}[\]］]\]?\(?|[【（(＜<](?:会社名|企業名|貴社名|社名|氏名|お名前|名前|担当者名?|部署名?|役職名?|製品名|自社名|日時|日付)[】）)＞>]|` +
		`[〇○◯●△▲□■×]{2}(?:様|株式会社|社|さん|の|に|を|月|です|と)|株式会社[〇○◯●△▲□■×]{2}|\bX{3,}\b|\bXX%|\bXYZ\b|\b(?:TBD|TODO)\b|(?i:lorem ipsum)|` +
		`(?m:^(?i:hi|hello|hey|dear)(?: +,| +(?:null|undefined|none|nan|first_?name)\b))|(?m:^[ 　]*様)`)
	notAField = lazy.Regexp(`(?i)^[\[［](?:ad|adv|advertisement|pr|sic|広告)[\]］]$|\($`)

	stockPhrases = phrases(`
	I hope this email finds you well|I hope this message finds you well|hope this finds you well|hope you are doing well|hope you're doing well
	hope you are well|hope you're well|hope all is well|I trust this email finds you|to whom it may concern|dear sir or madam|dear sir/madam|dear sirs
	I wanted to reach out|I am reaching out|I'm reaching out|I am writing to introduce|allow me to introduce|I came across your profile
	I came across your company|I came across your website|I know you're busy|I know you are busy|sorry to bother you|just checking in|just following up
	just circling back|touch base|bump this to the top|companies like yours|businesses like yours|pick your brain
	突然のご連絡|突然のメール|突然ご連絡|時下ますます|ますますご清栄|ますますご盛栄|ご担当者様|ご担当者各位|ホームページを拝見|サイトを拝見|その後いかがでしょうか|貴社のような企業|御社のような企業`)
	stock = sync.OnceValue(func() *prose.Matcher { return prose.NewMatcher(stockPhrases...) })
)

// Specificity says what makes a message one lead's.
type Specificity struct {
	// Lead is nil if only merge fields and stock phrases are to be looked for.
	Lead     *Lead
	MinFacts int
	Openers  []string
	Allowed  Allowed
}

// Check returns the lead's facts that a message uses, and its faults.
func (s Specificity) Check(message email.Message) (used []string, problems []Problem) {
	for _, part := range []struct {
		text   string
		lineOf func(string) int
	}{
		{message.Subject, func(string) int { return message.LineOfHeader("subject") }},
		{message.Body, message.LineOf},
	} {
		for _, field := range mergeField().FindAllString(part.text, -1) {
			if !notAField().MatchString(field) && len(prose.NewMatcher(s.Allowed...).Find(field)) == 0 {
				problems = append(problems, problemAt(part.lineOf(field), "%q is an unfilled merge field; write the real words, or leave them out", field))
			}
		}
		for _, list := range []*prose.Matcher{stock(), prose.NewMatcher(s.Openers...)} {
			for _, phrase := range s.Allowed.find(list, part.text) {
				problems = append(problems, problemAt(part.lineOf(phrase), "%q is a stock phrase that any lead could be sent; open with a fact about this one", phrase))
			}
		}
	}
	if s.Lead == nil {
		return nil, problems
	}
	used = s.Lead.factsIn(message.Subject + "\n\n" + message.Body)
	if wanted := min(s.MinFacts, len(s.Lead.facts)); len(used) == 0 && wanted > 0 {
		problems = append(problems, problemAt(message.LineOf(""),
			"the text uses no fact about this lead, so with another name it would read the same for any other; build it on one, keeping its key words: %s", s.unused(used)))
	} else if len(used) < wanted {
		problems = append(problems, problemAt(message.LineOf(""), "the text uses %d of the %d facts about this lead that are wanted; add one of: %s", len(used), wanted, s.unused(used)))
	}
	return used, problems
}

func (s Specificity) unused(used []string) string {
	const shown = 3
	var quoted []string
	for _, fact := range s.Lead.facts {
		if len(quoted) < shown && !strings.Contains(strings.Join(used, "\n"), fact.text) {
			quoted = append(quoted, `"`+fact.text+`"`)
		}
	}
	return strings.Join(quoted, ", ")
}
