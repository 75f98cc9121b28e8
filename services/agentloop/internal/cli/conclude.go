package cli

import (
	"context"
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/patch"
)

// diffShown is how much of a change a run ends with.
const diffShown = 6 << 10

// conclude ends a command that ran a loop: the change, the lessons and what to type next.
func (a *app) conclude(ctx context.Context, view *servicev1.Loop, applied bool) error {
	if a.json {
		return a.printJSON(etapas.Of(view))
	}
	fmt.Fprintln(a.out)
	a.out.Headline(view)
	a.out.Failures(view)
	if view.GetStatus() == eventsv1.Status_STATUS_COMPLETED {
		change, err := a.allFiles(ctx, &servicev1.GetFilesRequest{Id: view.GetId()})
		if err != nil {
			return err
		}
		diff, err := patch.Excerpt(ctx, a.engine.Blobs, change.GetFiles(), diffShown)
		if err != nil {
			return err
		}
		if diff != "" {
			fmt.Fprintln(a.out)
			a.out.Diff(diff)
		}
		if applied {
			fmt.Fprintf(a.out, "\nApplied to the working tree: %s.\n", progress.Count(len(change.GetFiles()), "file"))
		}
		applied = applied || len(change.GetFiles()) == 0
	}
	a.out.Lessons(a.lessonsPlace(), view.GetCases())
	a.out.Next(a.nextCommands(view, applied))
	return nil
}

func (a *app) nextCommands(view *servicev1.Loop, applied bool) [][2]string {
	var next [][2]string
	offer := func(verb, flags, does string) {
		next = append(next, [2]string{a.command(verb, view.GetId()) + flags, does})
	}
	switch reason := view.GetEscalation().GetReason(); {
	case view.GetInterrupted():
		offer("resume", "", "go on from where it stopped")
	case view.GetStatus() == eventsv1.Status_STATUS_COMPLETED:
		if !applied {
			offer("apply", "", "put the change in the working tree")
		}
		if len(view.GetArtifacts()) > 0 {
			offer("artifacts", " --out DIR", "copy out its files and notes")
		}
		if view.GetDraft() != "" {
			offer("plan", " --out FILE", "keep its pipeline, to edit and run again")
		}
	case view.GetStatus() == eventsv1.Status_STATUS_RUNNING:
		offer("events", " --follow", "watch it")
	case view.GetEscalation() == nil:
		offer("logs", "", "see what the agents and gates printed")
	case reason == eventsv1.Reason_REASON_APPROVAL:
		for _, stage := range view.GetStages() {
			if name := " --stage " + progress.Quote(stage.GetId()); stage.GetAwaitsApproval() {
				shown := name + " --digest " + stage.GetDigest()[:shortDigest]
				offer("diff", name, "see the waiting work")
				offer("approve", shown, "accept it")
				offer("reject", shown+` --reason "WHY"`, "have it done again")
			}
		}
	case reason == eventsv1.Reason_REASON_BUDGET:
		offer("resume", " --budget KEY=VALUE", "raise tokens, cost_usd or duration")
	case reason == eventsv1.Reason_REASON_INFRASTRUCTURE:
		offer("logs", "", "see what went wrong")
		offer("resume", "", "try again once it is mended")
	default:
		offer("resume", ` --feedback "HINT"`, "try again, with fresh retries")
		if failed := failedStages(view); len(failed) > 0 && failed[0].GetItems().GetFailed() > 0 {
			offer("status", " --items", "see which items failed, and why")
		}
		offer("logs", "", "see what the agents and gates printed")
		if failed := failedStages(view); len(failed) > 0 && len(failed[0].GetFiles()) > 0 {
			stage := " --stage " + progress.Quote(failed[0].GetId())
			offer("diff", stage, "see the refused work")
			offer("approve", stage+" --override", "accept it all the same")
		}
	}
	if view.GetWaiting() != nil {
		offer("cancel", "", "give up, keeping the lessons")
	}
	return next
}

func failedStages(view *servicev1.Loop) []*servicev1.StageState {
	var failed []*servicev1.StageState
	for _, stage := range view.GetStages() {
		if stage.GetStatus() == servicev1.StageStatus_STAGE_STATUS_FAILED {
			failed = append(failed, stage)
		}
	}
	return failed
}

func (a *app) lessonsPlace() string {
	if a.onServer() {
		return "the server's memory"
	}
	return embedded.MemoryDir
}
