package email

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	dayHeading = regexp.MustCompile(`(?i)^(?:#+|\*\*)[^\n]*?(?:\bday\s*\+?(\d{1,4})|(\d{1,4})\s*日[目後])`)
	headerLine = regexp.MustCompile(`(?i)^[\s*_#>-]*(subject(?: line)?|件名|from|差出人|送信者|to|宛先)[*_\s]*[:：][*_\s　]*(.*?)[*\s　]*$`)
	rule       = regexp.MustCompile(`(?m)^\s*([-*_]\s*){3,}\s*\z`)

	headerNames = map[string]string{"subject line": "subject", "件名": "subject", "差出人": "from", "送信者": "from", "宛先": "to"}
)

func headerIn(line string) (name, value string) {
	found := headerLine.FindStringSubmatch(strings.TrimRight(line, "\r\n"))
	if found == nil {
		return "", ""
	}
	if name = strings.ToLower(found[1]); headerNames[name] != "" {
		name = headerNames[name]
	}
	return name, found[2]
}

// readSequence starts a message at each heading that names a day, and at each
// further subject. What comes before the first such mark is a title.
func readSequence(text string) []Message {
	var messages []Message
	current, marked, number := Message{Line: 1}, false, 0
	start := func(day int) {
		if marked {
			messages = append(messages, current)
		}
		current, marked = Message{Day: day, Line: number}, true
	}
	for line := range strings.Lines(text) {
		number++
		name, value := headerIn(line)
		heading := dayHeading.FindStringSubmatch(width.Narrow.String(line))
		switch {
		case heading != nil && name == "":
			day, _ := strconv.Atoi(heading[1] + heading[2]) // at most four digits
			start(day)
		case name == "subject" && (!marked || current.Subject != "" || current.Body != ""), name == "from" && !marked && current.Body == "":
			start(current.Day)
			current.setHeader(name, value)
		case name != "" && current.Body == "":
			current.setHeader(name, value)
		case current.Body != "" || strings.TrimSpace(line) != "":
			if current.Body == "" {
				current.bodyLine = number
			}
			current.Body += line
		}
		current.source += line
	}
	messages = append(messages, current)
	for i := range messages {
		messages[i].Body = strings.TrimSpace(rule.ReplaceAllString(messages[i].Body, ""))
		messages[i].bodyLine = max(messages[i].bodyLine, messages[i].Line)
	}
	return messages
}

func (m *Message) setHeader(name, value string) {
	*map[string]*string{"subject": &m.Subject, "from": &m.From, "to": &m.To}[name] = value
}
