package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
)

// process is one member of the cluster, through all its restarts.
type process struct {
	// role is what it is a replica of.
	name, role string
	args, env  []string
	dir, log   string
	// probe is the address of its /readyz, if it has one.
	probe string
	disk  disk

	command *exec.Cmd
	exited  chan struct{}
	// doomed says that an exit is the run's doing. Any other fails the run.
	doomed atomic.Bool
	fail   context.CancelCauseFunc
}

func (p *process) start() error {
	log, err := os.OpenFile(p.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command, exited := exec.CommandContext(context.Background(), p.args[0], p.args[1:]...), make(chan struct{})
	command.Dir, command.Env, command.Stdout, command.Stderr = p.dir, p.env, log, log
	p.doomed.Store(false)
	if err := command.Start(); err != nil {
		return err
	}
	p.command, p.exited = command, exited
	go func() {
		if err := command.Wait(); !p.doomed.Load() {
			p.fail(errors.Join(fmt.Errorf("%s exited by itself", p.name), err))
		}
		close(exited)
	}()
	return nil
}

func (p *process) kill() {
	if p.command != nil {
		p.doomed.Store(true)
		p.signal(syscall.SIGKILL)
		<-p.exited
	}
}

// signal fails only if the process has crashed, which fails the run.
func (p *process) signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

func (p *process) ready(ctx context.Context) error {
	if p.probe == "" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.probe+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s is not ready", p.name)
	}
	return nil
}

// until repeats try while it fails, and returns its last error when patience runs out.
func until(ctx context.Context, patience time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil || !pause(ctx, 50*time.Millisecond) {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
