package casefile

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// A Source ends with a mark by which a repeat is known, however the case has
// been edited since: "(lesson KEY…)" on text that agentloop put together, and
// "(id KEY)" on a case that a person wrote and handed in.
var sourceMark = lazy.Regexp(`\((lesson|id) ([\w.:/-]+)(?:, seal [0-9a-f]{8})?\)`)

// Imported opens the Source of a case that came from a file of lessons.
const Imported = "imported from "

func (c Case) mark() (kind, key string) {
	if !strings.Contains(c.Source, "(") {
		return "", ""
	}
	if all := sourceMark().FindAllStringSubmatch(c.Source, -1); all != nil {
		return all[len(all)-1][1], all[len(all)-1][2]
	}
	return "", ""
}

// Key returns the key in the Source's mark, if it has one.
func (c Case) Key() string {
	_, key := c.mark()
	return key
}

func (c Case) wasAdded() bool {
	kind, _ := c.mark()
	return kind == "id"
}

// isTyped reports whether the labels in the case's text are a person's.
func (c Case) isTyped() bool { return c.Key() == "" || c.wasAdded() }

// Fingerprint is equal for cases that differ only in layout, Date, Source and retirement.
func (c Case) Fingerprint() string {
	said := fmt.Sprintf("%q %q %v %d", []string{c.Title, c.Domain, c.Trigger, c.Pattern, c.Artifact}, [][]string{c.Do, c.Dont, c.Guards, c.Proposed, c.Banned}, c.Pinned, c.Type)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(said)))
}

// SourceFor returns the Source with which a person's case is filed: its own, or
// else origin, and a mark.
func (c Case) SourceFor(origin string) string {
	if c.Key() != "" {
		return c.Source
	}
	if c.Source != "" {
		origin = c.Source
	}
	return oneLine(origin) + " (id " + c.Fingerprint() + ")"
}
