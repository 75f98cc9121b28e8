package prose

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

const (
	hiddenElements = " script style pre code kbd samp svg rt "
	inlineElements = " a abbr b cite code del em font i img ins kbd mark q rt ruby s samp small span strong sub sup time u wbr "
)

var markup = lazy.Regexp(`(?s)<!--.*?(?:-->|\z)|<[/!?]?[a-zA-Z](?:"[^"]*"|'[^']*'|[^<>])*>`)

// tag returns a tag's name, and notes whether what follows it is hidden.
func (r *reader) tag(tag string) string {
	name := strings.ToLower(strings.TrimLeft(tag, "</"))
	name = name[:len(name)-len(strings.TrimLeftFunc(name, isWordRune))]
	switch closes := strings.HasPrefix(tag, "</"); {
	case closes && name == r.hidden:
		r.hidden = ""
	case !closes && r.hidden == "" && listed(hiddenElements, name) && !strings.HasSuffix(tag, "/>"):
		r.hidden = name
	}
	return name
}

// html keeps the words that a browser would show of a block of HTML.
func (r *reader) html(node *ast.HTMLBlock, outer Block) {
	source := string(node.Lines().Value(r.source))
	if node.HasClosure() {
		source += string(node.ClosureLine.Value(r.source))
	}
	var b builder
	shape, line, done := outer, r.lineOf(node.Lines().At(0).Start), 0
	r.hidden = ""
	for _, found := range append(markup().FindAllStringIndex(source, -1), []int{len(source), len(source)}) {
		for piece := range strings.Lines(source[done:found[0]]) {
			if r.hidden == "" {
				b.prose(html.UnescapeString(piece), line)
			}
			if strings.HasSuffix(piece, "\n") {
				b.wrap()
				line++
			}
		}
		tag := source[found[0]:found[1]]
		line, done = line+strings.Count(tag, "\n"), found[1]
		if name := r.tag(tag); name == "br" {
			b.forceBreak()
		} else if tag == "" || name != "" && !listed(inlineElements, name) {
			r.document.Blocks = b.appendTo(r.document.Blocks, shape)
			if shape = outer; !strings.HasPrefix(tag, "</") {
				shape = shapeOf(name, outer)
			}
		}
	}
}

func shapeOf(element string, outer Block) Block {
	switch element {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return Block{Kind: Heading, Level: int(element[1] - '0')}
	case "li":
		return Block{Kind: ListItem, Level: 1}
	case "td", "th":
		return Block{Kind: Cell}
	case "blockquote":
		return Block{Kind: Quote}
	}
	return outer
}
