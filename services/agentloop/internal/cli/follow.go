package cli

import (
	"cmp"
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/sleep"
)

// orphanCheck is how often a command that follows another's loop looks whether that one has gone.
const orphanCheck = time.Second

// serverWait is shorter than proxies let a call stay silent.
const serverWait = 20 * time.Second

type visitor func(events []*eventsv1.Event, view *servicev1.Loop) (more bool)

// watch gives visit a loop's events after a seq, until it wants no more. The
// view is nil while more past events follow. It rides out a change of host.
func (a *app) watch(ctx context.Context, id string, after uint64, visit visitor) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		stream, err := a.engine.Gateway.WatchLoop(ctx, &servicev1.WatchLoopRequest{Id: id, AfterSeq: after})
		for err == nil {
			var response *servicev1.WatchLoopResponse
			if response, err = stream.Recv(); err == nil {
				after += uint64(len(response.GetEvents()))
				if !visit(response.GetEvents(), response.GetLoop()) {
					return nil
				}
			}
		}
		if !rpc.Again(ctx, err) {
			return err
		}
	}
}

// startWorker lets this command run agents, and returns their pool. A server has its own.
func (a *app) startWorker(ctx context.Context) (string, error) {
	if a.onServer() {
		a.stopWorker = func() {}
		return "", nil
	}
	pool, stop, err := a.engine.local.StartWorker(ctx)
	if err != nil {
		return "", unreachable(err)
	}
	a.pool, a.stopWorker = pool, sync.OnceFunc(stop)
	a.onClose(a.stopWorker)
	return pool, nil
}

// settle follows a loop until it ends or needs a person. If this command has a
// worker, it takes the loop over whenever the command running it has gone.
func (a *app) settle(ctx context.Context, view *servicev1.Loop, after uint64, show func([]*eventsv1.Event, *servicev1.Loop)) (*servicev1.Loop, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if a.pool != "" {
		go a.adopt(ctx, view)
	}
	err := a.watch(ctx, view.GetId(), after, func(events []*eventsv1.Event, now *servicev1.Loop) bool {
		show(events, now)
		if now != nil {
			view = now
			a.etapas.Update(view)
		}
		return now == nil || now.GetStatus() == eventsv1.Status_STATUS_RUNNING
	})
	return view, err
}

// await is settle for a loop whose story is not shown.
func (a *app) await(ctx context.Context, view *servicev1.Loop) (*servicev1.Loop, error) {
	for view.GetStatus() == eventsv1.Status_STATUS_RUNNING {
		a.takeOver(ctx, view)
		response, err := a.engine.Gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Namespace: view.GetNamespace(), Id: view.GetId(), Wait: a.patience()})
		if err == nil {
			view = response.GetLoop()
		} else if !rpc.Again(ctx, err) {
			return view, err
		}
	}
	// The folder's latest loop is looked for in one namespace.
	if !a.allNamespaces {
		a.etapas.Update(view)
	}
	return view, nil
}

// patience is how long one call waits for a loop to settle.
func (a *app) patience() *durationpb.Duration {
	if a.onServer() {
		return durationpb.New(serverWait)
	}
	return durationpb.New(orphanCheck)
}

// takeOver moves a loop whose command has gone to this one's worker, if it has one.
func (a *app) takeOver(ctx context.Context, view *servicev1.Loop) {
	if a.pool != "" && view.GetInterrupted() {
		_, _ = a.engine.Gateway.Resume(ctx, &servicev1.ResumeRequest{Id: view.GetId(), Pool: a.pool, By: person(), SeenSeq: view.GetSeq()}) // the caller asks again
	}
}

// adopt ignores errors: it asks again, and the watch reports an engine that has gone.
func (a *app) adopt(ctx context.Context, view *servicev1.Loop) {
	id := view.GetId()
	for {
		a.takeOver(ctx, view)
		if !sleep.For(ctx, orphanCheck) {
			return
		}
		response, _ := a.engine.Gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Id: id})
		view = response.GetLoop()
	}
}

// attend makes a loop the folder's latest, shows it from after a seq until it
// settles, and reports how it went.
func (a *app) attend(ctx context.Context, view *servicev1.Loop, after uint64, apply bool) error {
	if err := a.claim(view); err != nil {
		return err
	}
	if a.detach {
		return a.conclude(ctx, view, false)
	}
	view, err := a.settle(ctx, view, after, a.display.Show)
	a.display.Close()
	a.stopWorker()
	if ctx.Err() != nil {
		return a.interrupted(ctx, view)
	}
	if err != nil {
		return err
	}
	var applyErr error
	if apply = apply && view.GetStatus() == eventsv1.Status_STATUS_COMPLETED; apply {
		_, applyErr = a.apply(ctx, view)
	}
	return cmp.Or(a.conclude(ctx, view, apply && applyErr == nil), applyErr, outcome(view.GetStatus()))
}

func (a *app) claim(view *servicev1.Loop) error {
	if a.onServer() {
		if err := a.store.Create(); err != nil {
			return err
		}
	}
	if err := a.etapas.Claim(view.GetId()); err != nil {
		return unreachable(err)
	}
	a.etapas.Update(view)
	return nil
}

// interrupted records and says where a loop stands once its agents have been stopped.
func (a *app) interrupted(ctx context.Context, view *servicev1.Loop) error {
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if response, err := a.engine.Gateway.GetLoop(asking, &servicev1.GetLoopRequest{Id: view.GetId()}); err == nil {
		view = response.GetLoop()
		a.etapas.Update(view)
	}
	if a.onServer() {
		a.display.Say("The loop goes on at the server; to follow it again: " + a.command("resume", view.GetId()))
	} else {
		a.display.Say("Stopped. Passed stages are kept; to go on: " + a.command("resume", view.GetId()))
	}
	if a.json {
		return cmp.Or(a.printJSON(etapas.Of(view)), context.Cause(ctx))
	}
	return context.Cause(ctx)
}
