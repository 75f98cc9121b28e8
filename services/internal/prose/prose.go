// Package prose finds what a reader reads in a Markdown or plain text, in
// English or Japanese: its blocks and sentences, each with its source line,
// and none of its code, addresses or markup.
package prose

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Gap stands in a text where inline code or an address was left out, so that
// the words on either side do not meet.
const Gap = "\uFFFC"

// Kind is the part that a block plays in its document.
type Kind int

// A block is of the innermost kind that applies.
const (
	Paragraph Kind = iota
	Heading
	ListItem
	Cell
	Quote
)

// Document is a text's prose. Lines count from 1.
type Document struct {
	// Blocks are the body, in order.
	Blocks []Block
	// Asides are published but not read with the body: the values of the front
	// matter, and the descriptions of images.
	Asides []Block
	// Footnotes are all the definitions in order, unused and repeated ones too.
	Footnotes []Footnote
	// FrontMatter is the YAML between the opening fences. It starts on line 2.
	FrontMatter string
}

// Footnote is a definition, `[^Label]: Source`.
type Footnote struct {
	Label string
	// Source is as written, markup and all, with a line feed where it wraps.
	Source string
	Line   int
}

// Block is a paragraph or the like, with wrapped lines joined.
type Block struct {
	Kind Kind
	// Level is a heading's, from 1, or how many lists a list item is in.
	Level int
	// Row and Column place a cell, from 0. Row 0 is the table's head.
	Row, Column int
	// Bold says that all of it is in bold.
	Bold bool
	Text string
	Line int
	// Sentences is empty if the block holds only notes, code or signs.
	Sentences []Sentence
	// Notes are the labels of all its footnote references, defined or not.
	Notes []string

	// lines says at which offset of Text each source line begins.
	lines []mark[int]
}

// Sentence is one sentence of a block, or a fragment such as a heading.
type Sentence struct {
	Kind Kind
	Text string
	Line int
	// Notes are the labels of the footnote references in it or just after it.
	Notes []string
	// Code holds the inline code that was left out of it.
	Code []string
}

// mark ties a value to an offset in a block's text.
type mark[T any] struct {
	at    int
	value T
}

// Parse reads a file's text, as plain text if its name says so and else as Markdown.
func Parse(name, text string) Document {
	if slices.Contains([]string{".txt", ".text", ".eml"}, strings.ToLower(path.Ext(name))) {
		return ParsePlain(text)
	}
	return ParseMarkdown(text)
}

// Sentences returns the body's sentences in order: all, or those of some kinds.
func (d Document) Sentences(kinds ...Kind) []Sentence {
	var sentences []Sentence
	for _, block := range d.Blocks {
		if len(kinds) == 0 || slices.Contains(kinds, block.Kind) {
			sentences = append(sentences, block.Sentences...)
		}
	}
	return sentences
}

// LineAt returns the source line of a byte of Text.
func (b Block) LineAt(offset int) int {
	after, _ := slices.BinarySearchFunc(b.lines, offset+1, func(line mark[int], at int) int { return line.at - at })
	if after == 0 {
		return b.Line
	}
	return b.lines[after-1].value
}

// Excerpt returns the start of the sentence, for a message.
func (s Sentence) Excerpt() string {
	limit := 80
	if LanguageOf(s.Text) == Japanese {
		limit = 40
	}
	text := []rune(strings.ReplaceAll(s.Text, Gap, "…"))
	if len(text) <= limit {
		return string(text)
	}
	return strings.TrimRightFunc(string(text[:limit]), unicode.IsSpace) + "…"
}
