package source

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// Ingest fills the empty folder out with the sources of a file or folder, their
// texts and a manifest. A file of URLs stands for what they lead to. Its error
// names every source that cannot be read.
func (f Fetcher) Ingest(ctx context.Context, location, out string) error {
	in := ingestion{fetcher: f, out: out, taken: map[string]bool{ManifestFile: true}}
	resolved, err := filepath.EvalSymlinks(location)
	if err != nil {
		return err
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		in.fail(in.file(ctx, os.DirFS(filepath.Dir(resolved)), filepath.Base(resolved), location))
		return in.finish(ctx, location)
	}
	root, err := os.OpenRoot(resolved)
	if err != nil {
		return err
	}
	defer root.Close()
	names, err := list(root.FS())
	if err != nil {
		return fmt.Errorf("reading %s: %w", location, err)
	}
	for _, name := range names {
		in.taken[name] = true
	}
	for _, name := range names {
		in.fail(in.file(ctx, root.FS(), name, filepath.Join(location, name)))
	}
	return in.finish(ctx, location)
}

// IngestURLs is Ingest for a list of URLs.
func (f Fetcher) IngestURLs(ctx context.Context, text, out string) error {
	urls, isList := urlList(text)
	if !isList {
		return fmt.Errorf("%.60q is no list of http or https URLs; for a file or a folder, put an @ before its path", text)
	}
	in := ingestion{fetcher: f, out: out, taken: map[string]bool{}}
	in.fetch(ctx, urls)
	return in.finish(ctx, "the list")
}

func list(folder fs.FS) (names []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		page, savedWith := strings.CutSuffix(name, "_files") // a browser's pictures and scripts
		if savedWith {
			_, err := fs.Stat(folder, page+".html")
			savedWith = err == nil
		}
		switch unwanted := name != "." && clutter(name) || savedWith || name == ManifestFile; {
		case err != nil:
			return err
		case unwanted && entry.IsDir():
			return fs.SkipDir
		case !unwanted && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

type ingestion struct {
	fetcher  Fetcher
	out      string
	manifest Manifest
	taken    map[string]bool
	failures []error
}

func (in *ingestion) fail(err error) {
	if err != nil {
		in.failures = append(in.failures, err)
	}
}

func (in *ingestion) announce(origin string) {
	if in.fetcher.Reading != nil {
		in.fetcher.Reading(origin)
	}
}

func (in *ingestion) file(ctx context.Context, folder fs.FS, name, origin string) error {
	info, err := fs.Stat(folder, name)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return &UnreadableError{origin, "is a link that leads nowhere or out of the folder, or has a name that is not UTF-8", "put the file itself there"}
	case !info.Mode().IsRegular():
		return &UnreadableError{origin, "is not a file", "take it out of the sources"}
	case info.Size() > MaxSize:
		return tooLarge(origin)
	}
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return &UnreadableError{origin, "cannot be read: " + errors.Unwrap(err).Error(), "make it readable"}
	}
	if kindOf(origin, content, "") == PDF {
		in.announce(origin)
	}
	document, err := Extract(ctx, origin, content, "")
	if err != nil {
		return err
	}
	if urls, isList := urlList(document.String()); isList && document.Kind != HTML {
		in.fetch(ctx, urls)
		return nil
	}
	return in.keep(name, origin, content, document)
}

func (in *ingestion) fetch(ctx context.Context, urls []*url.URL) {
	for _, address := range urls {
		origin := address.Redacted()
		if slices.ContainsFunc(in.manifest.Sources, func(entry Entry) bool { return entry.Origin == origin }) {
			continue
		}
		in.announce(origin)
		var document Document
		content, contentType, err := in.fetcher.get(ctx, address)
		if err == nil {
			document, err = Extract(ctx, origin, content, contentType)
		}
		if err == nil {
			err = in.keep(in.free(fileName(address, document.Kind)), origin, content, document)
		}
		in.fail(err)
	}
}

// free takes name, or one like it if that is taken.
func (in *ingestion) free(name string) string {
	stem, extension := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	for i := 2; in.taken[name]; i++ {
		name = fmt.Sprintf("%s-%d%s", stem, i, extension)
	}
	in.taken[name] = true
	return name
}

func (in *ingestion) keep(name, origin string, content []byte, document Document) error {
	sum := sha256.Sum256(content)
	entry := Entry{Name: name, Origin: origin, SHA256: hex.EncodeToString(sum[:]), Kind: document.Kind, Text: name}
	if document.Kind == PDF {
		entry.Pages = len(document.Pages)
	}
	err := in.write(name, content)
	if document.Kind == PDF || document.Kind == HTML || !utf8.Valid(content) || bytes.ContainsAny(content, "\x00\x1b") {
		entry.Text = in.free(name + TextSuffix)
		err = errors.Join(err, in.write(entry.Text, []byte(document.String())))
	}
	in.manifest.Sources = append(in.manifest.Sources, entry)
	return err
}

func (in *ingestion) write(name string, content []byte) error {
	name = filepath.Join(in.out, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o644)
}

func (in *ingestion) finish(ctx context.Context, location string) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(in.failures) > 0:
		return errors.Join(in.failures...)
	case len(in.manifest.Sources) == 0:
		return fmt.Errorf("%s holds no source; put text, Markdown, HTML, PDF or CSV files there", location)
	}
	manifest, err := json.MarshalIndent(in.manifest, "", " ")
	if err != nil {
		return err
	}
	return in.write(ManifestFile, append(manifest, '\n'))
}
