package workspace

import (
	"bytes"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

// The longest name, and the longest path or link, that file systems take.
const (
	maxNameBytes = 255
	maxPathBytes = 4000
)

// InputPath returns where a file or folder that is given as an input lies.
func InputPath(name string) string {
	return privateDir + "/inputs/" + name
}

// CheckInput refuses an input with files that ReadInput could not have made.
func CheckInput(name string, input *eventsv1.Input) error {
	home := InputPath(name)
	if len(input.GetFiles()) > 0 && input.GetText() != home {
		return &Refusal{home, "is where its files lie", "make that its text"}
	}
	for _, file := range input.GetFiles() {
		path, content := file.GetPath(), file.GetAfter().GetBlob()
		switch kind := file.GetAfter().GetKind(); {
		case len(path) > maxPathBytes || slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return len(part) > maxNameBytes }):
			return &Refusal{strings.ToValidUTF8(path[:maxNameBytes], "") + "...", "is too long a name", "shorten it"}
		case !within(path, home):
			return &Refusal{path, "lies outside its input", "start the path with " + home}
		case file.GetBefore() != nil || content == nil || kind == eventsv1.FileKind_FILE_KIND_UNSPECIFIED:
			return &Refusal{path, "is not a new file", "set after, with its blob and kind, and leave before out"}
		case kind == symlink && (len(content.GetInline()) == 0 || content.GetSize() > maxPathBytes || bytes.IndexByte(content.GetInline(), 0) >= 0):
			return &Refusal{path, "is a link with no usable target", "put the target's path inline"}
		}
	}
	return checkChanges(input.GetFiles())
}
