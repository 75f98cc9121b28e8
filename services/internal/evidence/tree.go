package evidence

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// tree is the workspace after a stage, or the snapshot if of is nil.
type tree struct {
	work
	of *loop.Stage
	// files are its differences from the snapshot, by path.
	files []*eventsv1.FileChange
}

// File answers from the log where it can, and otherwise has a worker fetch the file.
func (t tree) File(ctx context.Context, path string) (gate.File, error) {
	known := t.changeTo(path)
	environment := t.state.Pipeline().GetEnvironment()
	allKnown := t.state.Request.GetSnapshot() == nil && environment.GetSetup() == "" && len(environment.GetShare()) == 0
	switch {
	case known == nil && allKnown, known != nil && known.GetAfter() == nil:
		return nil, fs.ErrNotExist
	case known != nil && known.GetAfter().GetKind() != eventsv1.FileKind_FILE_KIND_SYMLINK:
		return t.content(known.GetAfter()), nil
	}
	outcome, err := t.Run(ctx, gate.Command{Collect: []string{render.QuoteGlob(path)}})
	if err == nil && outcome.Files[path] == nil {
		err = fs.ErrNotExist
	}
	return outcome.Files[path], err
}

func (t tree) changeTo(path string) *eventsv1.FileChange {
	if i, found := slices.BinarySearchFunc(t.files, path, func(file *eventsv1.FileChange, path string) int {
		return strings.Compare(file.GetPath(), path)
	}); found {
		return t.files[i]
	}
	for _, input := range t.state.Request.GetInputs() {
		for _, file := range input.GetFiles() {
			if file.GetPath() == path {
				return file
			}
		}
	}
	return nil
}

func (t tree) Run(_ context.Context, command gate.Command) (gate.Outcome, error) {
	check, err := t.check(command)
	if err != nil {
		return gate.Outcome{}, err
	}
	recorded := t.state.Outcome(check.GetKey())
	if recorded == nil {
		return gate.Outcome{}, &NotRunError{Check: check}
	}
	outcome := gate.Outcome{
		ExitCode: int(recorded.GetExitCode()), TimedOut: recorded.GetTimedOut(), Failure: recorded.GetFailure(), Root: recorded.GetRoot(),
		Log: storedFile{t.blobs, recorded.GetLog()}, Stdout: storedFile{t.blobs, recorded.GetStdout()},
		Files: map[string]gate.File{},
	}
	for path, content := range recorded.GetFiles() {
		outcome.Files[path] = storedFile{t.blobs, content}
	}
	return outcome, nil
}

func (t tree) check(command gate.Command) (*eventsv1.Check, error) {
	check := &eventsv1.Check{
		Gate: t.gate, Run: command.Shell, Env: command.Env, Plant: command.Plant, Collect: command.Collect, KeepStdout: command.KeepStdout,
		Pool: cmp.Or(t.pool, t.stage.Spec.GetPool()),
	}
	if command.Timeout > 0 {
		check.Timeout = durationpb.New(command.Timeout)
	}
	var delivered uint64
	check.Purpose = cmp.Or(command.Purpose, command.Shell)
	switch {
	case t.of == nil:
		check.Purpose += ", before any change"
	case t.of.Work == nil:
		check.Purpose += ", which must not pass with no work done"
		check.Bare, check.Timeout = t.state.Request.GetSnapshot() == nil, cmp.Or(check.GetTimeout(), t.of.Spec.GetTimeout())
	default:
		check.OnStage, delivered = t.of.Spec.GetId(), t.of.Delivered
		if t.of != t.stage {
			check.Purpose += ", as " + check.GetOnStage() + " left it"
		}
	}
	// Runs are shared within a cycle only, so that one unlucky run of the
	// snapshot does not doom every retry.
	spelled, err := json.Marshal(command)
	check.Key = blob.Hash(fmt.Appendf(spelled, "%d %d %t %t%s", t.state.Cycle, delivered, t.of == nil, check.GetBare(), check.GetPool()))[:32]
	return check, err
}

type storedFile struct {
	blobs   *blob.Store
	content *eventsv1.Blob
}

func (f storedFile) Size() int64 { return f.content.GetSize() }

func (f storedFile) Open(ctx context.Context) (io.ReadCloser, error) {
	return f.blobs.Open(ctx, f.content)
}
