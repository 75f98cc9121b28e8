package prose

import (
	"strings"
	"testing"
)

func TestMarkupPastItsBoundsIsReadAsText(t *testing.T) {
	for name, c := range map[string]struct{ before, kept string }{
		"nested quotes":  {strings.Repeat("> ", 200), "> >"},
		"nested lists":   {strings.Repeat("- ", 200), "- -"},
		"emphasis":       {strings.Repeat("*a* ", maxMarks), "*a*"},
		"a sparse table": {strings.Repeat("|a", 200) + "\n" + strings.Repeat("|-", 200) + "\n" + strings.Repeat("b\n", 200), "|a|a"},
	} {
		blocks := ParseMarkdown(c.before + "game-changer\n\nThe *next* block.").Blocks
		if len(blocks) != 2 || !strings.Contains(blocks[0].Text, c.kept) || !strings.HasSuffix(blocks[0].Text, "game-changer") || blocks[1].Text != "The next block." {
			t.Errorf("%s: got %.300v", name, blocks[:min(2, len(blocks))])
		}
	}
}
