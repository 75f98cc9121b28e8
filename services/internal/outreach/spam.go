package outreach

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// The rules that a message may be held to. By Auto, its language decides.
const (
	Auto  = "auto"
	US    = "us"
	Japan = "jp"
	Both  = "both"
)

// Spam says what a commercial message must and must not say.
type Spam struct {
	Rules string
	// Checks are among SpamChecks.
	Checks []string
	// PostalAddress is looked for as it is. Without it, any address will do.
	PostalAddress string
	Allowed       Allowed
}

// SpamChecks are the names of the checks. The last is made only if asked for.
var SpamChecks = []string{"identity", "address", "opt_out", "subject", "wording", "ad_notice"}

// Check returns a message's faults.
func (s Spam) Check(message email.Message) []Problem {
	japan := s.Rules == Japan || s.Rules == Both || s.Rules == Auto && inJapanese(message)
	inspected := inspection{Spam: s, message: message, body: norm.NFKC.String(message.Body), japan: japan, us: s.Rules == Both || !japan}
	var problems []Problem
	for i, check := range []func() []Problem{
		inspected.identity, inspected.address, inspected.optOut, inspected.subject, inspected.wording, inspected.adNotice,
	} {
		if slices.Contains(s.Checks, SpamChecks[i]) {
			problems = append(problems, check()...)
		}
	}
	return problems
}

type inspection struct {
	Spam
	message email.Message
	// body has no full-width letters or digits.
	body      string
	us, japan bool
}

func (in inspection) atEnd(format string, args ...any) []Problem {
	lines := strings.Split(in.message.Body, "\n")
	return []Problem{problemAt(in.message.LineOf(lines[len(lines)-1]), format, args...)}
}

var (
	noReply = lazy.Regexp(`(?i)^(no|do[-_.]?not)[-_.]?reply`)
	contact = lazy.Regexp(`[\w.+-]+@[\w-]+\.[\w.-]+|https?://\S+|\+?\d{1,4}[-( ]+\d{1,4}[-) ]+\d{3,4}`)
)

func (in inspection) identity() []Problem {
	line := in.message.LineOfHeader("from")
	sender, err := email.ParseAddress(in.message.From)
	switch {
	case in.message.From == "":
		return []Problem{problemAt(line, "the message does not say who sends it; add a From header with a name and an address")}
	case err != nil:
		return []Problem{problemAt(line, "in From, %v", err)}
	case sender.Name == "":
		return []Problem{problemAt(line, "From has an address but no name; say who sends it, like Sales Team <%s>", sender.Address)}
	case strings.Contains(sender.Name, "@") && !strings.Contains(strings.ToLower(sender.Name), strings.ToLower(sender.Address)):
		return []Problem{problemAt(line, "From shows one address and sends from another; use the sender's real name")}
	case in.japan && !strings.Contains(squeezed(in.body), squeezed(sender.Name)) && !in.bodyTouches(termsOf(sender.Name)):
		return in.atEnd("Japan's rules want the sender's name in the body; add %s to the signature", sender.Name)
	case in.japan && !contact().MatchString(in.body):
		return in.atEnd("Japan's rules want a contact for complaints in the body; add an email address, a URL or a telephone number")
	}
	return nil
}

var postalAddress = lazy.Regexp(`(?i:\bP\.? ?O\.? ?Box +\d+)[^@]{0,60}?\b\d{5}\b|` +
	`\b\d{1,6}\w? +[\pL\d][^@]{2,80}?[,\s]+(?:[A-Z]{2}|\p{Lu}\p{Ll}+),? +\d{5}(?:-\d{4})?\b|` +
	`\b\d{1,6}\w? +(?:[\p{Lu}\d][\pL\d.']* +){1,4}(?i:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|way|place|square|court|parkway)\b\.?[,\n][^@]{0,40}\p{Lu}\pL+|` +
	`(?:東京都|北海道|京都府|大阪府|\p{Han}{2,3}県|〒 ?\d{3}-?\d{4}\s*)[^\s。、]{0,12}?[市区町村郡][^\n。]{0,24}?(?:\d|[一二三四五六七八九十]丁目)|` +
	`\b\d+-\d+(?:-\d+)? +\p{Lu}[^@]{2,80}?\b\d{3}-\d{4}\b`)

func (in inspection) address() []Problem {
	switch {
	case in.PostalAddress != "" && !strings.Contains(squeezed(in.body), squeezed(in.PostalAddress)):
		return in.atEnd("the sender's postal address is missing; add it in full: %s", in.PostalAddress)
	case in.PostalAddress == "" && !postalAddress().MatchString(in.body):
		return in.atEnd("no postal address was found; add the sender's street address or registered box, with its city and postal code")
	}
	return nil
}

func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}

var (
	optOutNotice = lazy.Regexp(`(?i)unsubscribe|opt[- ]?out|stop (?:receiving|hearing|these|further)|remove (?:me|you)\b|reply\W+(?:with\W+)?(?:stop|no thanks)|` +
		`(?:rather not|prefer not to|no longer (?:wish|want) to|(?:don.t|do not) (?:wish|want) to) (?:hear|receive|get)|` +
		`配信(?:の|を)?(?:停止|解除|不要)|受信(?:の|を)?拒否|(?:案内|連絡|メール|配信)(?:が|は|を)(?:ご?不要|希望されない)`)
	optOutDenied = lazy.Regexp(`(?i)(?:cannot|can.t|no way to|not possible to) (?:unsubscribe|opt[- ]?out)|(?:停止|解除)は?できません`)
	place        = lazy.Regexp(`[\w.+-]+@[\w-]+\.[\w.-]+|https?://\S+`)
	byReply      = lazy.Regexp(`(?i)\brepl(?:y|ying)\b|let (?:me|us) know|返信`)
)

// optOut wants the way to opt out beside the notice.
func (in inspection) optOut() []Problem {
	notices := optOutNotice().FindAllStringIndex(in.body, -1)
	if len(notices) == 0 || optOutDenied().MatchString(in.body) {
		return in.atEnd("the body does not say that the reader can opt out; say so, with an address or a link for it")
	}
	sender, _ := email.ParseAddress(in.message.From) // identity reports a bad one
	replies := !in.japan && (sender == nil || !noReply().MatchString(sender.Address))
	for _, at := range notices {
		const reach = 200
		near := in.body[max(0, at[0]-reach/2):min(len(in.body), at[1]+reach)]
		if place().MatchString(near) || replies && byReply().MatchString(near) {
			return nil
		}
	}
	return []Problem{problemAt(in.message.LineOf(in.body[notices[0][0]:notices[0][1]]), "the opt-out notice gives no way to opt out; put an email address or a URL beside it")}
}

var adNotice = lazy.Regexp(`(?i)advertisement|\b(?:commercial|promotional|marketing|sales) (?:e-?mail|message)|\bsolicitation\b|\[ad\]|広告|宣伝|営業(?:の|目的)`)

func (in inspection) adNotice() []Problem {
	if in.us && !adNotice().MatchString(in.message.Subject+"\n"+in.body) {
		return in.atEnd(`US rules want a commercial message marked as one; add a line like "This is a commercial message."`)
	}
	return nil
}
