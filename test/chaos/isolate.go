package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
)

const isolatedVariable = "CHAOS_ISOLATED"

// isolated runs this program again in namespaces of its own, where it can mount
// disks that nobody else sees, and where no process outlives it.
func isolated(ctx context.Context, run func(mounts bool) error) error {
	if os.Getenv(isolatedVariable) != "" && os.Getpid() == 1 {
		return run(true)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	flags := []string{"--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Getuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	if err := shell(ctx, "unshare", append(flags, "mount", "-t", "tmpfs", "trial", os.TempDir())...); err != nil {
		fmt.Printf("NOT RUN: the faults of full disks, and calls to each second replica, since nothing can be mounted here: %v\n", err)
		return run(false)
	}
	command := exec.CommandContext(ctx, "unshare", slices.Concat(flags, []string{self}, os.Args[1:])...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), isolatedVariable+"=1"), os.Stdout, os.Stderr
	return command.Run()
}

func shell(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}

// nameReplicas gives localhost an address for each replica, as a headless Service would have.
func nameReplicas(ctx context.Context, dir string) error {
	hosts := filepath.Join(dir, "hosts")
	if err := os.WriteFile(hosts, fmt.Appendf(nil, "%s localhost\n%s localhost\n", replicaIPs[0], replicaIPs[1]), 0o644); err != nil {
		return err
	}
	return shell(ctx, "mount", "--bind", hosts, "/etc/hosts")
}

// disk is the path of a tmpfs. It takes only the memory that its files do.
type disk string

const diskSize = "size=4g"

func (d disk) mount(ctx context.Context) error {
	return shell(ctx, "mount", "-t", "tmpfs", "-o", diskSize, "chaos", string(d))
}

func (d disk) ballast() string { return filepath.Join(string(d), "ballast") }

// fill shrinks the disk to little more than it holds, and then writes until it is full.
func (d disk) fill(ctx context.Context) error {
	const slack = 16 << 20
	var usage syscall.Statfs_t
	if err := syscall.Statfs(string(d), &usage); err != nil {
		return err
	}
	size := (usage.Blocks-usage.Bfree)*uint64(usage.Bsize) + slack
	if err := shell(ctx, "mount", "-o", fmt.Sprint("remount,size=", size), string(d)); err != nil {
		return err
	}
	if err := os.WriteFile(d.ballast(), make([]byte, 4*slack), 0o600); !errors.Is(err, syscall.ENOSPC) {
		return errors.Join(fmt.Errorf("%s did not fill", d), err)
	}
	return nil
}

func (d disk) free(ctx context.Context) error {
	return errors.Join(os.Remove(d.ballast()), shell(ctx, "mount", "-o", "remount,"+diskSize, string(d)))
}
