package main

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/redis/go-redis/v9"
)

// slowness is added each way.
const slowness = 200 * time.Millisecond

// blow is one fault, about to be dealt.
type blow struct {
	*cluster
	victims []*process
	length  time.Duration
	// lot settles any further choice.
	lot    int
	target string
}

type harm func(context.Context, *blow) error

func kill(ctx context.Context, b *blow) error { return restart(ctx, b.victims, b.length) }

func restart(ctx context.Context, victims []*process, after time.Duration) (err error) {
	for _, victim := range victims {
		victim.kill()
	}
	pause(ctx, after)
	for _, victim := range victims {
		err = errors.Join(err, victim.start())
	}
	return err
}

func killAndThenNATS(ctx context.Context, b *blow) error {
	if err := restart(ctx, b.victims, b.length/2); err != nil {
		return err
	}
	pause(ctx, b.length/2)
	return restart(ctx, b.withRole("nats"), 0)
}

func freeze(ctx context.Context, b *blow) error {
	b.victims[0].signal(syscall.SIGSTOP)
	pause(ctx, b.length)
	b.victims[0].signal(syscall.SIGCONT)
	return nil
}

// upsetLinks cuts or slows what passes between the victim and the processes of some roles.
func upsetLinks(cut bool, roles ...string) harm {
	return func(ctx context.Context, b *blow) error {
		for _, l := range b.links {
			if l.from == b.victims[0] && slices.Contains(roles, l.to.role) || l.to == b.victims[0] && slices.Contains(roles, l.from.role) {
				if l.cut.Store(cut); !cut {
					l.delay.Store(int64(slowness))
				}
			}
		}
		pause(ctx, b.length)
		for _, l := range b.links {
			l.cut.Store(false)
			l.delay.Store(0)
		}
		return nil
	}
}

func emptyRedis(ctx context.Context, b *blow) error {
	client := redis.NewClient(&redis.Options{Addr: at(0, b.ports["redis"])})
	defer client.Close()
	return b.ask(ctx, func(ctx context.Context) error { return client.FlushAll(ctx).Err() })
}

func deleteConsumer(names ...string) harm {
	return func(ctx context.Context, b *blow) error {
		b.target = names[b.lot%len(names)]
		// It must be there to be deleted, and an answer may be lost after that.
		err := b.ask(ctx, func(ctx context.Context) error {
			_, err := b.js.Consumer(ctx, logStream, b.target)
			return err
		})
		if err != nil {
			return err
		}
		return b.ask(ctx, func(ctx context.Context) error {
			if err := b.js.DeleteConsumer(ctx, logStream, b.target); !errors.Is(err, jetstream.ErrConsumerNotFound) {
				return err
			}
			return nil
		})
	}
}

// fillDisk ends as the runbook says: NATS turns JetStream off on a full disk, so it is restarted.
func fillDisk(ctx context.Context, b *blow) (err error) {
	for _, victim := range b.victims {
		victim.doomed.Store(victim.role == "nats")
		err = errors.Join(err, victim.disk.fill(ctx))
	}
	pause(ctx, b.length)
	for _, victim := range b.victims {
		err = errors.Join(err, victim.disk.free(ctx))
	}
	if b.victims[0].role == "nats" {
		err = errors.Join(err, restart(ctx, b.victims, 0))
	}
	return err
}
