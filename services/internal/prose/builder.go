package prose

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// builder gathers one block from its pieces.
type builder struct {
	text        strings.Builder
	last        rune
	lines       []mark[int]
	notes, code []mark[string]
	// breaks are the offsets of the line breaks that the author forced.
	breaks []int
	// pending is the white space that waits for the next character: ' ', '\n' or 0.
	pending rune
}

// write adds text from one source line, with its white space collapsed.
func (b *builder) write(text string, line int) {
	for _, r := range text {
		if unicode.IsSpace(r) {
			if b.pending != '\n' {
				b.pending = ' '
			}
			continue
		}
		wrapsJapanese := b.pending == '\n' && (isWide(r) || isWide(b.last))
		if b.pending != 0 && b.text.Len() > 0 && !wrapsJapanese {
			b.text.WriteByte(' ')
		}
		if len(b.lines) == 0 || b.lines[len(b.lines)-1].value != line {
			b.lines = append(b.lines, mark[int]{b.text.Len(), line})
		}
		b.text.WriteRune(r)
		b.last, b.pending = r, 0
	}
}

var addressOrNote = sync.OnceValue(func() *regexp.Regexp {
	const address = `(?:\b[a-zA-Z][a-zA-Z0-9+]*://|\bwww\.|\bmailto:)[!#-;=?-Z\\^-~]*[\w/=#&%+~-]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+`
	return regexp.MustCompile(address + `|\[\^([^\s\[\]]+)\]`)
})

// prose is write for text that may hold addresses and footnote references.
func (b *builder) prose(text string, line int) {
	done := 0
	if strings.ContainsAny(text, ":@^") || strings.Contains(text, "www.") {
		for _, found := range addressOrNote().FindAllStringSubmatchIndex(text, -1) {
			b.write(text[done:found[0]], line)
			if done = found[1]; found[2] >= 0 {
				b.note(text[found[2]:found[3]], line)
			} else {
				b.write(Gap, line)
			}
		}
	}
	b.write(text[done:], line)
}

func (b *builder) note(label string, line int) {
	if len(b.lines) == 0 {
		b.lines = append(b.lines, mark[int]{0, line})
	}
	b.notes = append(b.notes, mark[string]{b.text.Len(), label})
}

func (b *builder) inlineCode(code string, line int) {
	b.write(Gap, line)
	b.code = append(b.code, mark[string]{b.text.Len(), code})
}

func (b *builder) wrap() { b.pending = '\n' }

func (b *builder) forceBreak() {
	b.breaks = append(b.breaks, b.text.Len())
	b.wrap()
}

// appendTo completes block, adds it to blocks unless it is empty, and starts afresh.
func (b *builder) appendTo(blocks []Block, block Block) []Block {
	defer func() { *b = builder{} }()
	if len(b.lines) == 0 {
		return blocks
	}
	block.Text, block.lines, block.Line = b.text.String(), b.lines, b.lines[0].value
	for _, note := range b.notes {
		block.Notes = append(block.Notes, note.value)
	}
	start := 0
	for _, end := range sentenceEnds(block.Text, b.breaks) {
		text := strings.TrimLeft(block.Text[start:end], " ")
		notes, code := takeUpTo(&b.notes, end), takeUpTo(&b.code, end)
		if strings.ContainsFunc(text, isWordRune) {
			sentence := Sentence{Kind: block.Kind, Text: text, Line: block.LineAt(end - len(text)), Notes: notes, Code: code}
			block.Sentences = append(block.Sentences, sentence)
		} else if count := len(block.Sentences); count > 0 {
			block.Sentences[count-1].Notes = append(block.Sentences[count-1].Notes, notes...)
		}
		start = end
	}
	return append(blocks, block)
}

func takeUpTo(marks *[]mark[string], end int) []string {
	var values []string
	for ; len(*marks) > 0 && (*marks)[0].at <= end; *marks = (*marks)[1:] {
		values = append(values, (*marks)[0].value)
	}
	return values
}

// tidy gives a text LF line ends and no byte order mark.
func tidy(text string) string {
	text = strings.TrimPrefix(strings.ToValidUTF8(text, string(utf8.RuneError)), "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
