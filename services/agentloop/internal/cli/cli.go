// Package cli is the command line: flags in, text or JSON out. It reaches loops only through the gateway.
//
// A command lies in the file of its name, and root lists them all. Commands share
// app.go (the folder), engine.go (connecting), follow.go and conclude.go (attending
// a loop), many.go (acting on several), flags.go and exit.go.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentloop-dev/agentloop/services/agentloop/internal/progress"
	"github.com/agentloop-dev/agentloop/services/internal/telemetry"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// Main runs one command and returns its exit status.
func Main(args []string) int {
	ctx, fail := context.WithCancelCause(telemetry.WithTraceparent(context.Background(), os.Getenv("TRACEPARENT")))
	defer fail(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received, _ := (<-signals).(syscall.Signal)
		// A second signal ends the process at once.
		signal.Stop(signals)
		fail(&exitError{code: exitSignalled + int(received)})
	}()

	a := &app{out: progress.NewOutput(os.Stdout), display: progress.NewDisplay(progress.NewOutput(os.Stderr))}
	a.fail = func(err error) { fail(unreachable(err)) }
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	code, message := explain(err)
	// Closing frees some space, so the disk is looked at first.
	if message != "" && (code == exitUnreachable || errors.Is(err, syscall.ENOSPC)) && a.store != "" && !a.onServer() {
		if fault := a.store.DiskFault(); fault != nil {
			code, message = exitUnreachable, fault.Error()
		}
	}
	a.close()
	if message != "" {
		a.display.Say("agentloop: " + message)
	}
	return code
}

// Commands returns the tree of commands, to describe and not to run.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentloop",
		Short: "Make AI agents prove their work and remember their mistakes",
		Long: `agentloop runs every task as one loop: Learn, Plan, Execute, Verify, Compress.

Exit status: 0 completed or passed, 1 failed or cancelled, 2 bad usage or input,
3 a person is needed, 4 the engine or the server could not be reached, or refused you.`,
		Example:           `  agentloop run bugfix "Total is wrong for an empty cart" --apply`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.enter,
	}
	root.PersistentFlags().StringVarP(&a.chdir, "dir", "C", "", "run as if started in this `folder`")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print only JSON on standard output")
	root.PersistentFlags().StringVar(&a.remote.Server, "server", "", "a server's `HOST:PORT`, instead of the embedded engine")
	root.PersistentFlags().StringVar(&a.remote.Namespace, "namespace", tenancy.Default, "the `name` of a namespace at that server")
	root.PersistentFlags().StringVar(&a.remote.Token, "token", "", "a `token` for it; AGENTLOOP_TOKEN keeps it out of the process list")
	root.PersistentFlags().StringVar(&a.remote.TokenFile, "token-file", "", "a `file` that holds the token")
	root.PersistentFlags().StringVar(&a.remote.CAFile, "ca", "", "the `file` of the authority that signs the server")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Run loops:", []*cobra.Command{a.runCommand(), a.batchCommand(), a.resumeCommand(), a.approveCommand(), a.rejectCommand(), a.cancelCommand()}},
		{"Look at them:", []*cobra.Command{a.statusCommand(), a.explainCommand(), a.listCommand(), a.eventsCommand(), a.logsCommand(), a.planCommand(), a.uiCommand()}},
		{"Take their results:", []*cobra.Command{a.diffCommand(), a.applyCommand(), a.artifactsCommand(), a.reportCommand(), a.recheckCommand(), a.memoryCommand()}},
		{"Set up:", []*cobra.Command{a.initCommand(), a.doctorCommand(), a.pipelinesCommand(), a.validateCommand(), a.gateCommand(), a.mcpCommand()}},
		{"Run a cluster:", []*cobra.Command{a.serveCommand(), a.workerCommand(), a.workersCommand(), a.tokenCommand(), a.backupCommand(), a.restoreCommand()}},
		{"Be on call:", []*cobra.Command{a.pauseCommand(), a.unpauseCommand(), a.usageCommand(), a.auditCommand(), a.triggersCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.versionCommand())
	return root
}

// enter applies the global flags.
func (a *app) enter(command *cobra.Command, _ []string) error {
	flags := command.Root().PersistentFlags()
	for _, name := range []string{"dir", "server", "namespace", "token-file", "ca"} {
		if flag := flags.Lookup(name); flag.Changed {
			a.globals += strings.Replace("--"+name, "--dir", "-C", 1) + " " + progress.Quote(flag.Value.String()) + " "
		}
	}
	// A file named on the command line wins over a token in a variable.
	fromFile := flags.Changed("token-file") && !flags.Changed("token")
	if err := readVariables(flags); err != nil {
		return err
	}
	if fromFile {
		a.remote.Token = ""
	}
	if a.detach && !a.onServer() {
		return a.needServer("--detach leaves the loop")
	}
	if a.chdir == "" {
		return nil
	}
	if err := os.Chdir(a.chdir); err != nil {
		return fmt.Errorf("-C %s: %w; name a folder that exists", a.chdir, errors.Unwrap(err))
	}
	return nil
}

// arguments checks the number of a command's arguments, and shows its usage if it is off.
func arguments(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; usage: %s", command.UseLine())
		case len(args) > most:
			return fmt.Errorf("%q is one argument too many; put quotes round text with spaces; usage: %s", args[most], command.UseLine())
		}
		return nil
	}
}
