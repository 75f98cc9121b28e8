package likeness_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/memory/internal/likeness"
)

type pair struct {
	held, offered likeness.Lesson
	line          string
	same          bool
}

func lessonOf(line string) likeness.Lesson {
	fields := append(strings.Split(line, "|"), "")
	rules := func(field string) []string {
		return strings.FieldsFunc(strings.TrimSpace(field), func(r rune) bool { return r == ';' })
	}
	return likeness.Lesson{Title: fields[0], Trigger: fields[1], Do: rules(fields[2]), Dont: rules(fields[3]), Pattern: fields[4]}
}

func pairsIn(t *testing.T, file string) (pairs []pair) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var held likeness.Lesson
	for line := range strings.Lines(string(text)) {
		switch line[0] {
		case '=':
			held = lessonOf(line[2:])
		case '+', '-':
			pairs = append(pairs, pair{held, lessonOf(line[2:]), strings.TrimSpace(line), line[0] == '+'})
		}
	}
	return pairs
}

// merges goes through an Index, as Save does.
func merges(held, offered likeness.Lesson) bool {
	var index likeness.Index[string]
	index.Add("held", held)
	reading := likeness.Read(offered)
	return len(index.Candidates(reading, func(string) bool { return true })) == 1 && reading.Repeats(likeness.Read(held))
}

// Run with -v for the figures in docs/repeats.md.
func TestLabelledPairs(t *testing.T) {
	for file, least := range map[string]int{"develop.txt": 1, "heldout.txt": 1} {
		var merged, total [2]int
		for _, p := range pairsIn(t, file) {
			got := merges(p.held, p.offered)
			if got != likeness.Read(p.offered).Repeats(likeness.Read(p.held)) {
				t.Errorf("the index hid %s", p.line)
			}
			row := 0
			switch {
			case !p.same:
				if row = 1; got {
					t.Errorf("wrongly merged %s", p.line)
				}
			case !got:
				t.Logf("missed %s", p.line)
			}
			if total[row]++; got {
				merged[row]++
			}
		}
		t.Logf("%s: merged %d of %d rewordings, and %d of %d different lessons", file, merged[0], total[0], merged[1], total[1])
		if merged[0] < least {
			t.Errorf("%s: fewer than %d rewordings were merged", file, least)
		}
	}
}

func TestAnyLessonRepeatsItselfAndNeverItsNegation(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 21)) //nolint:gosec // Seeded on purpose.
	pieces := strings.Fields("use cache the by is caused before prefer to 5s - , ` \" 「 」 != --force a.b を に 無効 キャッシュ ー する 前 \xff é 😀")
	text := func() string {
		words := []string{"logs"}
		for range random.IntN(9) {
			words = append(words, pieces[random.IntN(len(pieces))])
		}
		return strings.Join(words, " ")
	}
	for range 1000 {
		title, rule := text(), text()
		lesson := likeness.Lesson{Title: title, Do: []string{rule}}
		if !merges(lesson, lesson) {
			t.Errorf("%q does not repeat itself", lesson)
		}
		for _, opposite := range []likeness.Lesson{{Title: title, Dont: []string{rule}}, {Title: title, Do: []string{"never " + rule}}} {
			if merges(lesson, opposite) || merges(opposite, lesson) {
				t.Errorf("%q was merged with %q", lesson, opposite)
			}
		}
	}
}
