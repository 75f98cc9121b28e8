package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// check makes one run for a gate, in a workspace rebuilt from the artifacts.
func (r *run) check(ctx context.Context, check *eventsv1.Check, tree []*eventsv1.FileChange, outcome *eventsv1.Outcome) (err error) {
	space, err := r.open(ctx, tree)
	if err != nil {
		return err
	}
	defer func() { release(space, err) }()
	if check.GetRun() != "" {
		if err := r.runCheck(ctx, space, check, outcome); err != nil {
			return err
		}
	}
	outcome.Root = r.clean(space.Dir())
	outcome.Files, err = space.Collect(ctx, check.GetCollect())
	return err
}

func (r *run) runCheck(ctx context.Context, space *workspace.Workspace, check *eventsv1.Check, outcome *eventsv1.Outcome) error {
	// A report that the stage handed on must not pass for one that the run wrote.
	if err := space.Remove(check.GetCollect()); err != nil {
		return err
	}
	for path, content := range check.GetPlant() {
		if err := space.Write(path, content); err != nil {
			return err
		}
	}
	command := r.command(space, r.shell(space.Dir(), check.GetRun()))
	for _, name := range slices.Sorted(maps.Keys(check.GetEnv())) {
		command.Env = append(command.Env, name+"="+check.GetEnv()[name])
	}
	stdout := &spool{room: r.MaxArtifact}
	defer stdout.close()
	if check.GetKeepStdout() {
		command.Stdout = io.MultiWriter(r.log, stdout)
	}
	exit, err := sandbox.Run(ctx, command)
	switch {
	case err != nil:
		return err
	case exit.Code == sandbox.ExitTryAgain && !exit.TimedOut:
		return errors.New("the command exited with status 75" + lastWords(r.log))
	}
	outcome.ExitCode, outcome.TimedOut, outcome.Failure = int32(exit.Code), exit.TimedOut, exit.StartError
	switch {
	case stdout.err != nil:
		return stdout.err
	case stdout.room < 0:
		return &workspace.Refusal{Path: "standard output", Cause: fmt.Sprintf("is over the limit of %d bytes (limits.artifact)", r.MaxArtifact), Remedy: "print less"}
	case stdout.file != nil:
		outcome.Stdout, err = r.Blobs.Put(ctx, stdout.file)
	}
	return err
}

// spool keeps output in a file without a name. It never fails a write, which
// would break the command's pipe.
type spool struct {
	file *os.File
	room int64
	err  error
}

func (s *spool) Write(p []byte) (int, error) {
	if s.room -= int64(len(p)); s.room < 0 || s.err != nil {
		return len(p), nil //nolint:nilerr // kept in s.err
	}
	if s.file == nil {
		if s.file, s.err = os.CreateTemp("", "agentloop-stdout-"); s.err == nil {
			s.err = os.Remove(s.file.Name())
		}
	}
	if s.err == nil {
		_, s.err = s.file.Write(p)
	}
	return len(p), nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // only ever read back through this handle
	}
}
