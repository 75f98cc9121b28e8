// Package inplace lets one gate judge the user's own folder, with no loop and no copy.
package inplace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

const defaultTimeout = 30 * time.Minute

// ErrTryAgain says that a command exited 75, so that nothing could be judged.
var ErrTryAgain = errors.New("the command exited with status 75, which asks to be run again later")

// Folder is the files of a gate.Work with nothing before it.
type Folder struct {
	dir       string
	maxOutput int64
	spools    []string
	// sources, if set, is the snapshot. Its files all lie within one real path.
	sources *Folder
	within  string
	// enclosure is set if the paths and commands are not the user's own.
	enclosure *Enclosure
}

// Open returns the current folder, which is dir. Paths are the user's own, and may lead anywhere.
func Open(dir string, maxOutput int64) *Folder {
	return &Folder{dir: dir, maxOutput: maxOutput}
}

// Close removes what the runs left.
func (f *Folder) Close() {
	for _, spool := range f.spools {
		_ = os.Remove(spool) // only a temporary file
	}
}

// Has reports whether something lies at exactly this path.
func (f *Folder) Has(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Tree returns the folder.
func (f *Folder) Tree() gate.Tree { return f }

// Snapshot returns the folder, which no stage has changed, or the part that it was confined to.
func (f *Folder) Snapshot() gate.Tree { return cmp.Or(f.sources, f) }

// Earlier finds no stage.
func (*Folder) Earlier(string) (gate.Tree, []*eventsv1.Verdict, bool) { return nil, nil, false }

// ChangesSince finds no change.
func (*Folder) ChangesSince(string) []gate.Change { return nil }

// Nonce is empty: only gates that need a snapshot plant tests.
func (*Folder) Nonce() string { return "" }

// File returns a file of the folder.
func (f *Folder) File(_ context.Context, path string) (gate.File, error) {
	if f.enclosure != nil {
		if err := f.enclosure.Admit(path); err != nil {
			return nil, err
		}
	}
	return onDisk(path)
}

// Run runs a command in the folder, with the user's environment.
func (f *Folder) Run(ctx context.Context, command gate.Command) (outcome gate.Outcome, err error) {
	if command.Shell != "" && f.enclosure != nil {
		return outcome, errNoCommands
	}
	if command.Shell != "" {
		if err := f.each(command.Collect, os.Remove); err != nil {
			return outcome, err
		}
		if outcome, err = f.shell(ctx, command); err != nil {
			return outcome, err
		}
	}
	outcome.Files = map[string]gate.File{}
	return outcome, f.each(command.Collect, func(path string) (err error) {
		if !f.leavesOut(path) {
			outcome.Files[path], err = f.File(ctx, path)
		}
		return err
	})
}

func (f *Folder) shell(ctx context.Context, command gate.Command) (outcome gate.Outcome, err error) {
	stdout, err := os.CreateTemp("", "agentloop-stdout-")
	if err != nil {
		return outcome, err
	}
	defer stdout.Close()
	f.spools = append(f.spools, stdout.Name())
	env := os.Environ()
	for name, value := range command.Env {
		env = append(env, name+"="+value)
	}
	log := sandbox.NewCapture(f.maxOutput)
	run := sandbox.Command{
		Argv: []string{"sh", "-c", command.Shell}, Dir: f.dir, Env: env, Stdout: log, Stderr: log, Timeout: cmp.Or(command.Timeout, defaultTimeout),
	}
	if command.KeepStdout {
		run.Stdout = io.MultiWriter(log, stdout)
	}
	exit, err := sandbox.Run(ctx, run)
	if err != nil {
		return outcome, err
	}
	if exit.Code == sandbox.ExitTryAgain {
		return outcome, ErrTryAgain
	}
	outcome = gate.Outcome{ExitCode: exit.Code, TimedOut: exit.TimedOut, Root: f.dir, Failure: exit.StartError, Log: inMemory(log.Bytes())}
	outcome.Stdout, err = onDisk(stdout.Name())
	return outcome, err
}

func (f *Folder) each(globs []string, visit func(path string) error) error {
	options := []doublestar.GlobOption{doublestar.WithFilesOnly()}
	if f.within != "" {
		options = append(options, doublestar.WithNoFollow())
	}
	for _, glob := range globs {
		root, pattern := doublestar.SplitPattern(glob)
		err := doublestar.GlobWalk(os.DirFS(root), pattern, func(path string, _ fs.DirEntry) error { return visit(filepath.Join(root, path)) }, options...)
		if err != nil {
			return err
		}
	}
	return nil
}

type diskFile struct {
	path string
	size int64
}

func onDisk(path string) (gate.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	return diskFile{path, info.Size()}, nil
}

func (f diskFile) Size() int64                                 { return f.size }
func (f diskFile) Open(context.Context) (io.ReadCloser, error) { return os.Open(f.path) }

type inMemory []byte

func (m inMemory) Size() int64 { return int64(len(m)) }

func (m inMemory) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(m)), nil
}
