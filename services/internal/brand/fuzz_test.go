package brand

import (
	"math"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/prose"
)

// A guide is refused by its name, or else scores from 0 to 10.
func FuzzParse(f *testing.F) {
	f.Add(plainSource)
	f.Add("---\nperson: second\n---\n## Words to avoid\n- synergy (say teamwork)\n\n| Use | Not |\n|-|-|\n| buy | purchase |\n")
	f.Add("## 禁止語\n- 「最高」\n\n一文は60文字以内。")
	document := prose.ParseMarkdown("We purchase synergy! 最高です。")
	f.Fuzz(func(t *testing.T, text string) {
		guide, err := Parse("guide", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "guide:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		if score, err := guide.Score(document); err == nil && (score.Points < 0 || score.Points > Top || math.IsNaN(score.Points)) {
			t.Fatalf("scored %+v", score)
		}
	})
}
