package lessons

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/casefile"
)

const keyBytes = 8

// keys returns the key that the lesson would have if it ended at each line. A
// key depends on the text alone: not on the file, on spacing, bullets and
// numbering, or on the status of a log's entry.
func (l Lesson) keys() []string {
	hash := sha256.New()
	keys := make([]string, len(l.lines))
	for i, one := range l.lines {
		text, tracking := one.text, one.role == trackingRole && len(l.lines) > 1
		if one.front {
			tracking = scan(0, one.raw).role == trackingRole
		} else if one.level > 0 {
			text = numbering().ReplaceAllString(text, "")
		}
		if one.speaks() && !tracking {
			hash.Write([]byte(strings.Join(strings.Fields(norm.NFKC.String(text)), "")))
		}
		keys[i] = hex.EncodeToString(hash.Sum(nil)[:keyBytes])
	}
	return keys
}

func (l Lesson) key() string { return l.keys()[len(l.lines)-1] }

// After takes out of the lesson's case what an earlier import holds, if the
// lesson has only gained lines at its end since.
func (l Lesson) After(c casefile.Case, earlier []casefile.Case) casefile.Case {
	for i, key := range slices.Backward(l.keys()) {
		if !slices.ContainsFunc(earlier, func(old casefile.Case) bool { return old.Key() == key }) {
			continue
		}
		if rest := trim(l.lines[i+1:]); len(rest) > 0 {
			c.Pattern = Lesson{lines: rest}.text()
			had, hadNot := rules(Lesson{lines: l.lines[:i+1], told: l.told}.statements(), c.Title)
			c.Do = slices.DeleteFunc(c.Do, func(rule string) bool { return slices.Contains(had, rule) })
			c.Dont = slices.DeleteFunc(c.Dont, func(rule string) bool { return slices.Contains(hadNot, rule) })
		}
		break
	}
	return c
}
