package source

import (
	"bytes"
	"mime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var metaCharset = lazy.Regexp(`(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)`)

// declaredEncoding returns the encoding that a server or a page names, unless
// the bytes show that the page was saved again in another.
func declaredEncoding(content []byte, kind Kind, contentType string) encoding.Encoding {
	_, parameters, _ := mime.ParseMediaType(contentType)
	label := parameters["charset"]
	if found := metaCharset().FindSubmatch(content[:min(len(content), 8<<10)]); label == "" && kind == HTML && found != nil {
		label = string(found[1])
	}
	declared, name := charset.Lookup(label)
	if strings.HasPrefix(name, "utf-") || bytes.IndexByte(content, 0) >= 0 || utf8.Valid(content) && name != "iso-2022-jp" {
		return nil
	}
	return declared
}

var (
	unseen = strings.Fields("script style template noscript svg rt rp iframe select")
	inline = strings.Fields(`a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q rb ruby s samp small span
		strong time tt u var wbr`)
	spaces     = lazy.Regexp(`[ \t\r\n\f]+`)
	blankLines = lazy.Regexp(` *\n[ \n]*`)
)

// htmlText returns what a reader sees: a line for each block or table row.
func htmlText(page string) string {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return ""
	}
	var out strings.Builder
	writeNode(&out, root)
	return strings.TrimSpace(blankLines().ReplaceAllString(strings.ReplaceAll(out.String(), "  ", " "), "\n")) + "\n"
}

func writeNode(out *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		out.WriteString(spaces().ReplaceAllString(node.Data, " "))
		return
	}
	if node.Type == html.CommentNode || slices.Contains(unseen, node.Data) || slices.ContainsFunc(node.Attr, hides) {
		return
	}
	gap := "\n"
	switch {
	case node.Data == "sup" && isNoteMark(node):
		return
	case node.Data == "td", node.Data == "th", node.Data == "sup":
		gap = " "
	case slices.Contains(inline, node.Data), node.Data == "sub", strings.Contains(node.Data, ":"): // such as inline XBRL
		gap = ""
	}
	out.WriteString(gap)
	for child := range node.ChildNodes() {
		writeNode(out, child)
	}
	out.WriteString(gap)
}

func hides(attribute html.Attribute) bool {
	return attribute.Key == "hidden" || attribute.Key == "style" && strings.Contains(strings.ReplaceAll(attribute.Val, " ", ""), "display:none")
}

// isNoteMark tells a link to a footnote, which nobody quotes, from an exponent.
func isNoteMark(sup *html.Node) bool {
	for node := range sup.Descendants() {
		if node.Type == html.ElementNode && node.Data == "a" {
			return true
		}
	}
	return false
}
