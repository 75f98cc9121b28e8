package citation_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/citation"
	"github.com/agentloop-dev/agentloop/services/internal/prose"
	"github.com/agentloop-dev/agentloop/services/internal/source"
)

type file string

func (f file) Size() int64 { return int64(len(f)) }

func (f file) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(string(f))), nil
}

var sources = map[string]source.File{
	"report.txt": file("Revenue rose to $120 million in 2025, from $100 million\nin 2024. The “ﬁrst” plant is unproﬁtable and can’t be ex-\npanded.\f" +
		"Margins moved by -3.5% as 1,200 staff left. Output fell 8% at three sites. Growth was 12.5% in Q3."),
	"市場/調査.md":  file("２０２５年の**売上高**は１億２，０００万円で、前年の\n１億円から増加した。営業利益は▲３００万円だった。解約率は3割に達した。"),
	"units.csv": file("region,2024,2025\nNorth,120,450\n\"South, coast\",\"1,300\",90\n"),
	"table.txt": file("Results (in millions of dollars)\nNet sales   391   383\n"),
	"page.html": file("<html><script>var x = 'hidden words here'</script><p>Prices <b>rose</b>&nbsp;by 4&#37;<sup><a href=#n>1</a></sup> last year.</p>"),
	// This is how the text of a ministry's PDF comes: with radicals for some characters, and numbers on pages and lines.
	"draft.txt": file("白書 7\n1 序\n2\n3 国⺠と⽣成AIの成⻑を神⼾で\n4 支える法律は存在し\n5 ない。「AI戦略2022²\n6 」を定めた。\n7 計算量は10²⁵FLOPs以上\n8 とし、指針を新たに策\f" +
		"白書 8\n定した。\n第1公募\n• 予算総額は84億円\n赤字の拠点は\n12\fある。"),
	"powers.txt":  file("The table holds 2³² distinct keys. We own 500 m² of land there."),
	"bob's a.txt": file("Demand stayed flat all year."),
}

func check(t *testing.T, text string, onlyCheckable bool) (citation.Report, string) {
	t.Helper()
	library, err := source.Open(t.Context(), "sources", sources)
	if err != nil {
		t.Fatal(err)
	}
	document := prose.ParseMarkdown(text)
	notes, err := citation.Trace(t.Context(), text, document, library)
	if err != nil {
		t.Fatal(err)
	}
	report := citation.Check(document, notes, citation.Rules{OnlyCheckable: onlyCheckable})
	var said strings.Builder
	for _, problem := range slices.Concat(report.Faults, report.Uncited) {
		fmt.Fprintf(&said, "%d: %s\n", problem.Line, problem.Message)
	}
	return report, said.String()
}

const (
	revenue = `report.txt "Revenue rose to $120 million in 2025, from $100 million in 2024"`
	sales   = `調査.md「2025年の売上高は1億2,000万円で、前年の1億円から増加した」`
	margins = `report.txt "Margins moved by -3.5% as 1,200 staff left"`
)

