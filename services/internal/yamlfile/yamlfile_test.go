package yamlfile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestParseExplainsBrokenYAML(t *testing.T) {
	bomb := []string{"a0: &a0 [x, x]"}
	for i := range 40 {
		bomb = append(bomb, fmt.Sprintf("a%d: &a%d [*a%d, *a%d]", i+1, i+1, i, i))
	}
	for _, test := range []struct{ source, place, cause string }{
		{"a: 1\nb:\n\tc: 2\n", "3:1", "a tab"},
		{"a: 1\nb: 2\na: 3\n", "3:1", "already set on line 1"},
		{"a: 1\n---\nb: 2\n", "3:1", "second YAML document"},
		{"a: 1\nb: Note: this\nc: 2\n", "2:1", "in quotes"},
		{"a: 1\nb: 'open\nc: 2\n", "2:1", "close the quote"},
		{"a: 1\nb: [x, y\nc: 2\n", "2:1", "close the bracket"},
		{"a: 1\nb:\n  - c: 1\n    d: 2\n   e: 3\nf: 1\n", "5:4", "indentation"},
		{"a: 1\nb: *.md\nc: 2\n", "2:1", "starts with *"},
		{"a: 1\nb: *other\nc: 2\n", "2:1", "anchor"},
		{"a: 1\nb: \"\\d\"\n", "2:1", "single quotes"},
		{"a: 1\nb：2\nc: 3\n", "2:2", "plain colon"},
		{"a:\u00a01\nb: 2\n", "1:3", "no-break space"},
		{"```yaml\na: 1\n```\n", "1:1", "code fence"},
		{"a: {{.goal}}\n", "1:4", "in quotes"},
		{"a: !important thing\n", "1:4", "as a tag"},
		{"a: &a [*a]\n", "1:8", "its own anchor"},
		{"a: \x00", "1:1", "not text"},
		{strings.Join(bomb, "\n"), "17:18", "aliases expand"},
		{strings.Repeat("[", 100) + strings.Repeat("]", 100), "1:65", "nested"},
		{strings.Repeat("[", 100_000), "1:1", "flatten"},
	} {
		_, err := Parse("f", []byte(test.source), &Problems{})
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "f:"+test.place+": ") || !strings.Contains(text, test.cause) {
			t.Errorf("%.40q gave %v; want %s and %q", test.source, err, test.place, test.cause)
		}
	}
}

func TestDataFollowsAnchorsAndKeepsSpelling(t *testing.T) {
	for source, want := range map[string]any{
		"[1, -2.5, true, 007, 1.10, 1e3, 0x1F, no, True, null, '3', 2026-01-02, 12345678901234567891]": []any{
			1.0, -2.5, true, "007", "1.10", "1e3", "0x1F", "no", "True", "null", "3", "2026-01-02", "12345678901234567891",
		},
		"- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {<<: [*a, *b], x: 3}": []any{
			map[string]any{"x": 1.0, "y": 1.0}, map[string]any{"y": 2.0, "z": 2.0}, map[string]any{"x": 3.0, "y": 1.0, "z": 2.0},
		},
		"\ufeff---\r\na:\r\n---\r\n": map[string]any{"a": nil},
		"# only a comment":           nil,
	} {
		root, err := Parse("f", []byte(source), &Problems{})
		if got := root.Data().AsInterface(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %#v, %v", source, got, err)
		}
	}
}

func TestScalars(t *testing.T) {
	readers := map[string]func(Value) any{
		"int":      func(v Value) any { return v.Int(0, 0, 5000) },
		"size":     func(v Value) any { return v.Size(0) },
		"bool":     func(v Value) any { return v.Bool(false) },
		"duration": func(v Value) any { return v.Duration(0, time.Second) },
	}
	for text, want := range map[string]string{
		"int 010": "10", "int １２": "12", "int 1_000": "1000", "int 1.5": "", "int 1,000": "", "int 5001": "", "int -1": "",
		"size 1MiB": "1048576", "size 500 kb": "500000", "size 4096": "4096", "size 1,5MB": "", "size 0": "", "size -1": "",
		"bool Yes": "true", "bool OFF": "false", "bool maybe": "",
		"duration 1H 30m": "1h30m0s", "duration 30": "", "duration 5ms": "",
	} {
		var problems Problems
		kind, spelling, _ := strings.Cut(text, " ")
		got := fmt.Sprint(readers[kind](Scalar("VARIABLE", "x", spelling, &problems)))
		if err := problems.Err(); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%s gave %s, %v; want %q", text, got, err, want)
		}
	}
}

func TestProblemsComeInOrderAndCapped(t *testing.T) {
	var problems Problems
	for line := 12; line > 0; line-- {
		problems.Add(Position{"f", line, 1}, "wrong")
		problems.Add(Position{"f", line, 1}, "wrong")
	}
	lines := strings.Split(problems.Err().Error(), "\n")
	if len(lines) != 11 || lines[0] != "f:1:1: wrong" || lines[10] != "and 2 more" {
		t.Errorf("got %q", lines)
	}
}
