package distil

import (
	"strings"
	"testing"
)

func TestAHarvestKeepsOneSection(t *testing.T) {
	const note = "# Tea\n\nBoil it.\nThen wait.\n\nMore.\n\n## **Angle**\nSlow is fine.\n### Why\nIt is.\n## 切り口\n急がない。\n"
	for names, want := range map[string]string{
		"top":      "# Tea\n\nBoil it.\nThen wait.",
		"angle":    "Slow is fine.\n### Why\nIt is.",
		"Hook|切り口": "急がない。",
		"missing":  strings.TrimSpace(note),
		"":         strings.TrimSpace(note),
	} {
		if got := strings.TrimSpace(sectionOf(note, names)); got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}
