package tenancy

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"
)

// Reading by path, unlike a file system's notices, follows a swapped symbolic
// link, and works on every kind of volume.
const watchInterval = 500 * time.Millisecond

// files holds the state of each path that was read.
type files map[string]string

func stateOf(content []byte, err error) string {
	return fmt.Sprintf("%x %v", sha256.Sum256(content), err)
}

func (f files) now() files {
	now := files{}
	for path := range f {
		now[path] = stateOf(os.ReadFile(path))
	}
	return now
}

// Watch takes up changes to the file and those that it names until ctx ends. A file
// with a mistake is logged and refused whole, and the last good one stays.
func (d *Directory) Watch(ctx context.Context) {
	if d.IsOpen() {
		<-ctx.Done()
		return
	}
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	judged := d.current.Load().files
	for last := judged; ; {
		for _, keys := range d.current.Load().keys {
			keys.Refresh()
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A file that is half written may parse, so it must read the same twice.
		now := judged.now()
		if !maps.Equal(now, judged) && maps.Equal(now, last) {
			judged = d.reload(ctx)
		}
		last = now
	}
}

func (d *Directory) reload(ctx context.Context) files {
	reading := newReading(d.path)
	reading.earlierKeys = d.current.Load().keys
	read, err := reading.edition()
	if d.refused.Store(err != nil); err != nil {
		slog.ErrorContext(ctx, "the changed config is refused, and the last good one stays in force", "file", d.path, "error", err)
	} else {
		close(d.current.Swap(read).replaced)
		slog.InfoContext(ctx, "the changed config is in force", "file", d.path, "namespaces", len(read.namespaces))
	}
	return reading.files
}

// While runs each job that wanted names, for as long as the file in force has it, until ctx ends.
func (d *Directory) While(ctx context.Context, wanted func(*Namespace) map[string]func(context.Context)) {
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[[2]string]func(){}
	for {
		changed, now := d.Changed(), map[[2]string]func(){}
		for _, namespace := range d.Declared() {
			for name, job := range wanted(namespace) {
				key := [2]string{namespace.Name, name}
				if now[key] = stops[key]; now[key] == nil {
					ctx, stop := context.WithCancel(ctx) //nolint:gosec // it is called when the job goes, or ctx ends
					now[key] = stop
					running.Go(func() { job(ctx) })
				}
				delete(stops, key)
			}
		}
		for _, stop := range stops {
			stop()
		}
		stops = now
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}
