package source

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// ManifestFile lies in a folder that Ingest made.
const ManifestFile = "sources.manifest.json"

// TextSuffix ends the name of the text that lies beside a source.
const TextSuffix = ".txt"

// Manifest lists the sources of one input.
type Manifest struct {
	Sources []Entry `json:"sources"`
}

// Entry describes one source. Its paths are from the manifest's folder.
type Entry struct {
	Name string `json:"name"`
	// Origin is the URL, or the path as the user gave it.
	Origin string `json:"origin"`
	SHA256 string `json:"sha256"`
	Kind   Kind   `json:"kind"`
	// Text is the file to read: the source itself, if that is UTF-8 text.
	Text  string `json:"text"`
	Pages int    `json:"pages,omitempty"`
}

// ToRead returns the sorted paths of an input's files without, if it was
// ingested, the manifest and the originals that have their text beside them.
func ToRead(paths []string) []string {
	isManifest := func(name string) bool { return path.Base(name) == ManifestFile }
	if !slices.ContainsFunc(paths, isManifest) {
		return paths
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, hasText := slices.BinarySearch(paths, name+TextSuffix)
		return hasText || isManifest(name)
	})
}

var pageMark = lazy.Regexp(`^\[page \d+\]\n`)

// String returns the text for an agent to read, with each page's number.
func (d Document) String() string {
	if d.Kind != PDF {
		return strings.Join(d.Pages, "\f")
	}
	pages := make([]string, len(d.Pages))
	for i, page := range d.Pages {
		pages[i] = fmt.Sprintf("[page %d]\n%s\n", i+1, page)
	}
	return strings.Join(pages, "\f")
}

func parseDocument(kind Kind, text string) Document {
	pages := strings.Split(text, "\f")
	for i, page := range pages {
		if kind == PDF {
			pages[i] = pageMark().ReplaceAllString(page, "")
		}
	}
	return Document{kind, pages}
}
