package brand

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// topic is what a heading, a label or a table's column says of the terms under it.
type topic int

const (
	other topic = iota
	toUse
	toAvoid
	// notToDo lists habits, so only what it quotes is a term.
	notToDo
)

// quoteCode keeps the terms that a guide writes as inline code.
func quoteCode(text string) string {
	if matter := prose.ParseMarkdown(text).FrontMatter; matter != "" {
		end := strings.Index(text, matter) + len(matter)
		return text[:end] + markdownWording().code.ReplaceAllString(text[end:], `"$1"`)
	}
	return markdownWording().code.ReplaceAllString(text, `"$1"`)
}

func topicOf(label string) topic {
	label = strings.TrimFunc(label, func(r rune) bool { return prose.Characters(string(r)) == 0 || '0' <= r && r <= '9' })
	switch w := markdownWording(); {
	case w.avoid.MatchString(label):
		return toAvoid
	case w.dont.MatchString(label):
		return notToDo
	case w.use.MatchString(label):
		return toUse
	}
	return other
}

// readMarkdown takes the rules that it is sure of from a guide written for people.
func readMarkdown(document prose.Document) rules {
	var (
		r       rules
		section topic
		level   int
		table   []prose.Block
	)
	for _, block := range append(document.Blocks, prose.Block{}) {
		if len(table) > 0 && (block.Kind != prose.Cell || block.Row < table[len(table)-1].Row) {
			r.readTable(table)
			table = nil
		}
		switch block.Kind {
		case prose.Cell:
			table = append(table, block)
		case prose.Heading:
			if own := topicOf(block.Text); own != other || section == other || block.Level <= level {
				section, level = own, block.Level
			}
		case prose.Paragraph, prose.ListItem:
			if opened := r.readBlock(block, section); opened != other {
				section, level = opened, 6
			}
		case prose.Quote: // an example
		}
	}
	return r
}

// readBlock returns the topic of the list that the block introduces, if it does.
func (r *rules) readBlock(block prose.Block, section topic) topic {
	bare := strings.TrimRight(block.Text, ":：")
	if own := topicOf(bare); own != other && !strings.ContainsAny(bare, ":：。「") && (block.Kind == prose.Paragraph || bare != block.Text) {
		return own
	}
	understood := false
	for _, sentence := range block.Sentences {
		if label := markdownWording().label.FindStringSubmatch(sentence.Text); label != nil && (topicOf(label[1]) == toUse || topicOf(label[1]) == toAvoid) {
			r.readTerms(label[2], topicOf(label[1]), sentence.Line)
			understood = true
		} else if r.readQuotedRule(sentence) || r.readStatement(sentence.Text, section == toAvoid || section == notToDo) {
			understood = true
		}
	}
	if !understood && (block.Kind == prose.ListItem || strings.Count(block.Text, ",")+strings.Count(block.Text, "、") > 1) {
		r.readTerms(block.Text, section, block.Line)
	}
	return other
}

// readQuotedRule reads the likes of `Say "sign in", not "log in"`, which hold under any heading.
func (r *rules) readQuotedRule(sentence prose.Sentence) bool {
	w := markdownWording()
	if found := w.insteadOf.FindStringSubmatch(sentence.Text); found != nil {
		r.replace = append(r.replace, termsIn(found[2], found[1], sentence.Line)...)
	} else if found := w.ratherThan.FindStringSubmatch(sentence.Text); found != nil {
		r.replace = append(r.replace, termsIn(found[1]+found[3], found[2]+found[4], sentence.Line)...)
	} else if found := w.ban.FindStringSubmatch(sentence.Text); found != nil && !strings.Contains(found[2], "である") && !strings.Contains(found[2], "ます」") {
		r.avoid = append(r.avoid, termsIn(found[1]+found[2], "", sentence.Line)...)
	} else {
		return false
	}
	return true
}

func (r *rules) readTerms(text string, about topic, line int) {
	switch arrow := markdownWording().arrow.FindStringSubmatch(text); {
	case arrow != nil && about == toAvoid:
		r.avoid = append(r.avoid, termsIn(arrow[1], arrow[2], line)...)
	case arrow != nil && about == toUse:
		r.replace = append(r.replace, termsIn(arrow[1], arrow[2], line)...)
	case about == toAvoid, about == notToDo && len(markdownWording().quoted.FindAllString(text, 2)) == 1:
		r.avoid = append(r.avoid, termsIn(text, "", line)...)
	case about == toUse:
		r.use = append(r.use, termsIn(text, "", line)...)
	}
}

// readTable reads a table that has a column of terms to avoid.
func (r *rules) readTable(cells []prose.Block) {
	columns, instead := map[int]topic{}, map[int]string{}
	for _, cell := range cells {
		if cell.Row == 0 {
			columns[cell.Column] = topicOf(cell.Text)
		} else if columns[cell.Column] == toUse {
			instead[cell.Row] = cell.Text
		}
	}
	for _, cell := range cells {
		if cell.Row > 0 && columns[cell.Column] == toAvoid {
			r.avoid = append(r.avoid, termsIn(cell.Text, instead[cell.Row], cell.Line)...)
		}
	}
}

// termsIn returns what a text quotes or else lists, up to any remark on it.
func termsIn(text, instead string, line int) []Term {
	const longestWords, longestCharacters, marks = 6, 16, ` 　"“”‘’「」『』.,。(`
	w := markdownWording()
	outsideQuotes := w.quoted.ReplaceAllStringFunc(text, func(quoted string) string { return strings.Repeat("x", len(quoted)) })
	if remark := w.remark.FindStringIndex(outsideQuotes); remark != nil {
		text = text[:remark[0]]
	}
	var texts []string
	for _, listed := range w.listed.FindAllString(strings.ReplaceAll(text, " / ", ","), -1) {
		if quoted := w.quoted.FindAllString(listed, -1); quoted != nil {
			texts = append(texts, quoted...)
		} else if len(prose.Words(listed)) > longestWords || prose.LanguageOf(listed) == prose.Japanese && prose.Characters(listed) > longestCharacters {
			break // advice, not a list
		} else {
			texts = append(texts, strings.TrimPrefix(strings.TrimPrefix(listed, " and "), " or "))
		}
	}
	var terms []Term
	for _, text := range texts {
		if text = strings.Trim(text, marks); text != "" {
			terms = append(terms, Term{Text: text, Instead: strings.Trim(instead, marks), Line: line})
		}
	}
	return terms
}
