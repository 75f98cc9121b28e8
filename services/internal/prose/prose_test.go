package prose

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func outline(document Document) string {
	var lines []string
	for _, s := range document.Sentences() {
		kind := [...]string{"p", "h", "li", "td", "q"}[s.Kind]
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d %s %s %s", s.Line, kind, strings.ReplaceAll(s.Text, Gap, "_"), strings.Join(s.Notes, ","))))
	}
	return strings.Join(lines, "\n")
}

const sample = `---
title: A title
---
# Tea *time*

Sales rose![^1] See [the
report](https://example.com/a.b) or https://example.com/a_b_c. Run ` + "`make. It`" + ` now [^2][^lost].

- [x] One &amp; all
  - Two

> Quoted. <b>Bold</b><!-- unseen --> <code>hidden</code>

| Name | Count |
|---|---|
| Cups | 4[^1] |

~~~
code. More code.
~~~

<div class="a > b">
<h2>Shown</h2><script>hidden()</script>
Also shown.
</div>

![A cup](cup.png) <https://example.com>

[^1]: report.txt "the *very*
  words"
[^2]: b.txt
[^unused]: c.txt
`

func TestMarkdownGivesProseWithLinesKindsAndNotes(t *testing.T) {
	const want = `4 h Tea time
6 p Sales rose! 1
6 p See the report or _.
7 p Run _ now . 2,lost
9 li One & all
10 li Two
12 q Quoted.
12 q Bold
14 td Name
14 td Count
16 td Cups
16 td 4 1
23 h Shown
24 p Also shown.`
	for _, source := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		document := Parse("post.md", source)
		if got := outline(document); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		notes := []Footnote{{"1", "report.txt \"the *very*\nwords\"", 29}, {"2", "b.txt", 31}, {"unused", "c.txt", 32}}
		if !slices.Equal(document.Footnotes, notes) {
			t.Errorf("footnotes: %+v", document.Footnotes)
		}
		if asides := outline(Document{Blocks: document.Asides}); asides != "2 p A title\n27 p A cup" || document.FrontMatter != "title: A title\n" {
			t.Errorf("asides %q, front matter %q", asides, document.FrontMatter)
		}
		if cell := document.Blocks[8]; cell.Row != 1 || cell.Column != 1 {
			t.Errorf("the last cell is %+v", cell)
		}
		if code := document.Sentences()[3].Code; !slices.Equal(code, []string{"make. It"}) {
			t.Errorf("code: %q", code)
		}
	}
}

func TestPlainTextHasNoMarkup(t *testing.T) {
	got := outline(Parse("a.TXT", "    Indented and\n    wrapped.[^1] Mail a@example.com today.\n\n・項目\n[^1]: a.txt \"b\"\n"))
	if want := "1 p Indented and wrapped. 1\n2 p Mail _ today.\n4 li 項目"; got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSentences(t *testing.T) {
	for _, want := range []string{
		"Dr. Lee paid $3.50 for No. 4, e.g. this one.| It was cheap.",
		"The U.S. Senate met at 9 a.m. on Jan. 5.| J. K. Smith came.",
		"He moved to the U.S.| The rest stayed.",
		"Acme Inc. sells tea, cups, etc.| We buy them.",
		`"Why?" she asked.| "Go now."| He went (at last).| iPhones rang.`,
		"Wait... what?| I said no.| 5 people left.",
		"It is at example.com now.| So am I.| Tom is not.",
		"彼は「はい。行きます。」と言った。|値は3.5％です！|本当？|はい。",
		"「行こう。」|彼は立った（少し遅れて。）。|値は３．５だ．|次だ．",
		"なぜ？という声がある。|「閉じない。|次の文。",
	} {
		var got []string
		for _, s := range ParseMarkdown(strings.ReplaceAll(want, "|", "")).Sentences() {
			got = append(got, s.Text)
		}
		if strings.Join(got, "|") != strings.ReplaceAll(want, "| ", "|") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := outline(ParseMarkdown("折り返した\n**「行」**です。[^a]次の\n文。\n\nThanks  \nThe team")); got != "1 p 折り返した「行」です。 a\n2 p 次の文。\n5 p Thanks\n6 p The team" {
		t.Errorf("got\n%s", got)
	}
}

func TestLanguageOf(t *testing.T) {
	for text, want := range map[string]Language{
		"We visited 東京 in the spring.": English, "Kubernetes の Pod を再起動します。": Japanese, "概要": Japanese,
		"Это текст.": Other, "123": Other, strings.Repeat("这是中文的句子。", 9): Other,
	} {
		if got := LanguageOf(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, "game-changer")
	f.Add("「あ。」\n[^a]:\n<p>x", "寄り添います")
	f.Fuzz(func(t *testing.T, source, phrase string) {
		lines := strings.Count(tidy(source), "\n") + 1
		for _, document := range []Document{ParseMarkdown(source), ParsePlain(source)} {
			for _, s := range document.Sentences() {
				if s.Line < 1 || s.Line > lines {
					t.Errorf("%q is on line %d of %d", s.Text, s.Line, lines)
				}
			}
			NewMatcher(phrase).In(document.Blocks...)
		}
	})
}