func TestOneCitedSentence(t *testing.T) {
	for _, c := range []struct{ sentence, footnote, want string }{
		{"Revenue was $120 million in 2025.", revenue, ""},
		{"Revenue was $120m, or 120,000,000 dollars, or $0.12 billion.", revenue, ""},
		{"売上は1億2000万ドルだった。", revenue, ""},
		{"The plant loses money.", `report.txt “the "first"  plant is unprofitable and can't be expanded.”`, ""},
		{"Staff left.", `sources/report.txt, p. 2: "1,200 staff left"`, ""},
		{"Staff left.", `[The report](report.txt#page=2) "1,200 staff left"`, ""},
		{"Staff left.", "`report.txt` \"1,200 staff\n  left\" (page 2)", ""},
		{"Staff left.", `report.txt ２ページ「1,200 staff left」`, ""},
		{"Staff left as output fell 8%.", `report.txt "1,200 staff left"; "Output fell 8%"`, ""},
		{"Demand was flat.", `bob's a.txt "Demand stayed flat"`, ""},
		{"Prices rose four percent.", `page.html "Prices rose by 4% last year"`, ""},
		{"Margins fell 3.5 per cent as 1200 left.", margins, ""},
		{"Output changed by −8% at 3 sites.", `report.txt "Output fell 8% at three sites"`, ""},
		{"The North sold 450, up from 120.", `units.csv "North,120,450"`, ""},
		{"The South sold 1300.", `units.csv ""South, coast","1,300",90"`, ""},
		{"Sales were $391 million.", `table.txt "(in millions of dollars) Net sales 391"`, ""},
		{"売上高は１．２億円、つまり120百万円だった。", sales, ""},
		{"売上高は一億二千万円だった。", sales, ""},
		{"Sales were ¥120 million.", sales, ""},
		{"営業損失は300万円だった。", `市場/調査.md "営業利益は▲300万円だった"`, ""},
		{"解約率は30%だった。", `調査.md "解約率は3割に達した"`, ""},
		{"It rose by $20 million ($120 million − $100 million = $20 million).", revenue, ""},
		{"It rose by $20 million (120 - 100 = 20).", revenue, ""},
		{"It rose 20% (= (120 - 100) / 100 × 100).", revenue, ""},
		{"It rose 20% (120 / 100 - 1).", revenue, ""},
		{"The gap is 17%: `(120 - 100) / 120 = 16.7%`.", revenue, ""},
		{"The mean is (120 + 100) / 2 = 110 million.", revenue, ""},
		{"増加額は2,000万円（1億2,000万円－1億円＝2,000万円）だった。", sales, ""},
		{"法律はない。", `draft.txt「国民と生成AIの成長を神戸で支える法律は存在しない」`, ""},
		{"AI戦略2022がある。", `draft.txt "「AI戦略2022」を定めた"`, ""},
		{"指針がある。", `draft.txt p. 1「指針を新たに策定した」`, ""},
		{"第1公募は84億円だ。", `draft.txt「第1公募 予算総額は84億円」`, ""},
		{"基準は10²⁵FLOPsだ。", `draft.txt「計算量は10²⁵FLOPs以上」`, ""},

		{"基準は1025FLOPsだ。", `draft.txt「計算量は10²⁵FLOPs以上」`, "the figure 1025"},
		{"基準は10FLOPsだ。", `draft.txt「計算量は10²⁵FLOPs以上」`, "the figure 10 "},
		{"基準は10FLOPsだ。", `draft.txt「計算量は10FLOPs以上」`, "not in draft.txt"},
		{"It holds 2 keys.", `powers.txt "holds 2 distinct keys"`, "not in powers.txt"},
		{"We own 500 m of land.", `powers.txt "own 500 m of land"`, "not in powers.txt"},
		{"法律はある。", `draft.txt「神戸で支える法律は存在する」`, `支える法律は存在し ない`},
		{"指針がある。", `draft.txt p. 3「指針を新たに策定した」`, "wrong page"},
		{"赤字がある。", `draft.txt「赤字の拠点はある」`, "not in draft.txt"},
		{"It rose.", `invented.pdf "Revenue rose"`, `3: [^1] cites "invented.pdf", which is not among the sources`},
		{"It rose.", `../report.txt "Revenue rose"`, "not among the sources"},
		{"It rose.", `/etc/report.txt "Revenue rose"`, "not among the sources"},
		{"It rose.", `report.txt`, "is not a source and a quote"},
		{"It rose.", `report.txt "Revenue rose" and so did profit`, "is not a source and a quote"},
		{"It rose.", `report.txt "Revenue rose to $130 million in 2025"`, `which says "Revenue rose to $120 million in 2025`},
		{"It rose.", `report.txt "Revenue rose ... in 2024"`, "leaves words out"},
		{"It rose.", `report.txt "in 2025"`, "too short"},
		{"It rose.", `report.txt ""`, "too short"},
		{"増えた。", `調査.md「売上高は」`, "too short"},
		{"It rose.", `report.txt p. 2 "Revenue rose"`, "the quote is on page 1"},
		{"It rose.", `report.txt p. 0 "Revenue rose"`, "wrong page"},
		{"It is hidden.", `page.html "hidden words here"`, "is not in page.html"},
		{"It pays.", `report.txt "profitable and can't be expanded"`, `cuts "unprofitable`},
		{"It can grow.", `report.txt "plant is unprofitable and can"`, `can't" of report.txt short`},
		{"It was $12.", `report.txt "Revenue rose to $12"`, `cuts "120 million"`},
		{"It was $120.", `report.txt "Revenue rose to $120"`, `cuts "120 million"`},
		{"Growth was 12.", `report.txt "Growth was 12."`, `cuts "12.5%"`},
		{"200 left.", `report.txt "200 staff left"`, `cuts "1,200"`},
		{"It grew 3.5%.", `report.txt "3.5% as 1,200 staff"`, `cuts "-3.5%"`},
		{"It grew 3.5%.", `report.txt "Margins moved by 3.5%"`, "not in report.txt"},
		{"売上高は1億円だった。", `調査.md「2025年の売上高は1億」`, "cuts"},
		{"It was $12 million.", revenue, "1: the figure 12 million"},
		{"It was $1.2 million.", revenue, "the figure 1.2 million"},
		{"It was $120 billion.", revenue, "the figure 120 billion"},
		{"It was $120.", revenue, "the figure 120 "},
		{"It was €120 million.", revenue, "the figure 120 million"},
		{"It was $120 million in 2026.", revenue, "the figure 2026"},
		{"It was `42%`.", revenue, "the figure 42%"},
		{"Margins grew 3.5%.", margins, "the figure 3.5%"},
		{"Margins fell 3.5 percentage points.", margins, "the figure 3.5 percentage points"},
		{"Some 1,200% left.", margins, "the figure 1,200%"},
		{"Four sites were hit.", `report.txt "Output fell 8% at three sites"`, "the figure Four"},
		{"It grew 12.5% in Q4.", `report.txt "Growth was 12.5% in Q3"`, "the figure 4"},
		{"The North sold 120,450.", `units.csv "North,120,450"`, "the figure 120,450"},
		{"売上高は１２億円だった。", sales, "the figure 12億"},
		{"売上高は2,000万円だった。", sales, "the figure 2,000万"},
		{"営業利益は300万円だった。", `調査.md "営業利益は▲300万円だった"`, "the figure 300万"},
		{"It rose 20%.", revenue, "the figure 20%"},
		{"It rose 25% (120 / 100 - 1).", revenue, "the figure 25%"},
		{"It rose (120 - 100) / 100 = 25%.", revenue, "(120 - 100) / 100 is 20%, not 25%"},
		{"It rose by 120 - 90 = 30 million.", revenue, "90 in the calculation"},
		{"It rose by $20 billion (120 - 100 = 20).", revenue, "the figure 20 billion"},
		{"It is 120 / (100 - 100) = 5.", revenue, "divides by zero"},
		{"It is 120 + 1 = 121.", revenue, "1 in the calculation"},
	} {
		report, said := check(t, c.sentence+"[^1]\n\n[^1]: "+c.footnote+"\n", false)
		if passed := said == "" && report.Traced == 1; passed != (c.want == "") || !strings.Contains(said, c.want) {
			t.Errorf("%s with %s\ngot  %q\nwant %q", c.sentence, c.footnote, said, c.want)
		}
	}
}

