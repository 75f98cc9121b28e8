package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

// open returns a workspace with tree on the snapshot, set up and briefed.
func (r *run) open(ctx context.Context, tree []*eventsv1.FileChange) (*workspace.Workspace, error) {
	private, err := r.briefing()
	if err != nil {
		return nil, err
	}
	if !r.onlyCollects() {
		if err := r.chooseBackend(ctx); err != nil {
			return nil, err
		}
	}
	space, err := r.Workspaces.Open(ctx, r.Blobs, workspace.Spec{
		ForGate: r.task.GetCheck() != nil, Snapshot: r.task.GetSnapshot(), Files: tree, Private: private,
		Environment: r.task.GetEnvironment(), Setup: r.setup, MaxFile: r.MaxArtifact,
	})
	if err != nil {
		return nil, err
	}
	if err := r.prepareCaches(space); err != nil {
		return nil, errors.Join(err, space.Close())
	}
	return space, nil
}

// onlyCollects reports whether the task starts no process.
func (r *run) onlyCollects() bool {
	passive := r.task.GetAgent().GetAgent().GetTemplate() != nil || r.task.GetCheck() != nil && r.task.GetCheck().GetRun() == ""
	return passive && r.task.GetEnvironment().GetSetup() == ""
}

func (r *run) setup(ctx context.Context, space *workspace.Workspace) error {
	if err := r.prepareCaches(space); err != nil {
		return err
	}
	// Its result outlives the task, so it is told nothing of the task.
	output := sandbox.NewCapture(r.MaxOutput)
	exit, err := sandbox.Run(ctx, sandbox.Command{
		Argv: r.shell(space.Dir(), r.task.GetEnvironment().GetSetup()), Dir: space.Dir(), Env: r.sharedEnv(space, nil),
		Stdout: output, Stderr: output, Timeout: r.task.GetTimeout().AsDuration(), Owner: r.Owner, Policy: r.policy(space, false), Limits: r.limits(space),
	})
	if ranAway(err) {
		// Like any failure of setup, it is not the work's.
		return errors.Join(errors.New(err.Error()), space.Empty())
	}
	if err != nil || exit == (sandbox.Exit{}) {
		return err
	}
	_, _ = r.log.Write(output.Bytes()) // a Capture never fails
	if exit.TimedOut {
		return fmt.Errorf("it timed out after %s", r.task.GetTimeout().AsDuration())
	}
	return fmt.Errorf("it exited with status %d%s", exit.Code, lastWords(output))
}

// command returns argv ready to run, confined, in space, with the log as its output.
func (r *run) command(space *workspace.Workspace, argv []string) sandbox.Command {
	env := append(r.sharedEnv(space, r.task.GetAgent().GetAgent().GetEnv()),
		"AGENTLOOP_TASK="+filepath.Join(space.Dir(), taskFile),
		"AGENTLOOP_LOOP_ID="+r.task.GetLoopId(),
		"AGENTLOOP_STAGE="+r.task.GetStage(),
		"AGENTLOOP_CYCLE="+strconv.Itoa(int(r.task.GetCycle())),
		"AGENTLOOP_IDEMPOTENCY_KEY="+r.task.GetIdempotencyKey(),
		"TRACEPARENT="+r.task.GetTraceparent(),
	)
	return sandbox.Command{
		Argv: argv, Dir: space.Dir(), Env: env, Stdout: r.log, Stderr: r.log, Timeout: r.task.GetTimeout().AsDuration(), Owner: r.Owner,
		Policy: r.policy(space, r.offline()), Limits: r.limits(space),
	}
}

func (r *run) sharedEnv(space *workspace.Workspace, pass []string) []string {
	passed := sandbox.Environment(slices.Concat(r.task.GetEnvironment().GetEnv(), pass))
	return append(slices.Concat(passed, r.cacheEnv, space.Env(passed)),
		"PWD="+space.Dir(),
		"TMPDIR="+space.TempDir(),
		// A home folder that is a git repository must not claim the workspace.
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(space.Dir()),
		"AGENTLOOP_PROJECT_DIR="+r.ProjectDir,
	)
}

var leadingScript = regexp.MustCompile(`^\s*\.\.?/[^\s;&|<>()$'"\\]+`)

func (r *run) shell(dir, line string) []string {
	return []string{"sh", "-c", leadingScript.ReplaceAllStringFunc(line, func(script string) string {
		if found := r.locate(dir, strings.TrimSpace(script)); filepath.IsAbs(found) {
			return "'" + strings.ReplaceAll(found, "'", `'\''`) + "'"
		}
		return script
	})}
}

// locate finds a program such as ./agent.sh in the project if the workspace
// lacks it, as an empty workspace does.
func (r *run) locate(dir, program string) string {
	if r.ProjectDir == "" || filepath.IsAbs(program) || !strings.Contains(program, "/") || exists(filepath.Join(dir, program)) {
		return program
	}
	if inProject := filepath.Join(r.ProjectDir, program); exists(inProject) {
		return inProject
	}
	return program
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// lastWords returns ": " and the last line of some output, if it has one.
func lastWords(output interface{ Bytes() []byte }) string {
	const limit = 300
	text := bytes.TrimSpace(output.Bytes())
	if text = text[bytes.LastIndexByte(text, '\n')+1:]; len(text) == 0 {
		return ""
	}
	return ": " + string(text[max(0, len(text)-limit):])
}
