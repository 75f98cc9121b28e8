package source

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentloop-dev/agentloop/services/internal/lazy"
)

// File is content that is read only if it is cited.
type File interface {
	Size() int64
	Open(ctx context.Context) (io.ReadCloser, error)
}

// ErrUnknown says that a library has no source of some name.
var ErrUnknown = errors.New("no such source")

// Library is a folder of sources, ingested or raw.
type Library struct {
	folder  string
	files   map[string]File
	entries []Entry
	// added holds the text of each entry that has no file.
	added    map[string]string
	supposed string
}

// Open takes a folder's files, by their paths inside it.
func Open(ctx context.Context, folder string, files map[string]File) (*Library, error) {
	l := &Library{folder: folder, files: files, added: map[string]string{}}
	if files[ManifestFile] != nil {
		content, err := l.read(ctx, ManifestFile)
		if err != nil {
			return nil, err
		}
		var manifest Manifest
		if json.Unmarshal(content, &manifest) == nil {
			l.entries = manifest.Sources
			return l, nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !clutter(name) {
			l.entries = append(l.entries, Entry{Name: name})
		}
	}
	return l, nil
}

// clutter is what systems and editors leave in a folder.
func clutter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "~$") || slices.Contains([]string{"Thumbs.db", "desktop.ini", "__MACOSX"}, part)
	})
}

// question is the name under which AddQuestion's text is cited.
const question = "question"

// AddQuestion lets what the user asked be quoted like a source, for the facts that only the user knows.
func (l *Library) AddQuestion(text string) { l.add(question, doubted().ReplaceAllString(text, "?")) }

// doubted is a clause that asks whether something is so, and is therefore no evidence that it is.
var doubted = lazy.Regexp(`(?i)\b(?:is it (?:really )?(?:true|the case)|whether|if)\b(?:[^,.?\n]|[,.]\d)*|[^。、？?\n]*(?:かどうか|か否か|は本当|は事実)`)

// IsQuestion reports whether a name is that of AddQuestion's text.
func (l *Library) IsQuestion(name string) bool { return name == question && l.added[name] != "" }

// Suppose adds a text that may be quoted like a source, though what it says is only supposed.
func (l *Library) Suppose(name, text string) {
	if l.add(name, text) {
		l.supposed = name
	}
}

// Supposed returns the name that Suppose added, or "".
func (l *Library) Supposed() string { return l.supposed }

// add leaves a real source of that name in its place.
func (l *Library) add(name, text string) bool {
	if slices.Contains(l.Names(), name) {
		return false
	}
	l.added[name], l.entries = text, append(l.entries, Entry{Name: name})
	return true
}

// Names returns the sources' names.
func (l *Library) Names() []string {
	names := make([]string, len(l.entries))
	for i, entry := range l.entries {
		names[i] = entry.Name
	}
	return names
}

// Resolve returns the name of the source that is meant: by its name, its text's,
// its URL, its path with the folder, or a file name that only it has.
func (l *Library) Resolve(written string) (string, bool) {
	written = norm.NFC.String(written)
	cleaned := path.Clean(written)
	inFolder := strings.TrimPrefix(strings.TrimPrefix(cleaned, l.folder+"/"), path.Base(l.folder)+"/")
	for _, means := range []func(name string, entry Entry) bool{
		func(name string, _ Entry) bool { return name == cleaned },
		func(name string, entry Entry) bool {
			return name == inFolder || norm.NFC.String(entry.Text) == inFolder || isURL(entry.Origin) && entry.Origin == written
		},
		func(name string, _ Entry) bool { return path.Base(name) == cleaned },
	} {
		var meant []string
		for _, entry := range l.entries {
			if means(norm.NFC.String(entry.Name), entry) {
				meant = append(meant, entry.Name)
			}
		}
		if len(meant) == 1 {
			return meant[0], true
		}
	}
	return "", false
}

func isURL(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://")
}

// Document returns the text of the source with one of Names.
func (l *Library) Document(ctx context.Context, name string) (Document, error) {
	i := slices.IndexFunc(l.entries, func(entry Entry) bool { return entry.Name == name })
	if i < 0 {
		return Document{}, ErrUnknown
	}
	if text, added := l.added[name]; added {
		return Document{Text, []string{text}}, nil
	}
	if entry := l.entries[i]; entry.Text != "" {
		text, err := l.read(ctx, entry.Text)
		return parseDocument(entry.Kind, string(text)), err
	}
	content, err := l.read(ctx, name)
	if err != nil {
		return Document{}, err
	}
	return Extract(ctx, name, content, "")
}

func (l *Library) read(ctx context.Context, name string) ([]byte, error) {
	file := l.files[name]
	switch {
	case file == nil:
		return nil, &UnreadableError{name, "is in " + ManifestFile + " but not in the folder", "put it back, or remove the manifest"}
	case file.Size() > MaxSize:
		return nil, tooLarge(name)
	}
	content, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}
