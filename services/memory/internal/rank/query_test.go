package rank

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestJapaneseSpellingsMeet(t *testing.T) {
	for written, asked := range map[string]string{
		"サーバー": "ｻｰﾊﾞ", "ユーザの一覧": "ユーザー", "ウィンドウ": "ウインドウ", "ヴァリデーション": "バリデーション", "インターフェイス": "インターフェース",
		"申し込み": "申込", "振込": "振り込み", "りんご": "リンゴ", "丸めた": "丸める", "３ヶ月": "3か月",
	} {
		if got := search([]Document{{Title: "請求書"}, {Title: written}}, asked, ""); !slices.Equal(got, []int{1}) {
			t.Errorf("%s found %v, want %s", asked, got, written)
		}
	}
}

func TestALongGoalDoesNotDrownTheFailure(t *testing.T) {
	goal := "Migrate the warehouse inventory dashboard to the regional schema with supplier, pallet, forklift, barcode and shipment tables"
	documents := []Document{
		{Title: "Regional warehouse dashboard", Trigger: goal},
		{Title: "Pallet barcode shipment tables", Trigger: "supplier schema of the warehouse inventory"},
		{Title: "Two writers", Body: "sqlite: database is locked"},
	}
	got := given(documents, Query{Text: strings.Repeat(goal+"\n", 20), Failure: "sqlite: database is locked"})
	if len(got) != 3 || got[2] != 1 {
		t.Errorf("got %v; want the failure's case level with the goal's best", got)
	}
}

func TestAToolsWordingIsNoSharedFailure(t *testing.T) {
	documents := []Document{{Title: `poem.txt does not contain "autumn"`, Body: "The command exited with status 1. Error: test failed"}}
	for _, failure := range []string{`ledger.csv does not contain "balance"`, "exit status 1\nFAIL: the test failed with an error"} {
		if got := given(documents, Query{Text: "reconcile accounts", Failure: failure}); got != nil {
			t.Errorf("%q matched", failure)
		}
	}
}

func TestACaseIsFoundByTheFilesInItsDiff(t *testing.T) {
	var documents []Document
	for _, file := range []string{"billing/tax.go", "cmd/ledger/main.go", "deploy/Dockerfile", "docs/請求書.md", "out.txt"} {
		documents = append(documents, Document{Title: "Refused", Code: fmt.Sprintf("--- a/%s\n+++ b/%[1]s\n@@ -1 +1 @@\n", file)})
	}
	for file, want := range map[string][]int{
		"billing/tax.go": {0}, `src\billing\Tax.go`: {0}, "billing/invoice.go": nil,
		"cmd/ledger/main.go": {1}, "cmd/mailer/main.go": nil, "deploy/Dockerfile": {2}, "docs/請求書.md": {3}, "out.txt": nil,
	} {
		if got := given(documents, Query{Text: "speed up startup", Files: []string{file}}); !slices.Equal(got, want) {
			t.Errorf("%s found %v, want %v", file, got, want)
		}
	}
}

func TestAnUpdatedIndexRanksAsANewOne(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("cart token ledger cookie parser socket 端数")), 1, 4)
	type result struct {
		score float64
		faint bool
	}
	results := func(x *Index, text string) map[int]result {
		found := map[int]result{}
		x.Search(Query{Text: text}, func(m Match) { found[m.Document] = result{m.Score, m.Faint()} })
		return found
	}
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return strings.Join(words.Draw(t, "words"), " ") }
		index := NewIndex(nil)
		for step := range 12 {
			var documents []*Terms
			var was []int32
			for i, kept := range index.documents {
				if rapid.IntRange(0, 9).Draw(t, "fate") < 9 {
					documents, was = append(documents, kept), append(was, int32(i))
				}
			}
			for range rapid.IntRange(0, 40/(1+step*step)+1).Draw(t, "new") {
				at := rapid.IntRange(0, len(was)).Draw(t, "place")
				documents, was = slices.Insert(documents, at, NewAnalyzer().Analyze(Document{Title: text(), Body: text()})), slices.Insert(was, at, -1)
			}
			index = index.Next(documents, was)
			if query := text(); !maps.Equal(results(index, query), results(NewIndex(documents), query)) {
				t.Fatalf("for %q, got %v, want %v", query, results(index, query), results(NewIndex(documents), query))
			}
		}
	})
}

func TestMeaningReordersAndAddsButGivesNothingFar(t *testing.T) {
	documents := []Document{{Title: "cart cart total"}, {Title: "cart total sum"}, {Title: "basket"}, {Title: "roses"}}
	near := []Neighbour{{1, 0.7, 0.6}, {2, 0.6, 0.5}, {3, 0.1, 0.1}}
	if got := given(documents, Query{Text: "cart", NearText: near}); !slices.Equal(got, []int{1, 0, 2}) {
		t.Errorf("got %v", got)
	}
	if got := given(documents, Query{Text: "cart", NearText: []Neighbour{{1, 0.2, -0.1}}}); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("with nothing near, got %v", got)
	}
}

func TestLongTextsOfOneFieldAreNotRelatedByThatAlone(t *testing.T) {
	words := func(prefix string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("%s%d ", prefix, i)
		}
		return text
	}
	documents := []Document{{Title: "Other", Body: words("field", 12) + words("other", 80)}, {Title: words("field", 5)}}
	if got := search(documents, words("field", 12)+words("goal", 80), ""); !slices.Equal(got, []int{1}) {
		t.Errorf("got %v", got)
	}
}
