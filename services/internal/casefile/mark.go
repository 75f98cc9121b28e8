package casefile

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

var errUnmarked = errors.New("its layout leaves no safe place for the change; edit the file")

// Retire adds a Retired line. Like Restore and Promote, it keeps every other
// byte of the file, and returns it as it is if there is nothing to do.
func Retire(content []byte, note string) ([]byte, error) {
	const headerLines = 200
	before, lines, err := markable(content)
	if err != nil || before.Retired != "" {
		return content, err
	}
	want := before
	want.Retired = oneLine(note)
	// It goes after a field if it can, and else after the first line where it changes no other.
	for _, besideField := range []bool{true, false} {
		for i, raw := range lines[:min(len(lines), headerLines)] {
			if l := scan(raw); l.text == "" || besideField != (l.label.isField() && l.bullet) || i == 0 && isRule(l.text) {
				continue
			}
			end := offset(lines, i) + len(raw)
			marked, err := textfile.Splice(content, end, end, "\n- **"+labels[retiredLabel][0]+":** "+want.Retired)
			if err != nil {
				return nil, err
			}
			if after, err := Parse(marked); err == nil && reflect.DeepEqual(after, want) {
				return marked, nil
			}
		}
	}
	return nil, errUnmarked
}

// Restore removes the Retired lines.
func Restore(content []byte) ([]byte, error) {
	return rewrite(content, retiredLabel, func(c Case) bool { return c.Retired == "" }, func(_ line, start, end int) (int, int, string) {
		return max(0, start-1), end, ""
	})
}

// Promote turns each Proposed guard line into a Guard line.
func Promote(content []byte) ([]byte, error) {
	return rewrite(content, proposedLabel, func(c Case) bool { return len(c.Proposed) == 0 }, func(l line, start, end int) (int, int, string) {
		if !l.bullet && !l.emphasis {
			return start, end, labels[guardLabel][0] + ": " + l.value
		}
		return start, end, "- **" + labels[guardLabel][0] + ":** " + l.value
	})
}

// rewrite replaces the lines that have a label, but for those that only look so, as in a code block.
func rewrite(content []byte, name label, done func(Case) bool, replace func(l line, start, end int) (from, to int, with string)) ([]byte, error) {
	current, lines, err := markable(content)
	if err != nil {
		return nil, err
	}
	for i, raw := range slices.Backward(lines) {
		l := scan(raw)
		if l.label != name || done(current) {
			continue
		}
		start := offset(lines, i)
		from, to, with := replace(l, start, start+len(raw))
		changed, err := textfile.Splice(content, from, to, with)
		if err != nil {
			return nil, err
		}
		if after, err := Parse(changed); err == nil && after.Pattern == current.Pattern && after.Artifact == current.Artifact {
			content, current = changed, after
		}
	}
	if !done(current) {
		return nil, errUnmarked
	}
	return content, nil
}

func markable(content []byte) (Case, []string, error) {
	text, err := textfile.Decode(content)
	if err != nil {
		return Case{}, nil, err
	}
	parsed, err := Parse(content)
	return parsed, strings.Split(text, "\n"), err
}

func offset(lines []string, index int) int {
	at := index
	for _, raw := range lines[:index] {
		at += len(raw)
	}
	return at
}
