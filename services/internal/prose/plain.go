package prose

import (
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

var (
	bullet     = lazy.Regexp(`^(?:[-*+]\s+|\d{1,2}[.)]\s+|[•・●■]\s*)`)
	definition = lazy.Regexp(`^\[\^([^\s\[\]]+)\]:\s*(.*)`)
)

// ParsePlain reads text in which indentation and signs are no markup. Blank
// lines part its paragraphs; bullets and footnotes are still recognised.
func ParsePlain(text string) Document {
	var (
		document Document
		block    Block
		b        builder
	)
	next := func(following Block) { document.Blocks, block = b.appendTo(document.Blocks, block), following }
	for i, line := range strings.Split(tidy(text), "\n") {
		line = strings.TrimSpace(line)
		if found := definition().FindStringSubmatch(line); found != nil {
			document.Footnotes = append(document.Footnotes, Footnote{Label: found[1], Source: found[2], Line: i + 1})
			line = ""
		}
		if marker := bullet().FindString(line); marker != "" {
			next(Block{Kind: ListItem, Level: 1})
			line = line[len(marker):]
		} else if line == "" {
			next(Block{})
		}
		b.prose(line, i+1)
		b.wrap()
	}
	next(Block{})
	return document
}
