package prose

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// markdown leaves out goldmark's handling of footnote references, which drops
// the undefined and the unused, and those are what a gate must report.
var markdown = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(boundedBlocks(append(parser.DefaultBlockParsers(), util.Prioritized(extension.NewFootnoteBlockParser(), 999)))...),
		parser.WithInlineParsers(boundedInlines(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500)))...),
		parser.WithInlineParsers(util.Prioritized(referenceParser{}, 101)),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(),
			util.Prioritized(denseTables{extension.NewTableParagraphTransformer()}, 200))...),
	)
})

var frontMatter = lazy.Regexp(`\A(?:---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*["']?[\pL\pN_-]+["']?[ \t]*:(?s:.*?)\n)(?:---|\.\.\.)` +
	`|\+\+\+\n((?s:.*?)\n)\+\+\+)[ \t]*(?:\n|\z)`)

// ParseMarkdown reads Markdown, with tables, footnotes and front matter.
func ParseMarkdown(source string) Document {
	source = tidy(source)
	var r reader
	if found := frontMatter().FindStringSubmatch(source); found != nil {
		r.document.FrontMatter = found[1]
		r.frontMatter(found[1] + found[2])
		source = strings.Repeat("\n", strings.Count(found[0], "\n")) + source[len(found[0]):]
	}
	r.source = []byte(source)
	for at, c := range r.source {
		if c == '\n' {
			r.lineEnds = append(r.lineEnds, at)
		}
	}
	r.children(markdown().Parse(text.NewReader(r.source)), Block{})
	return r.document
}

type reader struct {
	source   []byte
	lineEnds []int
	document Document
	// hidden is the HTML element, such as code, whose content is being skipped.
	hidden string
}

func (r *reader) lineOf(offset int) int {
	before, _ := slices.BinarySearch(r.lineEnds, offset)
	return before + 1
}

func (r *reader) frontMatter(matter string) {
	for i, line := range strings.Split(matter, "\n") {
		if at := strings.IndexAny(line, ":="); at >= 0 && !strings.Contains(strings.TrimSpace(line[:at]), " ") {
			line = line[at+1:]
		}
		var b builder
		b.prose(line, i+2)
		r.document.Asides = b.appendTo(r.document.Asides, Block{})
	}
}

// children reads the blocks in parent, which are like shape unless they say otherwise.
func (r *reader) children(parent ast.Node, shape Block) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			r.leaf(node, Block{Kind: Heading, Level: node.Level})
		case *ast.Paragraph, *ast.TextBlock:
			r.leaf(node, shape)
		case *extended.TableCell:
			r.leaf(node, shape)
			shape.Column++
		case *extended.TableHeader, *extended.TableRow:
			r.children(node, Block{Kind: Cell, Row: shape.Row})
			shape.Row++
		case *ast.Blockquote:
			r.children(node, Block{Kind: Quote})
		case *ast.ListItem:
			r.children(node, Block{Kind: ListItem, Level: shape.Level + 1})
		case *ast.HTMLBlock:
			r.html(node, shape)
		case *extended.Footnote:
			r.footnote(node)
		default:
			r.children(node, shape)
		}
	}
}

func (r *reader) leaf(node ast.Node, shape Block) {
	var b builder
	r.hidden = ""
	emphasis, ok := node.FirstChild().(*ast.Emphasis)
	shape.Bold = ok && emphasis.Level == 2 && node.ChildCount() == 1
	r.inlines(&b, node)
	r.document.Blocks = b.appendTo(r.document.Blocks, shape)
}

func (r *reader) footnote(node *extended.Footnote) {
	var lines []string
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		for i := range child.Lines().Len() {
			segment := child.Lines().At(i)
			lines = append(lines, string(bytes.TrimSpace(segment.Value(r.source))))
		}
	}
	r.document.Footnotes = append(r.document.Footnotes, Footnote{Label: string(node.Ref), Source: strings.Join(lines, "\n"), Line: r.lineOf(node.Pos())})
}