func TestAFigureAgainstItsPassage(t *testing.T) {
	const units = "Sales went from 100 to 120 units"
	for _, c := range []struct {
		sentence, passage string
		passes            bool
	}{
		{"2024年3月31日の従業員は45人だった。", "As of March 31, 2024, the firm had 45 staff", true},
		{"Margins were 10-12% in FY2024.", "Margins ranged from 10% to 12% during 2024", true},
		{"Margin was 12%.", "The margin was 12.4% overall", false},
		{"Sales grew 12%.", "Sales fell by 12% overall", false},
		{"Sales saw a 12% drop.", "Sales fell by 12% overall", true},
		{"売上は5%増加した。", "当期の売上高は5％減少した", false},
		{"売上は前年比5%減だった。", "当期の売上高は前年比△5.0％であった", true},
		{"Sales rose 5% despite lower costs.", "Sales changed by -5% overall", false},
		{"Growth was 5%.", "Der Umsatz stieg um 1,5 % insgesamt", false},
		{"Profit was $5 million.", "Net profit was $(5) million overall", false},
		{"It lasts 3 months.", "The contract lasts three years", false},
		{"契約は3年間続く。", "It is a three-year contract", true},
		{"It costs $5.", "The item costs 5 cents each", false},
		{"Rates rose by 25 bps.", "Rates rose by 0.25 percentage points", true},
		{"第3条は購入を禁じる。", "第三条 買主は購入してはならない", true},
		{"売上は1.5兆円だった。", "当期の売上高は1兆5,000億円であった", true},
		{"売上は3,500万円だった。", "当期の売上高は3千5百万円であった", true},
		{"売上は12億円だった。", "売上高（百万円） 1,200 1,100", true},
		{"Growth—5% in all—was good.", "Growth was 5% overall", true},
		{"The total is 220 (calculated as 120 + 100).", units, true},
		{"The total is 230 (120 + 100).", units, false},
		{"It grew (120 - 100) / 100 = 20 / 100 = 20%.", units, true},
		{"It is 120 + 100 = 100 - 120.", units, false},
		{"It is 120 + 100 = 150 + 70.", units, false},

		{"Sales were 200 units.", "Sales reached 1 200 units overall", false},
		{"Sales were 1,200 units.", "Sales reached 1 200 units overall", true},
		{"Sales were 1 200.", "Sales reached 1,200 units overall", true},
		{"Sales were 200.", "In 2024 1 200 units were sold", false},
		{"Sales were 12 million.", "Net sales 12 000 000", true},
		{"Sales were 383.", "Net sales 391 383", true},
		{"Sales were 12,500.", "Net sales 12 500", true},
		{"Sales were 200.", "Net sales 1 200", false},
		{"Sales halved.", "Sales went from 120 to 240", false},
		{"Sales were 200.", "In Q3 200 units were sold", true},
		{"Sales were 1.2 million.", "Der Umsatz lag bei 1.200.000 Euro", true},
		{"Profit was 500.", "Operating profit (500)", false},
		{"Profit was 500.", "Northern region 1,200 (500)", false},
		{"The loss was 500.", "Operating profit (500)", true},
		{"Profit was -500.", "Operating profit (500)", true},
		{"The loss was $5 million.", "Net profit was $(5) million overall", true},
		{"Profit was $500.", "Net profit was ($500) overall", false},
		{"Margin was 3.5%.", "Operating margin (3.5)%", false},
		{"Tax was 500.", "Income tax expense (500)", true},
		{"It has 500 staff.", "All the staff (500) were asked", true},
		{"Europe has 35%.", "Net sales in Europe (35%) led", true},
		{"It dates from 2024.", "Annual results (2024) were good", true},
		{"Sales doubled.", "Sales rose at 2 plants", false},
		{"Sales doubled.", "Sales were twice as high", true},
		{"Sales doubled.", "Sales rose 100% overall", true},
		{"Sales doubled.", "Sales fell 100% overall", false},
		{"Sales doubled.", "Sales rose to 200 from 100", true},
		{"Sales halved.", "Sales rose to 200 from 100", false},
		{"Sales more than doubled.", "Sales rose to 230 from 100", true},
		{"Sales doubled.", "Sales went from 100 to 120 units", false},
		{"Sales doubled.", "Sales rose 12% and costs 6%", false},
		{"The margin doubled.", "The margin was 12%, up from 6%", true},
		{"Half left.", "Just 12% of staff left, up from 6%", false},
		{"Sales are double last year's.", "Sales rose 12% overall", false},
		{"It has 1.5 million users.", "It has a million and a half users", true},
		{"Sales tripled.", "Sales doubled overall", false},
		{"Sales halved.", "Sales fell by half", true},
		{"Sales halved.", "Sales fell 50% overall", true},
		{"Sales rose tenfold.", "Sales rose slightly overall", false},
		{"Sales rose tenfold.", "Sales rose 10x overall", true},
		{"Half of the staff left.", "Some staff left early", false},
		{"Half of the staff left.", "Fully 50% of staff left", true},
		{"More than half of the staff left.", "Fully 48% of staff left", false},
		{"Nearly half of the staff left.", "Fully 46% of staff left", true},
		{"Two thirds of staff left.", "One-third of staff left two plants", false},
		{"Two-thirds of staff left.", "Fully 67% of staff left", true},
		{"A third party doubled down in the second half of the year.", "The buyer pressed ahead late", true},
		{"売上は倍増した。", "当期の売上高は5%増加した", false},
		{"売上は倍増した。", "当期の売上高は2倍になった", true},
		{"売上は半減した。", "当期の売上高は5%減少した", false},
		{"過半数が賛成した。", "回答者の57%が賛成した", true},
		{"社員の3分の1が辞めた。", "社員の3分の2が1年で辞めた", false},
		{"社員の3分の2が辞めた。", "社員の三分の二が退職した", true},
		{"契約は1年半続く。", "契約期間は1年である", false},
		{"It has 2.5 million users.", "It has two and a half million users", true},
		{"It has 2 million users.", "It has two and a half million users", false},
		{"It has 2.5 million users.", "It has two point five million users", true},
		{"It has 2,500 staff.", "It has two thousand five hundred staff", true},
		{"It has 500 staff.", "It has two thousand five hundred staff", false},
		{"It has 150,000 users.", "It has a hundred and fifty thousand users", true},
		{"It has 500,000 users.", "It has half a million users", true},
		{"It has 1 million users.", "It has half a million users", false},
		{"It has 24 sites.", "It has two dozen sites", true},
		{"It has 1 million to 2 million users.", "It has between one million and two million users", true},
		{"It is the second largest maker.", "It is the third largest maker", false},
		{"It opened in March 2024.", "The plant opened in June 2024", false},
		{"It opened in March 2024.", "The plant opened on 2024-03-05", true},
		{"It grew in the second quarter.", "Sales grew well in Q3", false},
		{"It grew in the third quarter.", "Sales grew well in Q3", true},
		{"Sales fell to $120 million.", "Sales rose to $120 million", false},
		{"Prices fell by up to 5%.", "Prices fell 5% at most", true},
		{"Sales were more than $5 million.", "Sales were less than $5 million", false},
		{"It grew in FY24.", "Sales grew in fiscal 2024", true},
		{"2024年に開業した。", "同社は令和6年に開業した", true},
	} {
		sources["passage.txt"] = file(c.passage)
		if _, said := check(t, c.sentence+"[^1]\n\n[^1]: passage.txt \""+c.passage+"\"\n", false); (said == "") != c.passes {
			t.Errorf("%s from %q: got %q", c.sentence, c.passage, said)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("It rose (120 - 100) / 100 = 20%, or -1億2,000万円.", revenue)
	f.Add("| a | b |\n|-|-|\n| 三割 | $(5) |", sales)
	f.Fuzz(func(t *testing.T, sentence, footnote string) {
		if report, _ := check(t, sentence+"[^1]\n\n[^1]: "+footnote, false); report.Traced+len(report.Uncited) > report.Claims {
			t.Errorf("%+v", report)
		}
	})
}

func TestWhatNeedsACitation(t *testing.T) {
	const text = `# Revenue in 2025

Revenue rose.[^r] It rose by 20%.[^r][^sum] The board is pleased.
Should we invest? Approve the plan. The facts are as follows:

- An uncited item
- A cited item[^r]

| Year | Revenue ($m) |
|---|---|
| 2025 | 120[^r] |
| 2024 | 110[^r] |
| 2023 | 90 |

売上は伸びた[^r]。利益も伸びた。ご検討ください。Did you know that 90% agree?

It was never defined.[^x]

[^r]: ` + revenue + `
[^sum]: (120 - 100) / 100 = 20%
`
	report, said := check(t, text, false)
	want := []string{
		"12: the figure 110", "17: [^x] is not defined", `3: "The board is pleased."`, `6: "An uncited item"`, `13: "2023 | 90"`, `15: "利益も伸びた。"`, `15: "Did you know`,
	}
	lines := strings.Split(strings.TrimSpace(said), "\n")
	if !slices.EqualFunc(lines, want, strings.HasPrefix) || report.Claims != 12 || report.Traced != 5 {
		t.Errorf("%d of %d traced:\n%s", report.Traced, report.Claims, said)
	}
}

func TestAdviceNeedsNoCitationButItsReasonAndFiguresDo(t *testing.T) {
	for text, want := range map[string]string{
		"We recommend a trial in one team.":                    "",
		"一部門での試行から始めることを推奨します。":                                "",
		"We recommend leaving, because the mill is bankrupt.":  "give its reason in a cited sentence",
		"We recommend dropping Acme, which is insolvent.":      "cites no source",
		"We recommend caution; Acme has filed for bankruptcy.": "cites no source",
		"We recommend leaving now that the mill has closed.":   "cites no source",
		"工場が閉鎖されたため、撤退を推奨します。":                                 "cites no source",
		"政府はすべての企業に導入を推奨する。":                                   "cites no source",
		"3か月後に報告してください。":                                       "cites no source for its figure",
	} {
		if _, said := check(t, text, false); !strings.Contains(said, want) || (want == "") != (said == "") {
			t.Errorf("%s: got %q, want %q", text, said, want)
		}
	}
}

func TestCheckableClaims(t *testing.T) {
	for sentence, checkable := range map[string]bool{
		"Mornings feel lighter with a plan.": false, "Here are three ways to start.": false, "It is one of our B2B tools, in 3D.": false,
		"朝の準備が楽になります。": false, "十分に休めば、一人でも3つのコツで続きます。": false,
		"Teams save 4 hours a week.": true, "Studies show that it works.": true, "It is the fastest planner.": true, "Nine in ten agree.": true,
		"Water it twice a week.": false, "Double-check the half-year plan.": false, "It is a third-party tool.": false, "A third of teams switch.": true,
		"業界初の仕組みです。": true, "調査によると効果があります。": true, "利用者は三万人です。": true,
	} {
		if report, _ := check(t, sentence, true); (len(report.Uncited) == 1) != checkable {
			t.Errorf("%s: checkable should be %t", sentence, checkable)
		}
	}
}

func TestALineThatStandsForAHeading(t *testing.T) {
	for line, claim := range map[string]bool{
		"Key findings": false, "**Summary of the main findings**": false,
		"Profits collapsed": true, "**The plant is closed.**": true, "**Sales up 20%**": true,
	} {
		if report, _ := check(t, line, false); (len(report.Uncited) == 1) != claim {
			t.Errorf("%s: claim should be %t", line, claim)
		}
	}
}

func TestFootnotesAreCheckedEvenIfUnused(t *testing.T) {
	_, said := check(t, "It rose.[^1]\n\n[^1]: "+revenue+"\n[^1]: "+margins+"\n[^2]: none.txt \"Revenue rose\"\n", false)
	if !strings.Contains(said, "4: [^1] is defined twice") || !strings.Contains(said, `5: [^2] cites "none.txt"`) {
		t.Error(said)
	}
}
