package patch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

const (
	// Excerpt only names files larger than this.
	largestExcerpted = 1 << 20
	// With less room than this, a file's part would be all header.
	smallestPart = 256
)

// Excerpt returns a diff for reading, in valid UTF-8 and at most maxBytes. The
// files share the room, so that a long one cannot crowd out the others. Notes
// say what was left out.
func Excerpt(ctx context.Context, blobs *blob.Store, files []*eventsv1.FileChange, maxBytes int) (string, error) {
	var parts []string
	room := maxBytes
	for i, file := range files {
		part, err := describe(ctx, blobs, file)
		if err != nil {
			return "", err
		}
		need := min(len(part), smallestPart)
		if i < len(files)-1 {
			need += len(filesLeftOut(len(files)))
		}
		if i > 0 && need > room {
			break
		}
		parts, room = append(parts, part), room-min(len(part), smallestPart)
	}
	note := filesLeftOut(len(files) - len(parts))
	if len(note) > maxBytes {
		return "", nil
	}
	share(parts, maxBytes-len(note))
	return strings.Join(parts, "") + note, nil
}

func filesLeftOut(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("[... %d more %s left out]\n", count, plural(count, "file"))
}

func linesLeftOut(count int) string {
	return fmt.Sprintf("[... %d more %s left out]\n", count, plural(count, "line"))
}

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

func describe(ctx context.Context, blobs *blob.Store, file *eventsv1.FileChange) (string, error) {
	before, after := file.GetBefore().GetBlob(), file.GetAfter().GetBlob()
	if max(before.GetSize(), after.GetSize()) > largestExcerpted && before.GetSha256() != after.GetSha256() {
		return fmt.Sprintf("[%s: too large to show, from %d to %d bytes]\n", quote(file.GetPath()), before.GetSize(), after.GetSize()), nil
	}
	body, err := hunks(ctx, blobs, file, largestExcerpted)
	if modes := modeLines(file); body == "" && modes != "" {
		body = fmt.Sprintf("[%s: %s]\n", quote(file.GetPath()), strings.ReplaceAll(strings.TrimSpace(modes), "\n", ", "))
	}
	return strings.ToValidUTF8(body, "\uFFFD"), err
}

// share cuts parts to fit room together. What a short one leaves of its equal
// share goes to the longer ones.
func share(parts []string, room int) {
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(parts[a]) - len(parts[b]) })
	for done, i := range order {
		parts[i] = cut(parts[i], room/(len(parts)-done))
		room -= len(parts[i])
	}
}

func cut(text string, room int) string {
	if len(text) <= room {
		return text
	}
	room -= len(linesLeftOut(strings.Count(text, "\n")))
	if room < 0 {
		return ""
	}
	end := strings.LastIndexByte(text[:room], '\n') + 1
	return text[:end] + linesLeftOut(strings.Count(text[end:], "\n"))
}
