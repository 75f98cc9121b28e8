package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/console"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

func (a *app) uiCommand() *cobra.Command {
	var listen string
	command := &cobra.Command{
		Use:   "ui",
		Short: "Serve the web console for this folder",
		Long: `Serve the web console for this folder, or with --server for that server, until Ctrl-C.

The address that it prints holds a secret: whoever has it can approve work as you.
Loops that you retry, approve or reject there go on in this command, with its environment.`,
		Args: arguments(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := errors.Join(readVariables(command.LocalFlags()), a.project()); err != nil {
				return err
			}
			return a.serveConsole(command.Context(), listen)
		},
	}
	command.Flags().StringVar(&listen, "listen", "127.0.0.1:0", "a loopback `address`; port 0 takes a free one")
	return command
}

func (a *app) serveConsole(ctx context.Context, address string) error {
	offLoopback := fmt.Errorf("--listen %.80q is no loopback address; give one like 127.0.0.1:7421, and reach it from elsewhere with `ssh -L`", address)
	if !rpc.IsLoopback(address) {
		return offLoopback
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; give another --listen", err)
	}
	defer listener.Close()
	// A name such as localhost could resolve to anything.
	if !rpc.IsLoopback(listener.Addr().String()) {
		return offLoopback
	}
	if err := a.connect(ctx); err != nil {
		return err
	}
	pool, err := a.startWorker(ctx)
	if err != nil {
		return err
	}
	follower := &latestFollower{app: a}
	defer follower.stop()
	local := console.NewLocal(listener, console.Config{Conn: a.engine.Conn, Settings: a.settings, Owner: &console.Owner{
		Name: person(), Namespace: a.remote.Namespace, Store: string(a.store), Pool: pool,
		Settings: func() (settings.Settings, error) { return settings.Load(a.dir, os.Getenv) },
		Moved:    func(view *servicev1.Loop, resumed bool) { follower.follow(ctx, view, resumed) },
	}})
	if a.json {
		err = a.printJSONLine(map[string]string{"url": local.URL})
	} else {
		_, err = fmt.Fprintln(a.out, local.URL)
	}
	if err != nil {
		return err
	}
	a.display.Say("Open that address in your browser, and keep it to yourself. Ctrl-C stops the console.")
	return local.Serve(ctx)
}

// latestFollower keeps etapas.json in step with the loop that was last resumed in the console.
type latestFollower struct {
	*app
	mu        sync.Mutex
	cancel    context.CancelFunc
	following sync.WaitGroup
}

func (f *latestFollower) follow(ctx context.Context, view *servicev1.Loop, resumed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !resumed && view.GetId() != f.etapas.Latest() {
		return
	}
	f.release()
	if err := f.claim(view); err != nil {
		f.display.Warn(err.Error())
	}
	ctx, f.cancel = context.WithCancel(ctx)
	f.following.Go(func() {
		// The console shows what became of the loop, and a.fail tells of an engine that has gone.
		_, _ = f.settle(ctx, view, view.GetSeq(), func([]*eventsv1.Event, *servicev1.Loop) {})
	})
}

func (f *latestFollower) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.release()
}

func (f *latestFollower) release() {
	if f.cancel != nil {
		f.cancel()
		f.following.Wait()
	}
}
