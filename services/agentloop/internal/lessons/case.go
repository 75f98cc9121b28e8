package lessons

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// The Pattern holds a lesson whole, so the other fields can afford to be brief.
const (
	maxTitle, maxTrigger = 120, 300 // characters
	maxStatement         = 2000     // bytes
	maxRules             = 8
)

var dateInName = lazy.Regexp(`20\d\d-?[01]\d-?[0-3]\d`)

// Case returns the lesson as a case. file is how its Source names the file, and
// today serves if nothing dates the lesson.
func (l Lesson) Case(file, today string) casefile.Case {
	all, h := l.statements(), l.heading()
	c := casefile.Case{Title: l.title(h, all, file), Domain: firstText(all, domainRole), Pattern: l.text()}
	c.Do, c.Dont = rules(all, h.title)
	c.Type = l.kind(h, c.Title, all)
	topic, date := "", cmp.Or(firstText(all, dateRole), h.date, dateInName().FindString(h.id))
	for _, above := range slices.Backward(l.above) {
		over := readHeading(above.text)
		if date = cmp.Or(date, over.date); !over.isCollection() {
			topic = cmp.Or(topic, over.title)
		}
	}
	c.Date = casefile.Date(cmp.Or(date, dateInName().FindString(path.Base(file)), today))
	c.Trigger = shorten(cmp.Or(trigger(all), topic), maxTrigger)
	place := []string{fmt.Sprintf("%s:%d", file, l.Line())}
	for _, above := range l.above {
		if above.level > 1 || !readHeading(above.text).isCollection() {
			place = append(place, above.text)
		}
	}
	c.Source = fmt.Sprintf("%s%s (lesson %s)", casefile.Imported, strings.Join(place, ", "), l.key())
	return c
}

func trigger(all []statement) string {
	said := cmp.Or(firstText(all, triggerRole, taskRole, problemRole, causeRole), condition(firstText(all, noRole, doRole)))
	// What comes before a labelled rule is the story behind it.
	if said == "" && len(all) > 0 && all[0].role == noRole && len(texts(all, doRole)) > 0 {
		return all[0].text
	}
	return said
}

// heading reads the lesson's own heading or, without one, its first line.
func (l Lesson) heading() heading {
	at := slices.IndexFunc(l.lines, line.prose)
	if at < 0 || isRow(l.lines[at]) || l.lines[at].role != noRole && l.lines[at].value == "" {
		return heading{}
	}
	first := l.lines[at]
	if first.level > 0 {
		return readHeading(first.text)
	}
	h := readHeading(first.text)
	h.title = ""
	if found := boldLead().FindStringSubmatch(first.text); found != nil && first.role == noRole {
		// A bold word may just be stressed, as in "**Never** force a push".
		if lead := readHeading(found[1]); found[2] != "" || strings.ContainsAny(found[1], ":：.。") {
			h.title = strings.TrimRight(lead.title, ":：.。")
		}
	}
	return h
}

var (
	boldLead   = lazy.Regexp(`^\*\*(.+?)\*\*( ?[:：(（]| [-–—] |$)?`)
	titleLabel = lazy.Regexp(`(?i)^(?:lesson(?: learn(?:ed|t))?|learning|title|教訓|学び)[:：] *`)
	slug       = lazy.Regexp(`^[a-z0-9_.-]+$`)
)

func (l Lesson) title(h heading, all []statement, file string) string {
	named := firstText(all, titleRole)
	if len(l.told) == 0 && h.title != "" {
		named = ""
	}
	title := strings.TrimRight(titleLabel().ReplaceAllString(cmp.Or(named, h.title), ""), ".。")
	if slug().MatchString(title) && !slug().MatchString(h.title) && h.title != "" {
		title = h.title
	}
	// A log's heading often holds only a category, such as "correction".
	summary := firstText(all, summaryRole, taskRole)
	if title == "" || roleOf(title) != noRole || declared(title) != 0 || summary != "" && (slug().MatchString(title) || h.id != "" && !h.isClaim() && !strings.Contains(title, " ")) {
		said := cmp.Or(summary, firstText(all, noRole, mistakeRole, problemRole, doRole, learningRole, dontRole, causeRole, triggerRole, detailRole))
		if first := l.lines[0]; first.role == dontRole && first.value != "" {
			said = plain(first.text)
		}
		title = cmp.Or(firstSentence(readHeading(said).title), title)
	}
	return shorten(cmp.Or(title, h.id, strings.TrimSuffix(path.Base(file), path.Ext(file))), maxTitle)
}

// text returns every line. Headings sink below the case's own.
func (l Lesson) text() string {
	var raws []string
	for _, one := range l.intro {
		raws = append(raws, one.raw)
	}
	if len(raws) > 0 && !isRow(l.lines[0]) {
		raws = append(raws, "")
	}
	sink := 0
	for _, one := range l.lines {
		if one.level > 0 {
			sink = max(sink, 3-one.level)
		}
	}
	for _, one := range l.lines {
		if one.level > 0 && strings.HasPrefix(one.raw, "#") {
			one.raw = strings.Repeat("#", sink) + one.raw
		}
		raws = append(raws, one.raw)
	}
	// Under a line of text, front matter's closing rule would make a heading.
	if end := slices.IndexFunc(slices.Concat(l.lines, []line{{}}), func(one line) bool { return !one.front }); end > 0 {
		return "````yaml\n" + strings.Join(raws[:end], "\n") + "\n````\n" + strings.Join(raws[end:], "\n")
	}
	return strings.Join(raws, "\n")
}

// shorten ends at a clause or a word if one is near.
func shorten(text string, most int) string {
	letters := []rune(text)
	if len(letters) <= most {
		return text
	}
	text = string(letters[:most])
	for _, mark := range []string{". ", "。", "; ", ", ", "、", " "} {
		if end := strings.LastIndex(text, mark); end > len(text)*2/3 {
			return text[:end] + "…"
		}
	}
	return text + "…"
}
