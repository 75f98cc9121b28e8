package patch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

func TestOnlyNewLinesAreAdded(t *testing.T) {
	change := func(path, before, after string) *eventsv1.FileChange {
		file := &eventsv1.FileChange{Path: path}
		if before != "" {
			file.Before = content(regular, before)
		}
		if after != "" {
			file.After = content(regular, after)
		}
		return file
	}
	for name, c := range map[string]struct {
		files []*eventsv1.FileChange
		want  string
	}{
		"moved and indented": {[]*eventsv1.FileChange{change("a", "bad\nok\n", "ok\r\n\tbad\r\n")}, ""},
		"once more":          {[]*eventsv1.FileChange{change("a", "bad\n", "bad\nok\nbad")}, "a:3 "},
		"renamed":            {[]*eventsv1.FileChange{change("a", "", "bad\n"), change("b", "bad\n", ""), change("c", "", "bad\n")}, "c:1 "},
		"copied":             {[]*eventsv1.FileChange{change("a", "bad\n", "bad\nok\n"), change("b", "", "bad\n")}, "b:1 "},
		"binary":             {[]*eventsv1.FileChange{change("a", "", "\x00\x00\x00\xff\nbad\n")}, "a:2 "},
		"UTF-16":             {[]*eventsv1.FileChange{change("a", "", "\xff\xfeb\x00a\x00d\x00")}, "a:1 "},
		"huge":               {[]*eventsv1.FileChange{change("a", "", strings.Repeat("x", 9<<20)+"bad\nbad\n")}, "a:1 a:2 "},
	} {
		got := ""
		err := patch.EachAdded(t.Context(), nil, c.files, func(line string) bool { return strings.Contains(line, "bad") }, func(line patch.Line) bool {
			got += fmt.Sprintf("%s:%d ", line.Path, line.Number)
			return true
		})
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	files, read := []*eventsv1.FileChange{{Path: "a", After: content(regular, "a\nb\nc\n")}}, 0
	err := patch.EachAdded(ctx, nil, files, func(string) bool { read++; cancel(); return false }, nil)
	if !errors.Is(err, context.Canceled) || read != 1 {
		t.Errorf("read %d lines: %v", read, err)
	}
}
