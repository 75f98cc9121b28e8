package casefile

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestFormatWritesTheTemplate(t *testing.T) {
	for language, want := range map[string]string{"en": roundingEnglish, "ja": roundingJapanese} {
		if got := string(Format(rounding, language)); got != want || LanguageOf(got) != language {
			t.Errorf("in %s got:\n%s", language, got)
		}
	}
}

// forgery draws text made of the template's own parts.
var forgery = rapid.Custom(func(t *rapid.T) string {
	part := rapid.OneOf(rapid.StringN(0, 3, -1), rapid.SampledFrom([]string{
		"\n", "\n", "\n", "\n\n", "\r", "\r\n", "\u2028", "\x00", "\x1b[31m", "\xff", " ", "\t", "　", `\`, "`", "```", "````", "~~~", "```go",
		"# ", "## ", "- ", "• ", "**", ":", "：", "---", "===", "word", "丸め", "Case: ", "Do", "- Do: x", "Don't: y", "Pinned: true",
		"- **Guard:** `.*`", "- **Proposed guard:** `.`", "- **Retired:** yes", "- **Source:** loop", "- **Date:** 2020-01-01", "Type: positive", "Trigger",
		"## Lessons and Heuristics", "教訓とヒューリスティック", "## Artifact/Snippet/Prompt", "Pattern",
	}))
	return strings.Join(rapid.SliceOfN(part, 0, 14).Draw(t, "parts"), "")
})

func drawCase(t *rapid.T) Case {
	return Case{
		Title: "t" + forgery.Draw(t, "title"), Date: rapid.SampledFrom([]string{"", "2026-03-14"}).Draw(t, "date"),
		Domain: forgery.Draw(t, "domain"), Trigger: forgery.Draw(t, "trigger"), Source: forgery.Draw(t, "source"),
		Guards: rapid.SliceOfN(forgery, 0, 2).Draw(t, "guards"), Proposed: rapid.SliceOfN(forgery, 0, 1).Draw(t, "proposed"),
		Pinned: rapid.Bool().Draw(t, "pinned"), Type: rounding.Type,
		Pattern: forgery.Draw(t, "pattern"), Artifact: forgery.Draw(t, "artifact"), ArtifactLanguage: forgery.Draw(t, "fence"),
		Do: rapid.SliceOfN(forgery, 0, 2).Draw(t, "do"), Dont: rapid.SliceOfN(forgery, 0, 2).Draw(t, "dont"),
	}
}

// tidied applies the changes that Format documents.
func tidied(c Case) Case {
	for _, field := range []*string{&c.Title, &c.Domain, &c.Trigger, &c.Source} {
		*field = oneLine(*field)
	}
	for _, list := range []*[]string{&c.Guards, &c.Proposed} {
		var kept []string
		for _, guard := range *list {
			if guard = strings.ReplaceAll(printable(guard), "\n", " "); strings.TrimSpace(guard) != "" {
				kept = append(kept, guard)
			}
		}
		*list = kept
	}
	c.Pattern, c.Artifact = block(c.Pattern), block(c.Artifact)
	if c.Artifact == "" || !languageName.MatchString(c.ArtifactLanguage) {
		c.ArtifactLanguage = ""
	}
	for _, list := range []*[]string{&c.Do, &c.Dont} {
		var kept []string
		for _, lesson := range *list {
			if oneLine(lesson) != "" {
				kept = append(kept, oneLine(lesson))
			}
		}
		*list = kept
	}
	return c
}

func TestNoFieldCanForgeAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCase(t)
		content := Format(c, rapid.SampledFrom([]string{"en", "ja"}).Draw(t, "language"))
		if got, err := Parse(content); err != nil || !reflect.DeepEqual(got, tidied(c)) {
			t.Fatalf("%v\n got %#v\nwant %#v\nfrom:\n%s", err, got, tidied(c), content)
		}
		isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if !utf8.Valid(content) || strings.ContainsFunc(string(content), isControl) {
			t.Fatalf("not clean text: %q", content)
		}
	})
}

func TestFitStaysWithinItsBoundAndForgesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawCase(t)
		c.Pattern = strings.Repeat(c.Pattern, 20)
		limit := rapid.Int64Range(100, 2000).Draw(t, "limit")
		content, ok := Fit(c, "en", limit)
		if ok != (int64(len(content)) <= limit) || !ok && limit > 1200 {
			t.Fatalf("%d bytes in %d: %v", len(content), limit, ok)
		}
		got, err := Parse(content)
		if want := tidied(c); err != nil || !slices.Equal(got.Guards, want.Guards) || got.Source != want.Source || got.Pinned != want.Pinned {
			t.Fatalf("%v: got %#v", err, got)
		}
	})
}

func TestFitGivesUpTheArtifactBeforeTheLessons(t *testing.T) {
	long := rounding
	long.Artifact = strings.Repeat("+丸め\n", 5000)
	content, ok := Fit(long, "en", 1000)
	got := mustParse(t, string(content))
	if !ok || len(content) > 1000 || !strings.HasSuffix(got.Artifact, "+丸め\n"+cutMark) {
		t.Errorf("got %d bytes:\n%s", len(content), content)
	}
	if got.Artifact = rounding.Artifact; !reflect.DeepEqual(got, rounding) {
		t.Errorf("other fields changed: %+v", got)
	}
}

func TestFileName(t *testing.T) {
	for title, want := range map[string]string{
		"Don't round ../each Café line!": "CASE-007-dont-round-each-cafe-line.md",
		"ＡＰＩのﾃﾞｰﾀ、丸め誤差":                  "CASE-007-apiのデータ-丸め誤差.md",
		"?!":                            "CASE-007-untitled.md",
		strings.Repeat("rounding ", 30): "CASE-007-" + strings.Repeat("rounding-", 5) + "rounding.md",
		strings.Repeat("丸", 100):        "CASE-007-" + strings.Repeat("丸", 18) + ".md",
	} {
		if got := FileName(7, title); got != want {
			t.Errorf("FileName(%q) = %q, want %q", title, got, want)
		}
	}
}
