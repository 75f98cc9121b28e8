package outreach

import (
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

var (
	fakeThread = lazy.Regexp(`(?i)^\s*(?:re|fwd?|返信|転送)\s*(?:\[\d+\])?\s*:`)
	pretences  = sync.OnceValue(func() *prose.Matcher {
		return prose.NewMatcher(phrases(`
		your invoice|invoice attached|your order|order confirmation|your receipt|your payment|payment due|payment failed|past due|your account|your password
		security alert|action required|final notice|urgent|you have won|you won|as we discussed|as discussed|per our conversation|as requested|your refund
		請求書送付|ご請求|ご注文|お支払い|未払い|アカウント停止|パスワード|重要|至急|緊急|最終通告|当選|先日の件|ご依頼の件`)...)
	})
	spammy = sync.OnceValue(func() *prose.Matcher {
		return prose.NewMatcher(phrases(`
		act now|buy now|order now|call now|click here|click below|100% free|100% guaranteed|completely free|absolutely free|free money|free gift|risk-free
		guaranteed results|satisfaction guaranteed|money-back guarantee|no obligation|no strings attached|no catch|limited time|once in a lifetime|last chance
		don't miss out|while supplies last|exclusive deal|special promotion|lowest price|you have been selected|you are a winner|make money|earn extra cash
		get rich|double your income|double your revenue|this is not spam|dear friend
		今すぐクリック|今すぐ購入|今すぐお申し込み|今すぐ登録|完全無料|今だけ|期間限定|限定オファー|必ず儲かる|絶対に儲かる|絶対に損|誰でも稼げる|簡単に稼げる|元本保証|100%保証|ノーリスク|当選しました|お見逃しなく|激安|迷惑メールではありません`)...)
	})
	shouting  = lazy.Regexp(`[!?]*(?:![!?]|\?!)[!?]*|\${2,}|(?:\b[A-Z]{4,}\b[ ,!]+){2,}[A-Z]{3,}\b`)
	shortLink = lazy.Regexp(`(?i)\b(?:bit\.ly|tinyurl\.com|goo\.gl|t\.co|ow\.ly|is\.gd)/\S+|https?://\d+\.\d+\.\d+\.\d+\S*`)
)

func (in inspection) subject() []Problem {
	subject, line := norm.NFKC.String(in.message.Subject), in.message.LineOfHeader("subject")
	if subject == "" {
		return []Problem{problemAt(line, `the message has no subject; put a line "Subject: ..." before its body`)}
	}
	var problems []Problem
	if prefix := fakeThread().FindString(subject); prefix != "" && !in.message.Reply {
		problems = append(problems, problemAt(line, "the subject starts with %q, but the message answers none; remove that", prefix))
	}
	for _, phrase := range in.Allowed.find(pretences(), subject) {
		problems = append(problems, problemAt(line, "%q makes the subject pose as a notice or an earlier exchange; say what the message offers", phrase))
	}
	if terms := termsOf(subject); len(problems) == 0 && len(terms) > 0 && !in.bodyTouches(terms) {
		problems = append(problems, problemAt(line, "no key word of the subject %q is in the body; name what the body is about", in.message.Subject))
	}
	return problems
}

// bodyTouches looks at each word of a name too, since a subject may be in title case.
func (in inspection) bodyTouches(terms []term) bool {
	for _, whole := range terms {
		for word := range strings.FieldsSeq(whole.text) {
			if len(thoseIn(in.body, termsOf(word))) > 0 {
				return true
			}
		}
	}
	return false
}

func (in inspection) wording() []Problem {
	// "Click here" is how many an opt-out link reads.
	var pitch strings.Builder
	for line := range strings.Lines(in.message.Body) {
		if !optOutNotice().MatchString(line) {
			pitch.WriteString(line)
		}
	}
	return append(in.wordingOf(in.message.Subject, func(string) int { return in.message.LineOfHeader("subject") }), in.wordingOf(pitch.String(), in.message.LineOf)...)
}

func (in inspection) wordingOf(text string, lineOf func(string) int) []Problem {
	var problems []Problem
	for _, phrase := range in.Allowed.find(spammy(), text) {
		problems = append(problems, problemAt(lineOf(phrase), "%q is spam's wording; state the offer plainly", phrase))
	}
	plain := norm.NFKC.String(text)
	if loud := shouting().FindString(plain); loud != "" && len(prose.NewMatcher(in.Allowed...).Find(loud)) == 0 {
		problems = append(problems, problemAt(lineOf(loud), "%q shouts; use ordinary letters and one mark", loud))
	}
	if link := shortLink().FindString(plain); link != "" {
		problems = append(problems, problemAt(lineOf(link), "%s hides where it leads; link to the sender's own site", link))
	}
	return problems
}
