package library

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// A saved case's Source reads "loop ID, EVIDENCE (lesson KEY, seal SEAL)". The
// seal is a hash of the file with a blank seal, which shows whether a person
// has edited it since.
const (
	blankSeal   = "00000000"
	maxEvidence = 400
	// offeredPrefix starts the key of a lesson in an agent's own words.
	offeredPrefix = "said-"
)

var (
	plainLoopID = regexp.MustCompile(`^[\w.:@/+=-]+$`)
	plainKey    = regexp.MustCompile(`^[\w.:/-]{1,64}$`)
	lessonMark  = regexp.MustCompile(`^\(lesson ([\w.:/-]+)(?:, seal ([0-9a-f]{8}))?\)`)
)

func sourceLine(loopID, evidence, key string) string {
	source := loopMention(loopID)
	if evidence = strings.TrimSpace(truncate(evidence, maxEvidence)); evidence != "" {
		source += ", " + evidence
	}
	return source + " " + mark(key, blankSeal)
}

func mark(key, seal string) string {
	return fmt.Sprintf("(lesson %s, seal %s)", key, seal)
}

// loopMention quotes an ID that could be mistaken for the text round it.
func loopMention(loopID string) string {
	if plainLoopID.MatchString(loopID) {
		return "loop " + loopID
	}
	return "loop " + strconv.Quote(loopID)
}

func isFromLoop(source, loopID string) bool {
	rest, mentioned := strings.CutPrefix(source, loopMention(loopID))
	return mentioned && (rest == "" || rest[0] == ',' || rest[0] == ' ')
}

// writtenKey returns key in a form that survives in a Source line.
func writtenKey(key string) string {
	if plainKey.MatchString(key) {
		return key
	}
	return blob.Hash([]byte(key))[:16]
}

// readMark takes the last mark, since the text before it is the user's.
func readMark(source string) (key, seal string) {
	found := lessonMark.FindStringSubmatch(source[max(0, strings.LastIndex(source, "(lesson ")):])
	if found == nil {
		return "", ""
	}
	return found[1], found[2]
}

func keyOf(source string) string {
	key, _ := readMark(source)
	return key
}

// isEngines reports whether a case was written from the engine's templates.
func isEngines(source string) bool {
	if !strings.HasPrefix(source, "loop ") {
		return false
	}
	key := keyOf(source)
	return key != "" && !strings.HasPrefix(key, offeredPrefix)
}

// sealed fills in the blank seal, keeping the length.
func sealed(content []byte, key string) []byte {
	return bytes.ReplaceAll(content, []byte(mark(key, blankSeal)), []byte(mark(key, sealOf(content))))
}

// isSealed reports whether the file is byte for byte as Save wrote it.
func (r *record) isSealed() bool {
	key, seal := readMark(r.entry.Source)
	blank := strings.ReplaceAll(r.entry.Text, mark(key, seal), mark(key, blankSeal))
	return blob.Hash(sealed([]byte(blank), key)) == r.sha256 && seal != ""
}

func sealOf(content []byte) string {
	return blob.Hash(content)[:len(blankSeal)]
}
