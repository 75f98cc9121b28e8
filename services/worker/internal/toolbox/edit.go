package toolbox

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

type writeArguments struct {
	Path    string `json:"path"`
	Content string `json:"content" jsonschema:"the whole file"`
}

func (b *Box) write(_ context.Context, in writeArguments, _ int) (string, error) {
	if err := b.Write(in.Path, in.Content); err != nil {
		return "", err
	}
	return fmt.Sprintf("Wrote %d bytes to %s.", len(in.Content), in.Path), nil
}

type editArguments struct {
	Path       string `json:"path"`
	OldText    string `json:"old_text" jsonschema:"the passage as it is now, long enough to occur only once"`
	NewText    string `json:"new_text"`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"replace every occurrence"`
}

// edit leaves every byte outside the passage as it was.
func (b *Box) edit(_ context.Context, in editArguments, _ int) (string, error) {
	name, err := b.local(in.Path)
	if err != nil {
		return "", err
	}
	content, err := b.load(name)
	switch {
	case err != nil:
		return "", err
	case !utf8.Valid(content):
		return "", fmt.Errorf("%s is not UTF-8, and this tool would corrupt it; change it with run_command", name)
	case in.OldText == "":
		return "", errors.New("old_text is empty; to create or replace a file, use write_file")
	}
	text, replacement := string(content), withLF(in.NewText)
	passage, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(withLF(in.OldText)), "\n", `\r?\n`))
	if err != nil {
		return "", errors.New("old_text is too long; use write_file")
	}
	places := passage.FindAllStringIndex(text, maxFileBytes/(len(replacement)+64))
	switch {
	case len(places) == 0:
		return "", fmt.Errorf("old_text is not in %s%s; read the file and copy the passage exactly", name, nearMiss(text, in.OldText))
	case len(places) > 1 && !in.ReplaceAll:
		return "", fmt.Errorf("old_text occurs %d times in %s, first at lines %d and %d; include more of the lines around it, or set replace_all",
			len(places), name, lineAt(text, places[0][0]), lineAt(text, places[1][0]))
	case passage.MatchString(text[places[len(places)-1][1]:]):
		return "", fmt.Errorf("old_text occurs too often in %s for this tool; use run_command with sed", name)
	}
	if mostlyCRLF(text) {
		replacement = withCRLF(replacement)
	}
	if err := b.store(name, passage.ReplaceAllLiteralString(text, replacement)); err != nil {
		return "", err
	}
	if len(places) > 1 {
		return fmt.Sprintf("Edited %s in %d places.", name, len(places)), nil
	}
	return fmt.Sprintf("Edited %s at line %d.", name, lineAt(text, places[0][0])), nil
}

func lineAt(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}

// nearMiss points at the usual mistake: tabs for spaces, or another indentation.
func nearMiss(text, passage string) string {
	words := strings.Fields(regexp.QuoteMeta(passage))
	loose, err := regexp.Compile(strings.Join(words, `\s+`))
	if err != nil || len(words) == 0 {
		return ""
	}
	if place := loose.FindStringIndex(text); place != nil {
		return fmt.Sprintf(", though line %d differs from it only in white space", lineAt(text, place[0]))
	}
	return ""
}
