package prose

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

func (r *reader) inlines(b *builder, parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if _, isTag := node.(*ast.RawHTML); r.hidden != "" && !isTag {
			continue
		}
		switch inline := node.(type) {
		case *ast.Text:
			node = r.text(b, inline)
		case *reference:
			b.note(inline.label, r.lineOf(inline.at))
		case *ast.CodeSpan:
			if first, ok := inline.FirstChild().(*ast.Text); ok {
				last, _ := inline.LastChild().(*ast.Text)
				b.inlineCode(string(r.source[first.Segment.Start:last.Segment.Stop]), r.lineOf(first.Segment.Start))
			}
		case *ast.AutoLink:
			b.write(Gap, r.lineOf(inline.Pos()))
		case *ast.Image:
			var description builder
			r.inlines(&description, inline)
			r.document.Asides = description.appendTo(r.document.Asides, Block{})
		case *ast.RawHTML:
			if r.tag(string(inline.Segments.Value(r.source))) == "br" {
				b.forceBreak()
			}
		default:
			r.inlines(b, inline)
		}
	}
}

// text writes a run of text nodes as one, since the parser cuts an address at
// each underscore, and returns the last of them.
func (r *reader) text(b *builder, first *ast.Text) *ast.Text {
	last := first
	for !last.SoftLineBreak() && !last.HardLineBreak() {
		next, ok := last.NextSibling().(*ast.Text)
		if !ok || next.Segment.Start != last.Segment.Stop {
			break
		}
		last = next
	}
	// CommonMark leaves ** as text where it touches Japanese punctuation.
	written := bytes.ReplaceAll(r.source[first.Segment.Start:last.Segment.Stop], []byte("**"), nil)
	b.prose(html.UnescapeString(string(util.UnescapePunctuations(written))), r.lineOf(first.Segment.Start))
	if last.HardLineBreak() {
		b.forceBreak()
	} else if last.SoftLineBreak() {
		b.wrap()
	}
	return last
}

// reference is `[^label]`.
type reference struct {
	ast.BaseInline
	label string
	at    int
}

var kindReference = ast.NewNodeKind("FootnoteReference")

func (*reference) Kind() ast.NodeKind { return kindReference }

func (n *reference) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

type referenceParser struct{}

// Trigger includes ! because "Wow![^1]" would otherwise open an image.
func (referenceParser) Trigger() []byte { return []byte("![") }

func (referenceParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	const longest = 200
	line, segment := block.PeekLine()
	if bytes.HasPrefix(line, []byte("![^")) {
		block.Advance(1)
		return ast.NewTextSegment(segment.WithStop(segment.Start + 1))
	}
	if !bytes.HasPrefix(line, []byte("[^")) {
		return nil
	}
	label, _, closed := strings.Cut(string(line[2:min(len(line), longest)]), "]")
	if !closed || label == "" || strings.ContainsAny(label, " \t[") {
		return nil
	}
	block.Advance(len("[^]") + len(label))
	return &reference{label: label, at: segment.Start}
}
