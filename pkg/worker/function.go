package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/pkg/internal/link"
)

// returnWait lets a function whose context has ended say what it used. It is less than handBackWait.
const returnWait = time.Second

// ErrTryAgain marks an error as the infrastructure's. The task comes again after a pause, and no retry is spent.
var ErrTryAgain = errors.New("try again")

// A Func does a task. Its ctx carries the trace, and ends at the stage's time-out or
// when the task is cancelled. An error or a panic fails the attempt, and is the next one's feedback.
type Func func(ctx context.Context, task *Task) (Result, error)

// Result is what a Func hands on. Only the gates decide whether it passes.
type Result struct {
	// Files holds contents by path. Each is one of the task's Outputs, or lies below one.
	Files   map[string][]byte
	Summary string
	// Blocked is why the task cannot honestly be done. It calls a person.
	Blocked string
	// Usage counts against the budget, even beside an error.
	Usage *eventsv1.Usage
	// Lessons are offered to Compress, which leaves out any without a title or a type.
	Lessons []*eventsv1.Lesson
}

// Serve joins a pool and does its tasks with do, as [Member.Serve] describes.
func Serve(ctx context.Context, config Config, do Func) error {
	member, err := Join(ctx, config)
	if err != nil {
		if ctx.Err() != nil && !refused(err) {
			return nil
		}
		return err
	}
	artifacts := link.Artifacts{Client: servicev1.NewArtifactServiceClient(member.config.Conn), Namespace: config.Namespace}
	return member.Serve(ctx, func(ctx context.Context, leased *servicev1.Task) *servicev1.ReportRequest {
		if leased.GetAgent().GetAgent().GetWorker() == nil {
			return fault(&servicev1.Fault{
				Kind:  servicev1.FaultKind_FAULT_KIND_PERMANENT,
				Cause: "it was sent to a pool that an SDK's function serves; give it a pool that `agentloop worker` serves",
			})
		}
		work := &eventsv1.Work{Merged: leased.GetAgent().GetMerged()}
		if err := do.fill(ctx, artifacts, leased, work); err != nil {
			return fault(&servicev1.Fault{Cause: text(err.Error()), Usage: work.GetUsage()})
		}
		return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Work{Work: work}}
	})
}

func fault(fault *servicev1.Fault) *servicev1.ReportRequest {
	return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Fault{Fault: fault}}
}

// fill puts what the function did in work. Its own error is the infrastructure's.
func (do Func) fill(ctx context.Context, artifacts link.Artifacts, leased *servicev1.Task, work *eventsv1.Work) error {
	task, err := newTask(ctx, artifacts, leased)
	if err != nil {
		return err
	}
	timeout := leased.GetTimeout().AsDuration()
	inTime, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := do.call(inTime, task)
	work.Summary, work.Blocked, work.Usage, work.Lessons = text(result.Summary), text(result.Blocked), result.Usage, sendable(result.Lessons)
	switch {
	case errors.Is(inTime.Err(), context.DeadlineExceeded):
		work.Failure = fmt.Sprintf("the agent timed out after %s; do less, or raise the stage's timeout", timeout)
	case errors.Is(err, ErrTryAgain):
		return err
	case err != nil:
		work.Failure = text("the agent failed: " + err.Error())
	default:
		return task.handOn(ctx, result.Files, slices.Concat(leased.GetOutputs(), leased.GetNotes()), work)
	}
	return nil
}

// call abandons a function that outlasts its context, since nothing can stop a goroutine.
func (do Func) call(ctx context.Context, task *Task) (Result, error) {
	var result Result
	err := errors.New("it called runtime.Goexit")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		result, err = do(ctx, task)
	}()
	select {
	case <-ended:
		return result, err
	case <-ctx.Done():
	}
	select {
	case <-ended:
		return result, err
	case <-time.After(returnWait):
		slog.WarnContext(ctx, "abandoned a function that ignores its context", "loop", task.LoopID, "stage", task.Stage)
		return Result{}, ctx.Err()
	}
}

// sendable copies lessons with their text made valid, as protobuf demands.
func sendable(lessons []*eventsv1.Lesson) (copies []*eventsv1.Lesson) {
	texts := func(raw []string) (valid []string) {
		for _, each := range raw {
			valid = append(valid, text(each))
		}
		return valid
	}
	for _, each := range lessons {
		copies = append(copies, &eventsv1.Lesson{
			Type: each.GetType(), Title: text(each.GetTitle()), Trigger: text(each.GetTrigger()), Pattern: text(each.GetPattern()),
			Do: texts(each.GetDo()), Dont: texts(each.GetDont()), Artifact: text(each.GetArtifact()), ArtifactLanguage: text(each.GetArtifactLanguage()),
		})
	}
	return copies
}

func (t *Task) handOn(ctx context.Context, files map[string][]byte, declared []string, work *eventsv1.Work) error {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		holds := func(output string) bool { return path == output || strings.HasPrefix(path, output+"/") }
		if !fs.ValidPath(path) || !slices.ContainsFunc(declared, holds) {
			work.Files, work.Failure = nil, fmt.Sprintf("the agent returned the file %q, which is not among the stage's outputs %q", path, declared)
			return nil
		}
		content, err := t.artifacts.Put(ctx, files[path])
		if err != nil {
			return fmt.Errorf("storing %s: %w", path, err)
		}
		if before := t.files[path]; before.GetBlob().GetSha256() != content.GetSha256() {
			work.Files = append(work.Files, &eventsv1.FileChange{
				Path: path, Before: before, After: &eventsv1.Content{Blob: content, Kind: eventsv1.FileKind_FILE_KIND_REGULAR},
			})
		}
	}
	return nil
}
