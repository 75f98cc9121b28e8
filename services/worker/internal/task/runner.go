// Package task does one leased task, from its workspace to its report.
package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/agentkind"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
	"github.com/agentloop-dev/agentloop/services/internal/secret"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
	"github.com/agentloop-dev/agentloop/services/worker/internal/meter"
)

// Runner does tasks. It is safe for concurrent use.
type Runner struct {
	Blobs      *blob.Store
	Dispatcher servicev1.DispatcherServiceClient
	Workspaces *workspace.Pool
	Sandbox    *Sandbox
	// ProjectDir is where a command such as ./agent.sh is looked for, if the
	// workspace lacks it.
	ProjectDir             string
	Owner                  string
	MaxArtifact, MaxOutput int64
	// Limits lacks its Dirs.
	Limits  sandbox.Limits
	Tracing *telemetry.Tracing
}

// run is one task being done.
type run struct {
	Runner
	task *servicev1.Task
	// log gathers the output of setup and of the command.
	log     *taskLog
	secrets []string
	masker  *secret.Masker
	meter   *meter.Meter
	// private masks the private inputs. It is made when a span first needs it.
	private func(string) string
	// changeSoFar is the diff of the hand-offs, if the agent is to be shown one.
	changeSoFar *eventsv1.Blob
	// Set by open.
	backend  string
	cacheEnv []string
}

// Run does a task. Whatever goes wrong that is not the work's doing comes back as a fault.
func (r Runner) Run(ctx context.Context, task *servicev1.Task) *servicev1.ReportRequest {
	current := &run{Runner: r, task: task, secrets: secretsOf(task)}
	current.masker = secret.New(current.secrets...)
	current.log, current.meter = newTaskLog(current.masker, r.MaxOutput), meter.New(r.Dispatcher, task, current.clean)
	streaming, stop := context.WithCancel(ctx)
	defer stop()
	if task.GetAgent() != nil {
		go current.streamLog(streaming)
	}
	work, outcome, err := current.do(ctx)
	if err == nil && work != nil {
		err = current.cleanWork(ctx, work)
	} else if err == nil {
		err = current.cleanOutcome(ctx, outcome)
	}
	log, logErr := r.Blobs.PutBytes(ctx, current.log.Bytes())
	switch err = errors.Join(err, logErr); {
	case err != nil:
		fault := &servicev1.Fault{Cause: current.clean(err.Error()), Usage: current.meter.Usage(), Kind: meter.FaultKind(err)}
		if logErr == nil {
			fault.Log = log
		}
		return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Fault{Fault: fault}}
	case outcome != nil:
		outcome.Log = log
		return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Outcome{Outcome: outcome}}
	default:
		work.Log, work.Usage = log, current.meter.Usage()
		return &servicev1.ReportRequest{Result: &servicev1.ReportRequest_Work{Work: work}}
	}
}

func (r *run) do(ctx context.Context) (*eventsv1.Work, *eventsv1.Outcome, error) {
	layers, err := r.layers(ctx)
	if err != nil {
		return nil, nil, err
	}
	tree, merged, err := workspace.Merge(ctx, r.Blobs, layers)
	if conflict, ok := errors.AsType[*workspace.Conflict](err); ok {
		stage, _, _ := strings.Cut(conflict.Stage, "[")
		return &eventsv1.Work{Failure: conflict.Error(), ConflictingStage: stage}, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if check := r.task.GetCheck(); check != nil {
		outcome := &eventsv1.Outcome{}
		outcome.Failure, err = blame(r.check(ctx, check, tree, outcome))
		return nil, outcome, err
	}
	if err := r.describeChange(ctx, tree); err != nil {
		return nil, nil, err
	}
	work := &eventsv1.Work{Merged: merged}
	agentErr := agentkind.Run(ctx, agentRun{r, tree, work}, r.task.GetAgent().GetAgent(), work)
	if failure, err := blame(agentErr); err != nil {
		return nil, nil, err
	} else if work.GetFailure() == "" {
		work.Failure = failure
	}
	return work, nil, nil
}

func (r *run) layers(ctx context.Context) ([]workspace.Layer, error) {
	var spilled servicev1.Task
	content, err := r.Blobs.Bytes(ctx, r.task.GetSpilledHandOffs())
	if err == nil {
		err = proto.Unmarshal(content, &spilled)
	}
	var layers []workspace.Layer
	for _, handOff := range slices.Concat(r.task.GetHandOffs(), spilled.GetHandOffs()) {
		layers = append(layers, workspace.Layer{Stage: handOff.GetStage(), Files: handOff.GetFiles()})
	}
	return layers, err
}

// blame parts the work's own failures from the infrastructure's.
func blame(err error) (failure string, fault error) {
	if refusal, ok := errors.AsType[*workspace.Refusal](err); ok {
		return refusal.Error(), nil
	}
	if ranAway(err) {
		return err.Error(), nil
	}
	return "", err
}
