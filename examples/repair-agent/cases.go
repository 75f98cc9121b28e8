package main

import (
	"os"
	"regexp"
	"strings"
)

// givenCase is a case that Learn chose for this task.
type givenCase struct {
	File string `json:"file"` // Its name in .loop-memory.
	Type string `json:"type"`
	Path string `json:"path"` // Its copy in the workspace.
}

// memory maps each change in the cases to the name of a case that records it.
type memory struct {
	refused, proven map[change]string
}

func readCases(cases []givenCase) (memory, error) {
	known := memory{refused: map[change]string{}, proven: map[change]string{}}
	for _, given := range cases {
		text, err := os.ReadFile(given.Path)
		if err != nil {
			return memory{}, err
		}
		record := known.proven
		if given.Type == "negative" {
			record = known.refused
		}
		for _, recorded := range changesIn(string(text)) {
			record[recorded] = given.File
		}
	}
	return known, nil
}

// A case's own diff is fenced. A negative case may also show what passed
// instead, but indented, and that must not be taken for refused.
var fencedDiff = regexp.MustCompile("(?ms)^```+diff\\s*$(.*?)^```")

// changesIn pairs each line that a case's diff removes with the line that replaces it.
func changesIn(caseText string) []change {
	diff := fencedDiff.FindStringSubmatch(caseText)
	if diff == nil {
		return nil
	}
	var changes []change
	var file string
	var removed []string
	for line := range strings.Lines(diff[1]) {
		switch {
		case strings.HasPrefix(line, "+++ "):
			file, removed = strings.TrimPrefix(strings.TrimSpace(line[len("+++ "):]), "b/"), nil
		case line[0] == '-':
			removed = append(removed, line[1:])
		case line[0] == '+' && len(removed) > 0:
			changes, removed = append(changes, newChange(file, removed[0], line[1:])), removed[1:]
		default:
			removed = nil
		}
	}
	return changes
}
