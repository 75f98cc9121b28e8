package gate_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
)

// files maps paths to content.
type files map[string]string

// deleted, as a file's content in tree.with, removes the file.
const deleted = "\x00deleted"

type content string

func (c content) Size() int64 { return int64(len(c)) }

func (c content) Open(context.Context) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewBufferString(string(c))), nil
}

// tree runs commands for real in temporary folders. Like the engine's, it
// stops a gate at each run that has not been made, so every test replays.
type tree struct {
	files    files
	mu       sync.Mutex
	outcomes map[string]gate.Outcome
	// shells counts the runs that were more than a fetch.
	shells int
}

func newTree(all files) *tree {
	return &tree{files: all, outcomes: map[string]gate.Outcome{}}
}

func (t *tree) with(changes files) *tree {
	all := maps.Clone(t.files)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, text string) bool { return text == deleted })
	return newTree(all)
}

func (t *tree) File(_ context.Context, path string) (gate.File, error) {
	if text, exists := t.files[path]; exists {
		return content(text), nil
	}
	return nil, fs.ErrNotExist
}

type notRunError struct{ run func(context.Context) error }

func (*notRunError) Error() string { return "not run yet" }

func (t *tree) Run(_ context.Context, command gate.Command) (gate.Outcome, error) {
	key, err := json.Marshal(command)
	if err != nil {
		return gate.Outcome{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if outcome, made := t.outcomes[string(key)]; made {
		return outcome, nil
	}
	return gate.Outcome{}, &notRunError{func(ctx context.Context) (err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if _, made := t.outcomes[string(key)]; !made {
			t.outcomes[string(key)], err = t.execute(ctx, command)
		}
		return err
	}}
}

func (t *tree) execute(ctx context.Context, command gate.Command) (outcome gate.Outcome, err error) {
	dir, err := os.MkdirTemp("", "gate test") // The space finds unquoted paths.
	if err != nil {
		return outcome, err
	}
	defer os.RemoveAll(dir)
	all := maps.Clone(t.files)
	if command.Shell != "" {
		maps.DeleteFunc(all, func(path, _ string) bool { return matchesAny(command.Collect, path) })
	}
	for path, planted := range command.Plant {
		all[path] = string(planted)
	}
	for path, text := range all {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return outcome, err
		}
	}
	if command.Shell != "" {
		t.shells++
		outcome = runShell(ctx, dir, command)
	}
	outcome.Files = map[string]gate.File{}
	for _, glob := range command.Collect {
		err = errors.Join(err, doublestar.GlobWalk(os.DirFS(dir), glob, func(path string, _ fs.DirEntry) error {
			text, err := os.ReadFile(filepath.Join(dir, path))
			outcome.Files[path] = content(text)
			return err
		}, doublestar.WithFilesOnly()))
	}
	return outcome, err
}

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

func runShell(ctx context.Context, dir string, command gate.Command) gate.Outcome {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(command.Timeout, 5*time.Minute))
	defer cancel()
	var stdout, stderr bytes.Buffer
	shell := exec.CommandContext(ctx, "sh", "-c", command.Shell)
	shell.Dir, shell.Stdout, shell.Stderr = dir, &stdout, &stderr
	shell.Env = append(shell.Environ(), "REPEAT="+string(rune('0'+command.Repeat)))
	for name, value := range command.Env {
		shell.Env = append(shell.Env, name+"="+value)
	}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	if err := shell.Run(); shell.ProcessState == nil {
		return gate.Outcome{Failure: err.Error()}
	}
	outcome := gate.Outcome{ExitCode: shell.ProcessState.ExitCode(), TimedOut: ctx.Err() != nil, Log: content(stdout.String() + stderr.String())}
	if command.KeepStdout {
		outcome.Stdout = content(stdout.String())
	}
	return outcome
}

// work is a stage's tree, after the snapshot and perhaps a stage named "reproduce".
type work struct {
	snapshot, reproduced, tree *tree
	verdicts                   []*eventsv1.Verdict
	bans                       []*eventsv1.Ban
}

func (w work) Tree() gate.Tree     { return w.tree }
func (w work) Snapshot() gate.Tree { return w.snapshot }
func (w work) Nonce() string       { return "c0ffee5eed15" }

func (w work) Bans(context.Context) ([]*eventsv1.Ban, error) { return w.bans, nil }

func (work) Ask(context.Context, gate.Question) (gate.Answer, error) {
	return gate.Answer{}, errors.New("only end-to-end tests have agents")
}

func (w work) Earlier(stage string) (gate.Tree, []*eventsv1.Verdict, bool) {
	return w.reproduced, w.verdicts, stage == "reproduce"
}

func (w work) ChangesSince(stage string) []gate.Change {
	base := w.snapshot
	if stage != "" {
		base = w.reproduced
	}
	var changes []gate.Change
	for _, path := range slices.Sorted(maps.Keys(base.with(w.tree.files).files)) {
		change := gate.Change{Path: path}
		if text, exists := base.files[path]; exists {
			change.Before = content(text)
		}
		if text, exists := w.tree.files[path]; exists {
			change.After = content(text)
		}
		if change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes
}
