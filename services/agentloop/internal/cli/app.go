package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/embedded"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/etapas"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/agentloop/internal/remote"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
)

// app is one command's run.
type app struct {
	chdir  string
	json   bool
	remote remote.Config
	// detach leaves a loop to the server instead of following it.
	detach bool
	// allNamespaces widens a command beyond --namespace.
	allNamespaces bool
	// logLevel is for serve and worker.
	logLevel string
	// globals are the flags that a suggested command must repeat.
	globals string
	out     progress.Output
	// display is standard error.
	display *progress.Display
	// fail ends the command from any goroutine.
	fail    func(error)
	closers []func()

	// Set by project.
	dir      string
	store    embedded.Store
	settings settings.Settings
	etapas   *etapas.File
	// Set by connect.
	engine *engine
	// Set by startWorker.
	pool       string
	stopWorker func()
}

func (a *app) onClose(closer func()) {
	a.closers = append(a.closers, closer)
}

func (a *app) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
	a.display.Close()
}

// project reads the current folder's settings.
func (a *app) project() (err error) {
	if a.dir != "" {
		return nil
	}
	if a.dir, err = os.Getwd(); err != nil {
		return err
	}
	if a.dir, err = filepath.EvalSymlinks(a.dir); err != nil {
		return err
	}
	a.store = embedded.StoreOf(a.dir)
	a.etapas = etapas.NewFile(a.dir, string(a.store), a.display.Warn)
	a.onClose(a.etapas.Flush)
	a.settings, err = settings.Load(a.dir, os.Getenv)
	return err
}

// find connects, and returns the loop that args name or else the folder's latest.
func (a *app) find(ctx context.Context, args []string) (*servicev1.Loop, error) {
	if err := a.connectToRead(ctx); err != nil {
		return nil, err
	}
	id := a.etapas.Latest()
	if len(args) > 0 {
		id = args[0]
	} else if id == "" {
		return nil, errors.New("no loop has run in this folder; start one with `agentloop run`, or name another folder with -C")
	}
	if err := checkText("the loop's ID", id); err != nil {
		return nil, err
	}
	response, err := a.engine.Gateway.GetLoop(ctx, &servicev1.GetLoopRequest{Id: id})
	return response.GetLoop(), err
}

func (a *app) printJSON(value any) error {
	return a.writeJSON(value, "  ")
}

func (a *app) printJSONLine(value any) error {
	return a.writeJSON(value, "")
}

func (a *app) writeJSON(value any, indent string) error {
	text, err := etapas.Marshal(value, indent)
	if err == nil {
		_, err = a.out.Write(text)
	}
	return err
}

// command returns a command line about a loop, for the user to copy.
func (a *app) command(verb, id string) string {
	line := "agentloop " + a.globals
	if id == a.etapas.Latest() {
		return line + verb
	}
	return fmt.Sprintf("%s%s %s", line, verb, progress.Quote(id))
}

// person names who is at the keyboard.
func person() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return cmp.Or(os.Getenv("USER"), fmt.Sprintf("uid %d", os.Getuid()))
}

func (a *app) warn(warnings []string) {
	for _, warning := range warnings {
		a.display.Warn(warning)
	}
}
