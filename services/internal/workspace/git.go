package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// git runs the git binary on one repository, with none of the user's global
// settings or GIT_ variables.
type git struct {
	gitDir, workTree string
	// cwd defaults to gitDir.
	cwd string
	// lock, if set, stays held by a git that outlives this process.
	lock *os.File
	// These are added to the bare environment, and put before the command.
	env, settings []string
}

// gitError says that git ran and failed, so its files may be damaged.
type gitError struct {
	command, dir, message string
	code                  int
}

func (e *gitError) Error() string {
	return fmt.Sprintf("git %s in %s exited %d: %s", e.command, e.dir, e.code, e.message)
}

func gitFailed(err error) bool {
	_, failed := errors.AsType[*gitError](err)
	return failed
}

const privateConfig = `[core]
	repositoryFormatVersion = 0
	fileMode = true
	protectNTFS = false
	compression = 1
	# Larger files stream, and packs are mapped a piece at a time.
	bigFileThreshold = 8m
	packedGitWindowSize = 8m
	packedGitLimit = 32m
`

// initGitDir makes or repairs a private repository. It spares a process, and
// the templates that git init would copy.
func initGitDir(dir string) error {
	if fillGitDir(dir) == nil {
		return nil
	}
	return errors.Join(RemoveAll(dir), fillGitDir(dir))
}

func fillGitDir(dir string) error {
	for _, sub := range []string{"objects/info", "objects/pack", "refs", "info"} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o700); err != nil {
			return err
		}
	}
	for name, text := range map[string]string{
		"HEAD":            "ref: refs/heads/main\n",
		"config":          privateConfig,
		"info/attributes": "* -text -eol -crlf -filter -ident !working-tree-encoding\n",
	} {
		if err := ensureFile(filepath.Join(dir, name), text); err != nil {
			return err
		}
	}
	return nil
}

// ensureFile avoids needless rewrites, which ext4 flushes to disk.
func ensureFile(name, text string) error {
	if current, err := os.ReadFile(name); err == nil && string(current) == text {
		return nil
	}
	_ = os.Remove(name)
	return os.WriteFile(name, []byte(text), 0o600)
}

func (g git) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	// A repository's own settings could name a monitor program to run.
	command := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.fsmonitor="}, g.settings, args)...)
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.DevNull, "LC_ALL=C", "GIT_DIR=" + g.gitDir,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0", "GIT_FLUSH=0",
	}
	command.Env = append(command.Env, g.env...)
	if g.workTree != "" {
		command.Env = append(command.Env, "GIT_WORK_TREE="+g.workTree)
	}
	if command.Dir = g.cwd; g.cwd == "" {
		command.Dir = g.gitDir
	}
	if g.lock != nil {
		command.ExtraFiles = []*os.File{g.lock}
	}
	var stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = stdin, stdout, &stderr
	err := command.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case exited:
		return &gitError{args[0], command.Dir, strings.TrimSpace(stderr.String()), exit.ExitCode()}
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; install git 2.30 or later", err)
	}
	// Not wrapped: a *fs.PathError would pass for damage to a slot.
	return fmt.Errorf("running git %s: %s", args[0], err.Error())
}

// records runs a command that prints records ended by NUL.
func (g git) records(ctx context.Context, stdin []string, args ...string) ([]string, error) {
	var input, output strings.Builder
	for _, record := range stdin {
		input.WriteString(record)
		input.WriteByte(0)
	}
	err := g.run(ctx, strings.NewReader(input.String()), &output, args...)
	records := strings.Split(output.String(), "\x00")
	return records[:len(records)-1], err
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	var output strings.Builder
	err := g.run(ctx, nil, &output, args...)
	return strings.TrimSpace(output.String()), err
}
