package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type scoredVerdict struct {
	verdict
	Score float64
}

func TestTheWritingGatesWorkAloneOnFilesAnywhere(t *testing.T) {
	p := newProject(t, nil)
	post, guide := filepath.Join(p.box, "post.md"), filepath.Join(repoRoot, "examples/content/en/brand.yaml")
	p.write(post, "# Dry soil\n\nPotling tells you when to water.\nWe keep it `smart`.\n")
	p.run(0, "gate", "readability", post, "--set", "max_grade=6")
	p.run(0, "gate", "banned_phrases", post, "--set", "guide="+guide)
	equal(t, decode[scoredVerdict](t, p.run(0, "gate", "brand_voice", post, "--set", "guide="+guide, "--json").out()).Score, 10)
	contains(t, p.run(1, "gate", "readability", post, "--set", "min_grade=9").out(), "below 9")
	contains(t, p.run(1, "gate", "banned_phrases", post).out(), "no phrase to look for")

	p.write(".loop-memory/negative-cases/CASE-001-nagging.md", "# Case: Readers felt nagged\n- **Banned:** told you\n")
	finding := decode[verdict](t, p.run(1, "gate", "banned_phrases", post, "--json").out()).Findings[0]
	contains(t, finding.Message, `"tells you"`, "CASE-001-nagging.md")
	equal(t, finding.Line, 3)

	p.write(post, "Potling is the smartest gadget!\n")
	refused := decode[scoredVerdict](t, p.run(1, "gate", "brand_voice", post, "--set", "guide="+guide, "--json").out())
	equal(t, refused.Score, 4)
	equal(t, len(refused.Details["items"].([]any)), 7)
}

// The file has a line {article, level_rank, text} for each level of each article.
func TestReadabilityOrdersGradedArticles(t *testing.T) {
	path := os.Getenv("GRADED_ARTICLES")
	if path == "" {
		t.Skip("set GRADED_ARTICLES to measure readability; see docs/content.md")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p, grades := newProject(t, nil), map[string][3]float64{}
	for line := range strings.Lines(string(data)) {
		level := decode[struct {
			Article, Text string
			Rank          int `json:"level_rank"`
		}](t, line)
		p.write("article.md", level.Text)
		levels := grades[level.Article]
		levels[level.Rank] = decode[scoredVerdict](t, p.run(0, "gate", "readability", "article.md", "--set", "max_grade=100", "--json").out()).Score
		grades[level.Article] = levels
	}
	ordered := 0
	for article, levels := range grades {
		if levels[0] < levels[1] && levels[1] < levels[2] {
			ordered++
		} else {
			t.Logf("%s: %v", article, levels)
		}
	}
	t.Logf("%d of %d articles are in order", ordered, len(grades))
	if ordered == 0 || 100*ordered < 95*len(grades) {
		t.Error("that is under 95%")
	}
}
