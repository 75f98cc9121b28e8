package prose

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time or memory over some markup that nobody writes.
// Past these bounds such markup is read as plain text, so gates still see every word.
const (
	maxNesting = 64
	// maxMarks is for one kind of inline markup in one block.
	maxMarks = 1000
	// A table's short rows are padded. It may have this many more cells than bytes.
	spareCells = 1000
)

func boundedBlocks(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		if p.Value == parser.NewBlockquoteParser() || p.Value == parser.NewListParser() || p.Value == extension.NewFootnoteBlockParser() {
			parsers[i].Value = shallow{p.Value.(parser.BlockParser)}
		}
	}
	return parsers
}

type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	// Directly in a list, the list's parser must still be asked, to make way for the next item.
	if parent.Kind() != ast.KindList && depthOf(parent) >= maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

func depthOf(node ast.Node) (depth int) {
	for ; node.Parent() != nil; node = node.Parent() {
		depth++
	}
	return depth
}

func boundedInlines(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		parsers[i].Value = rationed{p.Value.(parser.InlineParser), parser.NewContextKey()}
	}
	return parsers
}

type rationed struct {
	parser.InlineParser
	tries parser.ContextKey
}

func (r rationed) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	tries, _ := pc.Get(r.tries).(int)
	if tries >= maxMarks {
		return nil
	}
	pc.Set(r.tries, tries+1)
	return r.InlineParser.Parse(parent, block, pc)
}

func (r rationed) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	pc.Set(r.tries, nil)
	if closer, ok := r.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}

type denseTables struct{ parser.ParagraphTransformer }

func (d denseTables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, columns, size := node.Lines(), 0, 0
	for i := range lines.Len() {
		line := lines.At(i)
		columns, size = max(columns, bytes.Count(line.Value(reader.Source()), []byte("|"))), size+line.Len()
	}
	if columns*lines.Len() <= size+spareCells {
		d.ParagraphTransformer.Transform(node, reader, pc)
	}
}
