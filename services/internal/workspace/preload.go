package workspace

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

const (
	fewestPreloaded  = 200
	largestPreloaded = 1 << 20
)

// preload writes the content of many new files as one pack. Left to itself,
// update-index would create a file for each, which takes several times longer.
// It still hashes them all, so a file that is skipped or edited does no harm.
func (s snapshotStore) preload(ctx context.Context, names, sortedIndexed []string) error {
	fresh := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, indexed := slices.BinarySearch(sortedIndexed, name)
		return indexed
	})
	if len(fresh) < fewestPreloaded {
		return nil
	}
	stream, input := io.Pipe()
	defer stream.Close()
	go func() { input.CloseWithError(writeImport(input, s.workTree, fresh)) }()
	return s.run(ctx, stream, nil, "fast-import", "--quiet", "--depth=0")
}

func writeImport(w io.Writer, dir string, names []string) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	for _, name := range names {
		name = filepath.Join(dir, name)
		if found, _ := stampOf(name); !found.isPlain() || found.Size > largestPreloaded {
			continue
		}
		if content, err := os.ReadFile(name); err == nil {
			if _, err := fmt.Fprintf(buffer, "blob\ndata %d\n%s\n", len(content), content); err != nil {
				return err
			}
		}
	}
	return buffer.Flush()
}
