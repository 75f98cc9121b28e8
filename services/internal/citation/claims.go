package citation

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentloop-dev/agentloop/services/internal/figure"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// claim is a sentence, or a row of a table.
type claim struct {
	prose.Sentence
	// parts are the sentence, or the cells, folded.
	parts []part
	// bold says that it is a whole paragraph in bold, which may stand for a heading.
	bold bool
}

type part struct{ text, heading string }

func claimsOf(document prose.Document, skip []string) []claim {
	var claims []claim
	skipping := false
	var head map[int]prose.Block
	for i, block := range document.Blocks {
		previous := document.Blocks[max(0, i-1)]
		sameRow := i > 0 && previous.Kind == prose.Cell && previous.Row == block.Row && previous.Column < block.Column
		// The cells of an HTML table have no place, so none of them is known for a heading.
		placed := sameRow || i+1 < len(document.Blocks) && document.Blocks[i+1].Kind == prose.Cell && document.Blocks[i+1].Row+document.Blocks[i+1].Column > 0
		switch {
		case block.Kind == prose.Heading:
			title := strings.Trim(figure.Fold(block.Text), "0123456789.: ")
			skipping = slices.ContainsFunc(skip, func(name string) bool { return strings.EqualFold(figure.Fold(name), title) })
		case skipping:
		case block.Kind != prose.Cell:
			for _, sentence := range block.Sentences {
				claims = append(claims, claim{sentence, []part{{text: withCode(sentence)}}, block.Bold && len(block.Sentences) == 1})
			}
		case block.Row == 0 && placed:
			if !sameRow {
				head = map[int]prose.Block{}
			}
			head[block.Column] = block
		default:
			if !sameRow {
				claims = append(claims, claim{Sentence: prose.Sentence{Kind: prose.Cell, Line: block.Line}})
			}
			claims[len(claims)-1].addCell(block, head[block.Column])
		}
	}
	return claims
}

func (c *claim) tooLarge() bool {
	size, figures := 0, 0
	for _, p := range c.parts {
		size += len(p.text)
	}
	if size = max(size, len(c.Text)); size > maxChecked || size <= maxFigures {
		return size > maxChecked
	}
	for _, p := range c.parts {
		figures += len(figure.Find(p.text))
	}
	return figures > maxFigures
}

func (c *claim) addCell(cell, head prose.Block) {
	c.Notes = append(append(c.Notes, cell.Notes...), head.Notes...)
	if len(c.Text) <= maxChecked {
		c.Text = strings.TrimPrefix(c.Text+" | "+cell.Text, " | ")
	}
	heading := figure.Fold(head.Text)
	if slices.Contains([]string{"#", "no", "no.", "id", "番号"}, strings.ToLower(heading)) {
		return
	}
	for _, sentence := range cell.Sentences {
		c.parts = append(c.parts, part{withCode(sentence), heading})
	}
}

// withCode puts back the inline code that is only figures and arithmetic.
func withCode(sentence prose.Sentence) string {
	texts := []string{figure.Fold(sentence.Text)}
	for _, code := range sentence.Code {
		if code = figure.Fold(code); !strings.ContainsFunc(figure.Without(code), unicode.IsLetter) {
			texts = append(texts, code)
		}
	}
	return strings.Join(texts, " ; ")
}
