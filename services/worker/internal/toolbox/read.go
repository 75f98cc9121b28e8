package toolbox

import (
	"context"
	"fmt"
	"strings"
)

type readArguments struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty" jsonschema:"the first line to show, from 1"`
	Lines     int    `json:"lines,omitempty" jsonschema:"how many lines to show"`
}

func (b *Box) read(_ context.Context, in readArguments, limit int) (string, error) {
	text, err := b.Text(in.Path)
	if err != nil {
		return "", err
	}
	if text == "" {
		return "(the file is empty)", nil
	}
	first, total := max(in.StartLine, 1), countLines(text)
	if first > total {
		return "", fmt.Errorf("%s has only %d lines", in.Path, total)
	}
	var out strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number < first {
			continue
		}
		shown := fmt.Sprintf("%d\t%s\n", number, shorten(strings.TrimSuffix(line, "\n"), limit/2))
		if number > first && out.Len()+len(shown) > limit || in.Lines > 0 && number-first == in.Lines {
			fmt.Fprintf(&out, "[lines %d to %d of %d; go on with start_line %d]\n", first, number-1, total, number)
			break
		}
		out.WriteString(shown)
	}
	return out.String(), nil
}

func countLines(text string) int {
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

func shorten(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	return fmt.Sprintf("%s[… %d more bytes on this line]", strings.ToValidUTF8(line[:limit], ""), len(line)-limit)
}
