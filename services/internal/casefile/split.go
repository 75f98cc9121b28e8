package casefile

import "strings"

// Starts returns the line on which each case in a text begins, from 1. It
// returns none unless the text plainly follows the template, since any Markdown
// with a heading parses.
func Starts(text string) []int {
	p := parser{watching: true}
	if _, err := p.parse([]byte(text)); err != nil {
		return nil
	}
	starts, level, templated := []int{1}, -1, map[label]int{}
	titled := false
	for _, seen := range p.sightings {
		name := strings.TrimRight(fold(seen.name), "0123456789-#")
		isTitle := seen.label == titleLabel && !seen.bullet && (name == "case" || name == "ケース")
		switch {
		case level < 0 && seen.taken && (seen.level > 0 || seen.label == titleLabel):
			level, titled = seen.level, isTitle
		case titled && isTitle && seen.level == level:
			starts = append(starts, seen.number)
		case seen.label == triggerLabel || seen.label.isSection():
			if name == fold(labels[seen.label][0]) || name == fold(labels[seen.label][1]) {
				templated[seen.label]++
			}
		}
	}
	if titled || len(templated) > 0 && max(templated[triggerLabel], templated[patternLabel], templated[lessonsLabel]) == 1 {
		return starts
	}
	return nil
}
