package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"
)

type faultKind struct {
	name string
	// aim picks the victims, and harm lasts until they have been mended.
	aim  aim
	harm harm
}

type aim func(context.Context, *cluster, *rand.Rand) ([]*process, error)

func one(roles ...string) aim {
	return func(_ context.Context, c *cluster, random *rand.Rand) ([]*process, error) {
		all := c.withRole(roles...)
		return []*process{all[random.IntN(len(all))]}, nil
	}
}

func every(roles ...string) aim {
	return func(_ context.Context, c *cluster, _ *rand.Rand) ([]*process, error) {
		return c.withRole(roles...), nil
	}
}

func theLeader(ctx context.Context, c *cluster, _ *rand.Rand) ([]*process, error) {
	node, err := c.leader(ctx)
	return []*process{node}, err
}

func nobody(context.Context, *cluster, *rand.Rand) ([]*process, error) { return nil, nil }

func faultKinds() []faultKind {
	workers := []string{"worker", "function worker"}
	kinds := []faultKind{
		{"kill every service", every(services...), kill},
		{"kill the NATS leader", theLeader, kill},
		{"freeze the NATS leader", theLeader, freeze},
		{"kill every NATS node", every("nats"), kill},
		{"kill NATS while all recovers", every(slices.Concat(services, workers)...), killAndThenNATS},
		{"kill Redis", one("redis"), kill},
		{"freeze Redis", one("redis"), freeze},
		{"empty Redis", one("redis"), emptyRedis},
		{"delete a pool's consumer", nobody, deleteConsumer("pool_default_"+commandPool, "pool_default_"+functionPool)},
		{"delete a service's consumer", nobody, deleteConsumer("learn_default", "plan_default", "verify_default", "compress_default", "timer_default", "due_default")},
		{"fill the NATS leader's disk", theLeader, fillDisk},
		{"fill every NATS disk", every("nats"), fillDisk},
		{"fill a worker's disk", one("worker"), fillDisk},
	}
	for _, role := range slices.Concat(services, workers) {
		kinds = append(kinds, faultKind{"kill a " + role, one(role), kill}, faultKind{"freeze a " + role, one(role), freeze})
	}
	for _, way := range []faultKind{{name: "cut"}, {name: "slow"}} {
		upset := func(roles ...string) harm { return upsetLinks(way.name == "cut", roles...) }
		kinds = append(kinds,
			faultKind{way.name + " the NATS leader's routes", theLeader, upset("nats")},
			faultKind{way.name + " a service's link to NATS", one(services...), upset("nats")},
			faultKind{way.name + " a worker's link", one(workers...), upset("gateway")},
			faultKind{way.name + " the calls between services", one("memory", "dispatcher"), upset(services...)},
			faultKind{way.name + " the links to Redis", one("redis"), upset(services...)},
		)
	}
	return kinds
}

func chooseFaults(only string, mounts bool) ([]faultKind, error) {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	kinds := slices.DeleteFunc(faultKinds(), func(kind faultKind) bool {
		return !wanted.MatchString(kind.name) || !mounts && strings.HasPrefix(kind.name, "fill")
	})
	if len(kinds) == 0 {
		return nil, errors.New("-only matches no fault that can be run; docs/chaos.md lists them")
	}
	return kinds, nil
}

// inject returns once the cluster has recovered, so that each time belongs to one fault.
func inject(ctx context.Context, c *cluster, traffic *load, kind faultKind, random *rand.Rand) (outcome, error) {
	result := outcome{name: kind.name, began: time.Now()}
	// The same numbers are drawn whatever the cluster does, so a seed repeats its faults.
	b := &blow{cluster: c, length: c.longest/10 + time.Duration(random.Int64N(int64(c.longest*9/10)+1)), lot: random.Int()}
	var err error
	if b.victims, err = kind.aim(ctx, c, random); err != nil {
		return result, err
	}
	if len(b.victims) == 1 {
		b.target = b.victims[0].name
	}
	began, before := time.Now(), traffic.ended.Load()
	if err := kind.harm(ctx, b); err != nil {
		return result, err
	}
	ended := time.Now()
	result.target, result.lasted, result.meanwhile = b.target, ended.Sub(began), traffic.ended.Load()-before
	result.open, err = traffic.awaitOpen(ctx)
	if result.recovery = time.Since(ended); err != nil {
		return result, err
	}
	return result, c.awaitReady(ctx)
}
