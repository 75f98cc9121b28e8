package brand

import (
	"regexp"
	"sync"
)

const quotation = `"[^"]+"|“[^”]+”|‘[^’]+’|「[^」]+」|『[^』]+』`

// wording is how Markdown guides name and list their terms.
type wording struct {
	code, quoted, listed, avoid, dont, use, label, remark, arrow, insteadOf, ratherThan, ban *regexp.Regexp
}

var markdownWording = sync.OnceValue(func() wording {
	const (
		terms = `(?:words?|terms?|phrases?|vocabulary|terminology|language|jargon|list|and|or|&|we|to|our|this|that|these|always|what|things|at all costs)`
		q     = `(` + quotation + `)`
		qs    = `((?:(?:` + quotation + `)(?:[\s,、・やと]|or|and)*)+)`
	)
	only := func(words string) string {
		return `^(?:` + terms + `\s+)*(?:` + words + `)(?:,?\s+(?:` + terms + `|` + words + `))*$`
	}
	return wording{
		code:   regexp.MustCompile("`([^`\n]+)`"),
		quoted: regexp.MustCompile(quotation),
		listed: regexp.MustCompile(`(?:` + quotation + `|[^,;、，／])+`),
		avoid: regexp.MustCompile(`(?i)` + only(`avoid(?:ed)?|ban(?:ned)?|forbidden|prohibited|clich[eé]s|buzzwords|not|instead of|(?:don['’]t|do not|never) (?:use|say|write|like)`) +
			`|^.{0,8}(?:禁止|禁句|避け|使わない|使用しない|使ってはいけない|非推奨).{0,10}$|^NG.{0,5}$`),
		dont: regexp.MustCompile(`(?i)^(?:don['’]ts?|do not|never|やらないこと|してはいけないこと)$`),
		use: regexp.MustCompile(`(?i)` + only(`use|say|write|prefer(?:red)?|like|love|required|approved|instead`) +
			`|^.{0,6}(?:使う|使いたい|使用する|推奨|必須|言い換え).{0,6}$|^OK.{0,5}$`),
		label:      regexp.MustCompile(`^([^:：]{1,40})[:：]\s*(.*)$`),
		remark:     regexp.MustCompile(`\s[-–—]\s|—|[:：(（]`),
		arrow:      regexp.MustCompile(`^(.+?)\s*(?:→|⇒|->|=>)\s*(.+)$`),
		insteadOf:  regexp.MustCompile(`(?i)(` + quotation + `|^[\w-]+(?: [\w-]+)? \(),?\s*\(?(?:not|never|instead of|rather than)\s+` + qs),
		ratherThan: regexp.MustCompile(`(?i)` + qs + `(?:ではなく|の代わりに)、?` + q + `|^instead of ` + qs + `(?:use|say|write) ` + q),
		ban:        regexp.MustCompile(`(?i)^(?:avoid|(?:never|don['’]t|do not) (?:use|say|write))(?: the)?(?: \w+ (?:like|such as)| words?| phrases?| terms?)? ` + qs + `|` + qs + `(?:など)?(?:の\p{Han}+|という\p{Han}+)?[はを](?:使わ|使いません|禁止|避け)`),
	}
})
