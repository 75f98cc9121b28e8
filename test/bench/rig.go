package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// rig holds the processes and the files of one system.
type rig struct {
	dir       string
	processes []*exec.Cmd
	// apart says that the engine is many processes.
	apart bool
	// closers run before the processes stop.
	closers []func()
}

// withSystem keeps the system's folder, which holds its logs, if anything fails.
func withSystem(ctx context.Context, start func(context.Context, *rig) (system, error), use func(*rig, system) error) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	r := &rig{dir: dir}
	started, err := start(ctx, r)
	if err == nil {
		err = use(r, started)
	}
	for _, closer := range r.closers {
		closer()
	}
	for _, process := range slices.Backward(r.processes) {
		kill := time.AfterFunc(10*time.Second, func() { _ = process.Process.Kill() })
		_ = process.Process.Signal(os.Interrupt)
		_ = process.Wait()
		kill.Stop()
	}
	if err != nil {
		return fmt.Errorf("%w (the logs are in %s)", err, dir)
	}
	return os.RemoveAll(dir)
}

// command has an environment of its own, and the rig's folder as its home.
func (r *rig) command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = r.dir, append([]string{"HOME=" + r.dir, "PATH=" + os.Getenv("PATH")}, env...)
	return command
}

func (r *rig) start(command *exec.Cmd) error {
	log, err := os.Create(filepath.Join(r.dir, fmt.Sprintf("%d-%s.log", len(r.processes), filepath.Base(command.Path))))
	if err != nil {
		return err
	}
	command.Stdout, command.Stderr = log, log
	if err = command.Start(); err == nil {
		r.processes = append(r.processes, command)
	}
	return errors.Join(err, log.Close())
}

func (r *rig) startWorker(ctx context.Context, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return r.start(r.command(ctx, nil, self, append([]string{"work"}, args...)...))
}

func run(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", command.Args[0], err, output)
	}
	return nil
}

// family returns the rig's processes and their children.
func (r *rig) family() (members []procfs.Proc) {
	all, _ := procfs.AllProcs()
	for _, process := range all {
		stat, _ := process.Stat()
		if slices.ContainsFunc(r.processes, func(own *exec.Cmd) bool { return own.Process.Pid == stat.PID || own.Process.Pid == stat.PPID }) {
			members = append(members, process)
		}
	}
	return members
}

// cpu is what the rig's processes and this one have used.
func (r *rig) cpu() time.Duration {
	var own syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &own)
	total := time.Duration(own.Utime.Nano() + own.Stime.Nano())
	for _, process := range r.family() {
		stat, _ := process.Stat()
		total += time.Duration(stat.CPUTime() * float64(time.Second))
	}
	return total
}

// peakBytes is the largest resident size of the engine, which is the rig's first process, or zero if it runs apart.
func (r *rig) peakBytes() float64 {
	if r.apart {
		return 0
	}
	process, _ := procfs.NewProc(r.processes[0].Process.Pid)
	status, _ := process.NewStatus()
	return float64(status.VmHWM)
}

// nextPort lies below those that the system hands out, so that no client takes one first.
var nextPort = 21000

func freeAddress(ctx context.Context) string {
	for ; ; nextPort++ {
		address := "127.0.0.1:" + strconv.Itoa(nextPort)
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil && listener.Close() == nil {
			nextPort++
			return address
		}
	}
}

func portOf(address string) string {
	_, port, _ := strings.Cut(address, ":")
	return port
}

// eventually tries until a server that is starting answers.
func eventually(ctx context.Context, try func() error) error {
	for more := until(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if err := try(); err == nil || !more() || ctx.Err() != nil {
			return err
		}
	}
}
