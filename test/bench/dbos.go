package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

// nobody runs PostgreSQL, which refuses root.
const nobody = 65534

// startDBOS runs the workflows in this process, since DBOS is a library.
func startDBOS(ctx context.Context, r *rig) (system, error) {
	address, data := freeAddress(ctx), filepath.Join(r.dir, "postgres")
	unprivileged := func(program string, args ...string) *exec.Cmd {
		command := r.command(ctx, nil, program, args...)
		if os.Geteuid() == 0 {
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return command
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(r.dir, nobody, nobody); err != nil {
			return system{}, err
		}
	}
	if err := run(unprivileged("initdb", "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8")); err != nil {
		return system{}, err
	}
	if err := r.start(unprivileged("postgres", "-D", data, "-h", "127.0.0.1", "-p", portOf(address), "-k", "",
		"-c", "fsync=on", "-c", "synchronous_commit=on", "-c", "shared_buffers=512MB")); err != nil {
		return system{}, err
	}
	var engine dbos.Context
	err := eventually(ctx, func() (err error) {
		engine, err = dbos.NewContext(ctx, dbos.Config{
			AppName: "bench", DatabaseURL: "postgres://bench@" + address + "/postgres?sslmode=disable&pool_max_conns=32", Logger: slog.New(slog.DiscardHandler),
		})
		return err
	})
	if err != nil {
		return system{}, err
	}
	dbos.RegisterWorkflow(engine, dbosLoop)
	r.closers = append(r.closers, func() { _ = dbos.Shutdown(engine, time.Second) })
	return system{loop: func(_ context.Context, id string) error {
		handle, err := dbos.RunWorkflow(engine, dbosLoop, peerSteps, dbos.WithWorkflowID(id))
		if err != nil {
			return err
		}
		done, err := handle.GetResult()
		if err == nil && done != peerSteps {
			err = errors.New("a workflow skipped steps")
		}
		return err
	}}, dbos.Launch(engine)
}

func dbosLoop(ctx dbos.Context, steps int) (done int, err error) {
	for range steps {
		one, err := dbos.RunAsStep(ctx, func(context.Context) (int, error) { return 1, nil })
		if err != nil {
			return done, err
		}
		done += one
	}
	return done, nil
}
