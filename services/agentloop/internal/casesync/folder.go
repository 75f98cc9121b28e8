package casesync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/dustin/go-humanize"

	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/casefile"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// encodingSlack is how much larger UTF-16 with CRLF can be than the same text as the server keeps it.
const encodingSlack = 4

var errEditedMeanwhile = errors.New("it changed in the folder just now; run this again")

// folder is the memory folder. Since it comes from a repository, no link in it
// may lead out of the project.
type folder struct {
	project *os.Root
	dir     string
}

// localFile is a file's bytes, and its text as the server would keep it.
type localFile struct {
	content []byte
	text    string
	hash    string
	mode    fs.FileMode
}

// scan adds the folder's files to all, and reports whether the folder exists.
func (f folder) scan(ctx context.Context, all pairs, maxBytes int64) (bool, error) {
	if _, err := f.project.Lstat(f.dir); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if _, err := f.entries(f.dir); err != nil {
		return false, err
	}
	found := map[*pair]bool{}
	for _, sub := range casefile.Folders() {
		entries, err := f.entries(path.Join(f.dir, sub))
		if err != nil {
			return false, err
		}
		for _, entry := range entries {
			if !casefile.IsCaseName(entry.Name()) {
				continue
			}
			name := sub + "/" + entry.Name()
			p := all.of(name)
			if found[p] {
				p.fault = fmt.Errorf("%q has the same name, but for letter case or the encoding of accents; rename or remove one of them", name)
				continue
			}
			file, err := f.read(name, maxBytes)
			found[p], p.name, p.local, p.fault = true, name, file.hash, cmp.Or(casefile.CheckPath(name), err)
			if ctx.Err() != nil {
				return false, ctx.Err()
			}
		}
	}
	return true, nil
}

// entries fails for a folder that cannot be read, which must not look empty.
func (f folder) entries(dir string) ([]fs.DirEntry, error) {
	if _, err := f.project.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries, err := fs.ReadDir(f.project.FS(), dir)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; make it a readable folder, and no link to one outside the project", dir, reason(err))
	}
	return entries, nil
}

// read gives a missing file the hash absent.
func (f folder) read(name string, maxBytes int64) (localFile, error) {
	name = path.Join(f.dir, name)
	info, err := f.project.Lstat(name)
	var content []byte
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return localFile{}, nil
	case err != nil:
	case !info.Mode().IsRegular():
		return localFile{}, errors.New("it is a link, or not a regular file; put the case itself there, or remove it")
	case info.Size() > encodingSlack*maxBytes:
		return localFile{}, fmt.Errorf("it is over the server's limit of %s for a case file; shorten it", humanize.IBytes(uint64(maxBytes)))
	default:
		content, err = f.project.ReadFile(name)
	}
	if err != nil {
		return localFile{}, fmt.Errorf("it cannot be read: %w; make it readable, or remove it", reason(err))
	}
	text, err := textfile.Decode(content)
	if err != nil {
		return localFile{}, fmt.Errorf("it is %w; save it as UTF-8, or remove it", err)
	}
	return localFile{content, text, blob.Hash([]byte(text)), info.Mode().Perm()}, nil
}

// readUnchanged fails if the file is not as it was judged. Editors take no lock.
func (f folder) readUnchanged(p *pair, maxBytes int64) (localFile, error) {
	file, err := f.read(p.name, maxBytes)
	if err == nil && file.hash != p.local {
		err = errEditedMeanwhile
	}
	return file, err
}

// reason leaves out the path, which the caller names.
func reason(err error) error {
	return cmp.Or(errors.Unwrap(err), err)
}
