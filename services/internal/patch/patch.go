// Package patch shows file changes as unified diffs: whole for git apply, or
// cut to size for prompts and cases.
package patch

import (
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// Diffing happens in memory, so Write shows larger files as binary.
const largestText = 16 << 20

// Write writes a diff that git apply accepts, unless a file is binary or huge:
// that gets only a line saying that it differs.
func Write(ctx context.Context, w io.Writer, blobs *blob.Store, files []*eventsv1.FileChange) error {
	for _, file := range files {
		for _, step := range steps(file) {
			body, err := hunks(ctx, blobs, step, largestText)
			if err != nil {
				return err
			}
			if modes := modeLines(step); modes != "" || body != "" {
				from, to := quote("a/"+step.GetPath()), quote("b/"+step.GetPath())
				if _, err := fmt.Fprintf(w, "diff --git %s %s\n%s%s", from, to, modes, body); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// steps splits a change between a file and a link in two, as git requires.
func steps(file *eventsv1.FileChange) []*eventsv1.FileChange {
	before, after := file.GetBefore(), file.GetAfter()
	if before == nil || after == nil || isLink(before) == isLink(after) {
		return []*eventsv1.FileChange{file}
	}
	return []*eventsv1.FileChange{{Path: file.GetPath(), Before: before}, {Path: file.GetPath(), After: after}}
}

func isLink(content *eventsv1.Content) bool {
	return content.GetKind() == eventsv1.FileKind_FILE_KIND_SYMLINK
}

func mode(content *eventsv1.Content) string {
	switch {
	case content == nil:
		return ""
	case isLink(content):
		return "120000"
	case content.GetKind() == eventsv1.FileKind_FILE_KIND_EXECUTABLE:
		return "100755"
	}
	return "100644"
}

func modeLines(file *eventsv1.FileChange) string {
	switch before, after := mode(file.GetBefore()), mode(file.GetAfter()); {
	case before == after:
		return ""
	case before == "":
		return "new file mode " + after + "\n"
	case after == "":
		return "deleted file mode " + before + "\n"
	default:
		return "old mode " + before + "\nnew mode " + after + "\n"
	}
}

// hunks returns the ---, +++ and @@ parts, or nothing if no byte changed. It
// reads no file larger than limit.
func hunks(ctx context.Context, blobs *blob.Store, file *eventsv1.FileChange, limit int64) (string, error) {
	before, after := file.GetBefore().GetBlob(), file.GetAfter().GetBlob()
	if before.GetSha256() == after.GetSha256() {
		return "", nil
	}
	from, to := label("a/", file.GetPath(), file.GetBefore()), label("b/", file.GetPath(), file.GetAfter())
	binary := fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	if max(before.GetSize(), after.GetSize()) > limit {
		return binary, nil
	}
	var texts [2]string
	for i, side := range []*eventsv1.Blob{before, after} {
		var text strings.Builder
		if err := blobs.Copy(ctx, &text, side); err != nil {
			return "", fmt.Errorf("comparing %s: %w", file.GetPath(), err)
		}
		if texts[i] = text.String(); strings.Contains(texts[i], "\x00") {
			return binary, nil
		}
	}
	return udiff.Unified(terminate(from), terminate(to), texts[0], texts[1]), nil
}

func label(prefix, path string, content *eventsv1.Content) string {
	if content == nil {
		return "/dev/null"
	}
	return quote(prefix + path)
}

// terminate marks the end of a name with spaces, where a date might follow.
func terminate(label string) string {
	if strings.Contains(label, " ") {
		return label + "\t"
	}
	return label
}

// quote writes a name as git does with core.quotePath off.
func quote(name string) string {
	var quoted strings.Builder
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + rest[:size])
		case r == utf8.RuneError || unicode.IsControl(r):
			for _, b := range []byte(rest[:size]) {
				fmt.Fprintf(&quoted, `\%03o`, b)
			}
		default:
			quoted.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}
