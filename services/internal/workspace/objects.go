package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

// A pack that no task has used for this long is removed from the cache.
const packLifetime = 72 * time.Hour

var hexID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// objects reads one snapshot through a slot's own repository, which borrows
// the snapshot's packs, and no others, from a cache that all slots share.
type objects struct {
	blobs    *blob.Store
	snapshot *eventsv1.Snapshot
	cacheDir string
	git      git
}

// use calls read, and again on freshly fetched packs if git fails.
func (o objects) use(ctx context.Context, read func() error) error {
	if err := o.borrow(ctx, false); err != nil {
		return err
	}
	if err := read(); !gitFailed(err) {
		return err
	}
	if err := errors.Join(RemoveAll(o.git.gitDir), o.borrow(ctx, true)); err != nil {
		return err
	}
	return read()
}

func (o objects) borrow(ctx context.Context, refetch bool) error {
	if err := initGitDir(o.git.gitDir); err != nil {
		return err
	}
	var alternates strings.Builder
	for _, pack := range o.snapshot.GetPacks() {
		if !hexID.MatchString(pack.GetSha256()) {
			return fmt.Errorf("the snapshot names a pack %q, which is no hash", pack.GetSha256())
		}
		dir, now := filepath.Join(o.cacheDir, pack.GetSha256()), time.Now()
		if refetch || os.Chtimes(dir, now, now) != nil {
			if err := o.fetch(ctx, pack, dir, refetch); err != nil {
				return fmt.Errorf("fetching the snapshot: %w", err)
			}
		}
		alternates.WriteString(dir + "\n")
	}
	return ensureFile(filepath.Join(o.git.gitDir, "objects/info/alternates"), alternates.String())
}

func (o objects) fetch(ctx context.Context, pack *eventsv1.Blob, dir string, replace bool) error {
	held, err := waitForLock(ctx, o.cacheDir)
	if err != nil {
		return err
	}
	defer unlock(held)
	if _, err := os.Stat(dir); err == nil && !replace {
		return nil
	}
	cached, _ := os.ReadDir(o.cacheDir)
	for _, entry := range cached {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > packLifetime {
			_ = os.RemoveAll(filepath.Join(o.cacheDir, entry.Name()))
		}
	}
	incoming := filepath.Join(o.cacheDir, "incoming")
	if err := errors.Join(os.RemoveAll(incoming), os.MkdirAll(filepath.Join(incoming, "pack"), 0o700)); err != nil {
		return err
	}
	name := filepath.Join(incoming, "pack/snapshot.pack")
	if err := download(ctx, o.blobs, pack, name); err != nil {
		return err
	}
	indexer := git{gitDir: o.git.gitDir, lock: held}
	if err := indexer.run(ctx, nil, nil, "index-pack", name); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(dir), os.Rename(incoming, dir))
}

func download(ctx context.Context, blobs *blob.Store, content *eventsv1.Blob, name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(blobs.Copy(ctx, file, content), file.Close())
}

// tree returns the snapshot's files.
func (o objects) tree(ctx context.Context) (layout, error) {
	if !hexID.MatchString(o.snapshot.GetTree()) {
		return nil, fmt.Errorf("the snapshot names a tree %q, which is no hash", o.snapshot.GetTree())
	}
	var records []string
	err := o.use(ctx, func() (err error) {
		records, err = o.git.records(ctx, nil, "ls-tree", "-r", "-z", o.snapshot.GetTree())
		return err
	})
	if err != nil {
		return nil, err
	}
	kinds := map[string]eventsv1.FileKind{"100644": regular, "100755": executable, "120000": symlink}
	files := make(layout, len(records))
	for _, record := range records {
		about, name, _ := strings.Cut(record, "\t")
		mode, id, _ := strings.Cut(about, " blob ")
		// Only a change needs a name in UTF-8.
		if err := checkPath(strings.ToValidUTF8(name, "?")); err != nil {
			return nil, err
		}
		if kind, ok := kinds[mode]; ok {
			files[name] = item{kind: kind, origin: about, object: id}
		}
	}
	return files, nil
}

// each streams the objects with ids to visit, which may see one twice.
func (o objects) each(ctx context.Context, ids []string, visit func(i int, size int64, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	return o.use(ctx, func() error {
		stream, output := io.Pipe()
		exited := make(chan error, 1)
		go func() {
			err := o.git.run(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), output, "cat-file", "--batch", "--buffer")
			output.CloseWithError(err)
			exited <- err
		}()
		err := o.readBatch(bufio.NewReaderSize(stream, 64<<10), len(ids), visit)
		_ = stream.Close()
		if exit := <-exited; err == nil {
			return exit
		}
		return err
	})
}

func (o objects) readBatch(batch *bufio.Reader, count int, visit func(int, int64, io.Reader) error) error {
	for i := range count {
		header, err := batch.ReadString('\n')
		if err != nil {
			return err
		}
		var (
			id      string
			content = io.LimitedReader{R: batch}
		)
		if _, err := fmt.Sscanf(header, "%s blob %d", &id, &content.N); err != nil {
			return &gitError{command: "cat-file", dir: o.git.gitDir, message: strings.TrimSpace(header)}
		}
		if err := visit(i, content.N, &content); err != nil {
			return err
		}
		if _, err := batch.Discard(int(content.N) + 1); err != nil {
			return err
		}
	}
	return nil
}
