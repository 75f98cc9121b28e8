package lessons

import (
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

// Any text may be imported, and each lesson in it must make a case that can be read.
func FuzzAnyText(f *testing.F) {
	f.Add("---\ntitle: Rounding\n---\n## Mistake\n- Problem: it broke (twice. Or more\n- Fix: never round `a.b`.\n")
	f.Add("| 失敗 | 対策 |\n|-|-|\n| 「丸めた。 | 丸めない。 |\n\n- Always check.\n")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := Read(text)
		for _, lesson := range found {
			written := casefile.Format(lesson.Case("notes.md", "2026-01-01"), "en")
			if _, err := casefile.Parse(written); err != nil {
				t.Fatalf("%v in:\n%s", err, written)
			}
		}
	})
}
