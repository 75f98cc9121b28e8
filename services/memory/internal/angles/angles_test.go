package angles

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func sizes(texts []string) (all []int) {
	for _, angle := range Group(texts) {
		all = append(all, len(angle.Loops))
	}
	slices.Sort(all)
	return all
}

// letters writes 30 of each template, to leads that differ.
func letters(templates ...string) (texts []string) {
	for i := range 30 * len(templates) {
		lead := i / len(templates)
		texts = append(texts, fmt.Sprintf(templates[i%len(templates)], fmt.Sprint("Lead", i), []string{"bakery", "clinic", "garage"}[lead%3]))
	}
	return texts
}

func TestLettersAreGroupedByWhatTheySayAndNotToWhom(t *testing.T) {
	const footer = " We make rota software for small teams, and it takes an afternoon to set up. Would a short call next week suit you?"
	for name, templates := range map[string][]string{
		"one":         {"Congratulations to %s on the new depot.%.0s"},
		"boilerplate": {"%s just raised money for its %s." + footer, "I saw that %s is hiring night staff at its %s." + footer},
		"japanese":    {"%s様、%sの新規開店おめでとうございます。", "%s様、%sの夜勤の人手不足でお困りではありませんか。", "%s様、%s向けの割引は今月末までです。"},
	} {
		if got := sizes(letters(templates...)); !slices.Equal(got, slices.Repeat([]int{30}, len(templates))) {
			t.Errorf("%s: groups of %v", name, got)
		}
	}
	// Nothing tells a recurring fact about leads from a choice of words.
	if got := sizes(letters("Congratulations to %s on the new %s.")); !slices.Equal(got, []int{10, 10, 10}) {
		t.Errorf("letters that differ only in their trade made groups of %v", got)
	}
	chosen := slices.Repeat([]string{"Save 10% on hosting for a whole year", "Save 20% on hosting for a whole year", "save 20% on hosting, for a whole year!", "a", "b", "c"}, 6)
	if got := sizes(chosen); !slices.Equal(got, []int{6, 6, 6, 6, 12}) {
		t.Errorf("texts that were chosen word for word made groups of %v", got)
	}
	if got := sizes([]string{"", "!", "apples", "pears"}); !slices.Equal(got, []int{1, 1, 2}) {
		t.Errorf("odd texts made groups of %v", got)
	}
}

func TestEachObjectionIsAnAngle(t *testing.T) {
	texts := letters("# Objections\n## 1. It costs too much\nNot for %s.\n## 2. We have a tool\nA %s can switch.", "## It costs too much\nFor %s, no.\n## There is no time\nA %s needs an hour.")
	if got := sizes(texts); !slices.Equal(got, []int{30, 30, 60}) {
		t.Errorf("groups of %v", got)
	}
}

func TestOnlyAClearGapIsBlamed(t *testing.T) {
	for _, c := range []struct {
		low, high Count
		compared  int
		want      bool
	}{
		// One-sided, these have p = 0.0098 and 0.064.
		{Count{20, 1}, Count{20, 8}, 5, true},
		{Count{20, 1}, Count{20, 8}, 6, false},
		{Count{20, 2}, Count{20, 7}, 1, false},
		{Count{9, 0}, Count{90, 90}, 1, false},
		{Count{100000, 10000}, Count{100000, 11000}, 2, false},
		{Count{50, 0}, Count{50, 0}, 2, false},
	} {
		if got := clearlyBelow(c.low, c.high, c.compared); got != c.want {
			t.Errorf("%+v gave %v", c, got)
		}
	}
}

func TestBadAnglesDoNotHideEachOther(t *testing.T) {
	// Each angle has 20 loops, and so many yeses.
	for _, c := range []struct {
		yeses, blamed []int
		unwanted      bool
	}{
		{yeses: []int{10, 1, 1}, blamed: []int{1, 1}},
		{yeses: []int{12, 0, 0, 0}, blamed: []int{0, 0, 0}},
		{yeses: []int{10, 10, 1}, blamed: []int{1}},
		{yeses: []int{0, 9, 9}, blamed: []int{9, 9}, unwanted: true},
		// One that shines does not make the ordinary ones bad.
		{yeses: []int{19, 8, 8, 8, 8, 8}},
	} {
		var texts []string
		var yes []bool
		for i := range 20 * len(c.yeses) {
			texts, yes = append(texts, fmt.Sprint("angle", i/20)), append(yes, i%20 < c.yeses[i/20])
		}
		var blamed []int
		for _, rated := range Rate(texts, yes, c.unwanted) {
			if rated.Underperforms {
				blamed = append(blamed, rated.Own.Yes)
			}
		}
		if !slices.Equal(blamed, c.blamed) {
			t.Errorf("of %v, %v were blamed", c.yeses, blamed)
		}
	}
}

func TestEqualAnglesAreRarelyBlamed(t *testing.T) {
	random, blamed := rand.New(rand.NewPCG(1, 2)), 0 //nolint:gosec // a seeded simulation
	texts := slices.Repeat([]string{"price", "speed", "trust", "fear"}, 50)
	for range 200 {
		yes := make([]bool, len(texts))
		for i := range yes {
			yes[i] = random.Float64() < 0.2
		}
		if slices.ContainsFunc(Rate(texts, yes, false), func(rated Rated) bool { return rated.Underperforms }) {
			blamed++
		}
	}
	if blamed > 10 {
		t.Errorf("%d of 200 campaigns blamed an angle", blamed)
	}
}
