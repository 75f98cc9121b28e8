package rank

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

// search returns the positions of the matches that are not faint, best first.
func search(documents []Document, text, context string) []int {
	return given(documents, Query{Text: text, Context: context})
}

func given(documents []Document, q Query) []int {
	analyzer := NewAnalyzer()
	var terms []*Terms
	for _, document := range documents {
		terms = append(terms, analyzer.Analyze(document))
	}
	var matches []Match
	NewIndex(terms).Search(q, func(m Match) {
		if !m.Faint() {
			matches = append(matches, m)
		}
	})
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	var order []int
	for _, match := range matches {
		order = append(order, match.Document)
	}
	return order
}

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"The carts were rounding":   "cart round",
		"localStorage":              "local storag localstorag",
		"LOCAL_STORAGE":             "local storag localstorag",
		"pkg/HTTPServer.go's URLs":  "/httpserver.go /pkg/httpserver.go pkg http server httpserver go url",
		"ＪＷＴの期限":                    "jwt の期 期 期限 限",
		"ﾄｰｸﾝ":                      "トー ーク クン トークン",
		strings.Repeat("QUJD", 100): "",
	} {
		var got []string
		NewAnalyzer().each(text, func(term string) { got = append(got, term) })
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

var memory = []Document{
	{Title: "Rounding each line loses a cent", Trigger: "Fix the bug in a cart's discount", Body: "The test failed.", Code: "applyCoupon(line)"},
	{Title: "Tokens in localStorage leaked", Trigger: "Keeping a session across reloads", Lessons: "Use an HttpOnly cookie."},
	{Title: "消費税の端数処理で合計がずれる", Trigger: "請求書のバグを修正する", Body: "明細ごとに丸めたため、テストが失敗した。"},
	{Title: "Reproducers weaken existing assertions", Body: "Seen twice."},
}

func TestOnlyRelevantDocumentsMatchHoweverFewThereAre(t *testing.T) {
	for query, want := range map[string]int{
		"Cart total is wrong when a discount applies": 0,
		"coupon":                                 0,
		"store the login token in local storage": 1,
		"cookies":                                1,
		"請求書の消費税が合わない":                           2,
		"税":                                      2,
		"Fix the bug that makes the parser test fail": -1,
		"ログイン画面のバグを修正してテストを追加する":                      -1,
		"what is it": -1,
		"":           -1,
	} {
		if got := search(memory, query, ""); want < 0 && got != nil || want >= 0 && !slices.Equal(got, []int{want}) {
			t.Errorf("%q matched %v, want %d", query, got, want)
		}
		for i := range memory {
			if got := search(memory[i:i+1], query, ""); (got != nil) != (i == want) {
				t.Errorf("%q against document %d alone matched %v", query, i, got)
			}
		}
	}
	if got := search(nil, "cart", ""); got != nil {
		t.Errorf("an empty index matched %v", got)
	}
}

func TestATitleOutweighsABody(t *testing.T) {
	documents := []Document{{Title: "slow query", Body: "deadlock"}, {Title: "deadlock found", Body: "query"}}
	if got := search(documents, "deadlock", ""); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestContextCountsForLess(t *testing.T) {
	role := strings.Repeat("You are the Reproducer. Never weaken existing assertions. Mind the session. ", 50)
	if got := search(memory, "discount", role); !slices.Equal(got, []int{0, 3}) {
		t.Errorf("got %v; want the goal's case, then the one about the role, and not the one that shares a word", got)
	}
	if got := search(memory, "", "session cookie"); !slices.Equal(got, []int{1}) {
		t.Errorf("with no text, got %v", got)
	}
}

func TestAHugeQueryFindsTheCaseThatItMentions(t *testing.T) {
	var log strings.Builder
	for i := 0; log.Len() < 1<<20; i++ {
		log.WriteString("frame" + string(rune('a'+i%26)) + string(rune('a'+i/26%26)) + string(rune('a'+i/676%26)) + " ")
	}
	if got := search(memory, log.String()+"rounding the cart discount loses a cent; session", ""); !slices.Equal(got, []int{0}) {
		t.Errorf("got %v", got)
	}
}
