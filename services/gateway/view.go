package gateway

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
)

// interrupted reports whether a loop will need a pool that has gone.
func (g *gateway) interrupted(ref eventlog.Ref, state *loop.State) bool {
	needsPool := state.Ending == eventsv1.Status_STATUS_UNSPECIFIED || slices.ContainsFunc(state.Steps, func(step loop.Step) bool { return step.Kind.IsTask() })
	return state.Status == eventsv1.Status_STATUS_RUNNING && needsPool && g.PoolAlive != nil &&
		!g.PoolAlive(eventlog.Pool{Namespace: ref.Namespace, Name: state.Pool})
}

func (g *gateway) summary(ref eventlog.Ref, state *loop.State) *servicev1.Loop {
	view := &servicev1.Loop{
		Namespace: ref.Namespace, Shared: state.Request.GetShared(), Repository: state.Request.GetRepository(),
		Id: ref.ID, Seq: state.Seq, Project: state.Request.GetProject(), Pipeline: state.Pipeline().GetName(),
		Goal: state.Request.GetGoal(), Labels: state.Request.GetLabels(), Workspace: state.Pipeline().GetWorkspace(),
		Status: state.Status, Phase: state.Phase(), Cycle: state.Cycle, CurrentStage: currentStage(state),
		TraceId:   telemetry.TraceID(state.Request.GetTraceparent()),
		CreatedAt: timestamppb.New(state.Created), UpdatedAt: timestamppb.New(state.Updated),
		Escalation: state.Escalation, Interrupted: g.interrupted(ref, state),
		Cases: state.Cases(), Usage: state.Usage, NegativePatternsAvoided: int32(len(state.Avoided)),
	}
	for _, saved := range view.GetCases() {
		if saved.GetType() == eventsv1.CaseType_CASE_TYPE_POSITIVE {
			view.PositivePatternsHarvested++
		}
	}
	switch what, since := state.Waiting(); {
	case state.Ended():
		view.CompletedAt = view.GetUpdatedAt()
	case view.GetInterrupted():
		view.Waiting = &servicev1.Waiting{For: "`agentloop resume`: the command that ran the loop has ended", Since: view.GetUpdatedAt()}
	default:
		view.Waiting = &servicev1.Waiting{For: what + g.besides(ref, state), Since: timestamppb.New(since)}
	}
	return view
}

// besides is what the log cannot say of a loop's wait.
func (g *gateway) besides(ref eventlog.Ref, state *loop.State) string {
	if g.Holds == nil {
		return ""
	}
	if state.Escalation.GetOutage() {
		if namespace := g.Tenants.Namespace(ref.Namespace); namespace != nil && time.Since(state.Unanswered) < namespace.Outages.For {
			return "; it will also be tried again by itself"
		}
	}
	queued := slices.IndexFunc(state.Steps, func(step loop.Step) bool { return step.Kind.IsTask() && step.Worker == "" })
	if queued < 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	// The loop is shown even if its holds cannot be read.
	if reasons, _ := g.Holds.Why(ctx, eventlog.Pool{Namespace: ref.Namespace, Name: state.PoolOf(&state.Steps[queued])}); len(reasons) > 0 {
		return "; but " + strings.Join(reasons, ", and ")
	}
	return ""
}

func (g *gateway) view(ref eventlog.Ref, state *loop.State) *servicev1.Loop {
	view := g.summary(ref, state)
	view.Draft = state.Draft.GetSource()
	for i := range state.Stages {
		view.Stages = append(view.Stages, stageView(state, &state.Stages[i]))
	}
	if state.Status == eventsv1.Status_STATUS_COMPLETED {
		view.Artifacts = paths(state, state.Change())
	}
	return view
}

func stageView(state *loop.State, stage *loop.Stage) *servicev1.StageState {
	view := &servicev1.StageState{
		Id: stage.Spec.GetId(), Role: stage.Spec.GetRole(), Needs: stage.Spec.GetNeeds(), PassCriteria: maskedIn(stage.Spec.GetPassCriteria(), state.Request.GetInputs()),
		Status: statusOf(state, stage), Items: itemCounts(stage), Files: paths(state, stage.Work.GetFiles()), Summary: stage.Work.GetSummary(),
		Attempts: stage.Attempts, Evidence: stage.Verdicts, Digest: stage.Digest, Approval: stage.Approval,
		AwaitsApproval: stage.Status == loop.Awaiting && state.Ending == eventsv1.Status_STATUS_UNSPECIFIED,
	}
	for _, given := range stage.Cases {
		view.Cases = append(view.Cases, given.GetFile())
	}
	return view
}

func statusOf(state *loop.State, stage *loop.Stage) servicev1.StageStatus {
	switch {
	case stage.Status == loop.Passed:
		return servicev1.StageStatus_STAGE_STATUS_COMPLETED
	case stage.Status == loop.Failed:
		return servicev1.StageStatus_STAGE_STATUS_FAILED
	case state.Ended():
		return servicev1.StageStatus_STAGE_STATUS_SKIPPED
	case stage.Status == loop.Pending:
		return servicev1.StageStatus_STAGE_STATUS_PENDING
	default:
		return servicev1.StageStatus_STAGE_STATUS_IN_PROGRESS
	}
}

// currentStage is the first at work, else the first that failed, else the first
// to come, else the last.
func currentStage(state *loop.State) string {
	for _, statuses := range [][]loop.StageStatus{{loop.Executing, loop.Held, loop.Verifying}, {loop.Failed}, {loop.Awaiting}, {loop.Pending}} {
		for _, stage := range state.Stages {
			if slices.Contains(statuses, stage.Status) {
				return stage.Spec.GetId()
			}
		}
	}
	if len(state.Stages) == 0 {
		return ""
	}
	return state.Stages[len(state.Stages)-1].Spec.GetId()
}

// maxPaths keeps the state of a loop with a fan-out small. GetFiles has them all.
const maxPaths = 100

// paths names files, or where there are many, the top folders that hold them.
func paths(state *loop.State, files []*eventsv1.FileChange) []string {
	brief := len(files) > maxPaths && slices.ContainsFunc(state.Stages, func(stage loop.Stage) bool { return stage.FansOut() })
	var paths []string
	for _, file := range files {
		path := file.GetPath()
		if brief {
			path = path[:cmp.Or(strings.IndexByte(path, '/')+1, len(path))]
		}
		if len(paths) == 0 || path != paths[len(paths)-1] {
			paths = append(paths, path)
		}
	}
	if brief && len(paths) > maxPaths {
		return []string{"./"}
	}
	return paths
}
