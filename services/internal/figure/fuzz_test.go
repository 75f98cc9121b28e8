package figure

import "testing"

// A passage holds its own figures.
func FuzzFind(f *testing.F) {
	f.Add("Sales rose (120 - 100) / 100 = 20% to $1,200.5 million in May 2025.")
	f.Add("営業利益は▲３００万円、解約率は三割、一億二千万円。")
	f.Add("two hundred and five of 3-4k, or a third")
	f.Fuzz(func(t *testing.T, text string) {
		text = Fold(text)
		figures := Find(text)
		var evidence Evidence
		evidence.Add(text, figures)
		for _, found := range figures {
			if !evidence.Holds(found, false) {
				t.Errorf("%q does not hold its own %+v", text, found)
			}
		}
		evidence.Calculate(text)
	})
}
