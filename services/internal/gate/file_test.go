package gate_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

func judgeAlone(kind string) func(*testing.T, files, options) *eventsv1.Verdict {
	return func(t *testing.T, all files, given options) *eventsv1.Verdict {
		t.Helper()
		return judge(t, kind, given, work{snapshot: newTree(files{}), tree: newTree(files{}).with(all)})
	}
}

func TestFile(t *testing.T) {
	note := files{"a.md": "# Title\n\n- costs 42 yen\n- TODO\n"}
	try(t, judgeAlone("file"), map[string]attempt{
		"meeting everything": {note, options{"path": "./a.md", "contains": 42, "not_contains": []any{"FIXME"}, "matches": `yen$`, "min_words": 5, "max_words": 5}, passes},
		"missing":            {nil, options{"path": "a.md"}, "a.md does not exist"},
		"blank":              {files{"a.md": "\ufeff \r\n"}, options{"path": "a.md"}, "a.md is empty"},
		"binary":             {files{"a.png": "\x89PNG\x00\xff"}, options{"path": "a.png"}, passes},
		"lacking a phrase":   {note, options{"path": "a.md", "contains": []any{"Title", "Summary"}}, "does not contain `Summary`"},
		"a banned phrase":    {note, options{"path": "a.md", "not_contains": "TODO"}, "a.md:4: a.md contains `TODO`"},
		"no match":           {note, options{"path": "a.md", "matches": `^\d`}, "nothing that matches `^\\d`"},
		"too short":          {note, options{"path": "a.md", "min_words": 6}, "has 5 words, fewer than 6"},
		"too long":           {note, options{"path": "a.md", "max_words": 4}, "has 5 words, more than 4"},
		"Shift_JIS":          {files{"a.md": "\x94\xe9\x96\xa7"}, options{"path": "a.md", "not_contains": "秘密"}, "save it as UTF-8"},
	})
}

func TestFileJudgesEveryEncodingAlike(t *testing.T) {
	const clean = "Résumé\nfirst line\n日本語のガイド TODO\n"
	given := options{"path": "a", "contains": []any{"Résumé\nfirst", "ガイド"}, "matches": `\ARésumé$`, "not_contains": "TODO", "max_words": 1}
	want := findings(judgeAlone("file")(t, files{"a": clean}, given))
	if want != "a:3: a contains `TODO`; remove it\na:0: a has 8 words, more than 1; shorten it" {
		t.Fatalf("the clean file gives:\n%s", want)
	}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	variants := []string{crlf, "\ufeff" + clean, strings.NewReplacer("é", "e\u0301", "ガ", "カ\u3099").Replace(clean)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(crlf)
			if err != nil {
				t.Fatal(err)
			}
			variants = append(variants, encoded)
		}
	}
	for _, variant := range variants {
		if got := findings(judgeAlone("file")(t, files{"a": variant}, given)); got != want {
			t.Errorf("%q gives:\n%s", variant, got)
		}
	}
}

// streamed is work whose every file is made as it is read.
type streamed struct {
	work
	open func() io.Reader
}

func (s streamed) Tree() gate.Tree { return streamedTree{open: s.open} }

type streamedTree struct {
	*tree
	open func() io.Reader
}

func (s streamedTree) File(context.Context, string) (gate.File, error) { return s, nil }
func (s streamedTree) Size() int64                                     { return 0 }
func (s streamedTree) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(s.open()), nil
}

func TestFileStreamsAHundredMebibytes(t *testing.T) {
	t.Parallel()
	mebibyte := strings.Repeat("sixteen-bytes-a\n", 1<<16)
	huge := streamed{open: func() io.Reader {
		var parts []io.Reader
		for range 100 {
			parts = append(parts, strings.NewReader(mebibyte))
		}
		return io.MultiReader(append(parts, strings.NewReader("the "), strings.NewReader("end"))...)
	}}
	expect(t, judge(t, "file", options{"path": "a", "not_contains": "a\nthe end"}, huge), "a:6553600: a contains")
}

func TestAReadErrorIsNoVerdict(t *testing.T) {
	outage := errors.New("the store is down")
	broken := streamed{open: func() io.Reader { return io.MultiReader(strings.NewReader("some"), iotest.ErrReader(outage)) }}
	for _, kind := range []string{"file", "test_report"} {
		configured, err := gate.New(spec(t, kind, options{"path": "a"}), render.Values{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := configured.Judge(t.Context(), broken); !errors.Is(err, outage) {
			t.Errorf("%s gives %v, %v", kind, got, err)
		}
	}
}
