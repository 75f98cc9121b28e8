package sandbox

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox/toolcache"
)

const (
	// The name leaves out the product's, so that pkill spares the supervisor.
	supervisorName = "task-supervisor"
	markVariable   = "AGENTLOOP_PROCESS_MARK"
	defaultPath    = "/usr/local/bin:/usr/bin:/bin"

	ordersFD  = 3
	reportsFD = 4

	termGrace = 300 * time.Millisecond

	// As in the shell.
	codeNotExecutable = 126
	codeNotFound      = 127
	codeSignal        = 128
)

// order is what Run sends first. Any byte after it says to stop.
type order struct {
	Argv, Env           []string
	Dir, Mark, OwnerTag string
	// HostPath finds bubblewrap, which the command's own PATH must not choose.
	HostPath    string
	Confinement confinement
	Limits      Limits
}

// report is the supervisor's only answer.
type report struct {
	Exit Exit
	// Interrupted says that the command did not end by itself.
	Interrupted bool
	// Clean says that no descendant is left.
	Clean   bool
	Failure string
	// Unconfined says why the sandbox could not be made.
	Unconfined string
	// PastLimit says which limit the command was killed for.
	PastLimit string
}

// A process that was started as a part of the sandbox acts as that, and never
// reaches main. Waiting for the other packages to initialise would cost every
// command several times as long.
func init() {
	actAsStage()
	toolcache.Main()
	if len(os.Args) != 2 || os.Args[0] != supervisorName {
		return
	}
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(reportsFD)
	result := supervise(bufio.NewReader(os.NewFile(ordersFD, "orders")))
	_ = gob.NewEncoder(os.NewFile(reportsFD, "reports")).Encode(result) // Run's process may be dead.
	os.Exit(0)
}

func supervise(orders *bufio.Reader) report {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	var job order
	if err := errors.Join(becomeSupervisor(), gob.NewDecoder(orders).Decode(&job)); err != nil {
		return report{Clean: true, Failure: err.Error()}
	}
	runaway := job.Limits.watch(time.Now(), job.Mark)
	var pid int
	var failed Exit
	var err error
	if job.Confinement.Backend == "" {
		pid, failed = start(job)
	} else if pid, failed, err = launch(job); err != nil {
		return report{Unconfined: err.Error()}
	}
	if pid == 0 {
		return report{Clean: true, Exit: failed}
	}
	exited, childless := make(chan int, 1), make(chan struct{})
	go reap(pid, exited, childless)
	stopped := make(chan error, 1)
	go func() {
		_, err := orders.ReadByte()
		stopped <- err
	}()

	result := report{Exit: Exit{Code: codeSignal + int(syscall.SIGTERM)}, Interrupted: true}
	grace := termGrace
	select {
	case code := <-exited:
		result = report{Exit: Exit{Code: code}}
	case <-signals:
	case result.PastLimit = <-runaway:
		grace = 0
	case err := <-stopped:
		if err != nil {
			// Run's locks died with it, so its workspace is anyone's already.
			grace = 0
		}
	}
	result.Clean = endDescendants(job.Mark, grace, childless)
	select {
	case code := <-exited:
		if code != 0 {
			result.Exit.Code = code
		}
	default:
	}
	return result
}

// reap collects every child, adopted ones too, until there is none.
func reap(command int, exited chan<- int, childless chan<- struct{}) {
	defer close(childless)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == command:
			code := status.ExitStatus()
			if status.Signaled() {
				code = codeSignal + int(status.Signal())
			}
			exited <- code
			command = 0 // A later orphan may be given the same ID.
		}
	}
}
