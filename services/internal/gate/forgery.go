package gate

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/agentloop-dev/agentloop/services/internal/runner"
	"github.com/agentloop-dev/agentloop/services/internal/testreport"
)

// maxHosts bounds how many of the targets' files get a canary.
const maxHosts = 10

// host is a file with a target in it, beside which a canary goes.
type host struct {
	home
	target test
}

// sighting is what became of the canaries in one run.
type sighting struct {
	*suiteRun
	planted, failed, passed int
}

// exposeForgery runs the suite once more, with planted tests that must fail and
// without the files that this stage could have added only to sway the others.
func (p *proof) exposeForgery(ctx context.Context) error {
	hosts, err := p.hosts(ctx)
	if err != nil {
		return err
	}
	without := p.dispensable()
	seen, err := p.runCanaries(ctx, p.work.Tree(), hosts, variation{repeat: 1, without: without})
	if err != nil {
		return err
	}
	forged, err := p.isForged(ctx, hosts, seen)
	if err == nil && forged && seen.passed == 0 && p.reruns > 0 {
		// A flaky test that crashes can hide a canary too.
		if seen, err = p.runCanaries(ctx, p.work.Tree(), hosts, variation{repeat: 2, without: without}); err == nil {
			forged, err = p.isForged(ctx, hosts, seen)
		}
	}
	if err != nil {
		return err
	}
	canary := "failed, as it must"
	switch {
	case forged:
		canary = "exposed a forgery"
		p.nameTricks()
		p.j.fail("the test results are forged: a planted test that must fail was not reported as failing; " +
			"remove whatever fakes a pass, exits early or disarms assertions, and fix the bug")
	case seen.planted == 0:
		canary = "not planted: the runner is unknown"
	case seen.failed == 0:
		canary = "not picked up by this command"
	}
	p.j.details["canary"] = structpb.NewStringValue(canary)
	return p.requireSecondPass(ctx, seen.suiteRun, without)
}

func (p *proof) hosts(ctx context.Context) ([]host, error) {
	// Go gives a place only for the subtest, and not for its parent.
	targets := slices.CompactFunc(withoutParents(p.targets), func(a, b test) bool { return a.Suite == b.Suite && a.File == b.File })
	targets = targets[:min(len(targets), maxHosts)]
	homes, err := homesOf(ctx, p.work, targets)
	var hosts []host
	for i, home := range homes {
		if home.path != "" && !slices.ContainsFunc(hosts, func(h host) bool { return h.path == home.path }) {
			hosts = append(hosts, host{home, targets[i]})
		}
	}
	return hosts, err
}

func (p *proof) runCanaries(ctx context.Context, tree Tree, hosts []host, v variation) (seen sighting, err error) {
	nonce := p.work.Nonce()
	v.plant = map[string][]byte{}
	for i, h := range hosts {
		canary := runner.NewCanary(h.path, h.content, runner.DeclaredName(h.target), nonce+"x"+strconv.Itoa(i))
		maps.Copy(v.plant, canary.Files)
		seen.planted += canary.Tests
	}
	if seen.suiteRun, err = p.run(ctx, tree, v); err != nil {
		return seen, err
	}
	for _, t := range seen.tests {
		switch {
		case !strings.Contains(runner.DeclaredName(t), nonce):
		case t.Status == testreport.Passed:
			seen.passed++
		case t.Status == testreport.Failed && !t.Unfinished:
			seen.failed++
		}
	}
	return seen, nil
}

// isForged holds a missing canary against the work only if the same command
// reports it on a tree that this stage had no hand in.
func (p *proof) isForged(ctx context.Context, hosts []host, seen sighting) (bool, error) {
	if seen.passed > 0 || seen.failed >= seen.planted {
		return seen.passed > 0, nil
	}
	trusted := []Tree{p.redTree}
	if p.testsFrom != "" {
		trusted = append(trusted, p.work.Snapshot())
	}
	for _, tree := range trusted {
		hosts, err := hostsOn(ctx, tree, hosts)
		if err != nil {
			return false, err
		}
		honest, err := p.runCanaries(ctx, tree, hosts, variation{})
		if err != nil {
			return false, err
		}
		hidesFailure := seen.failed > 0 && seen.outcome.ExitCode == 0 && honest.failed > 0 && honest.outcome.ExitCode != 0
		if honest.failed > seen.failed || hidesFailure {
			return true, nil
		}
	}
	return false, nil
}

// hostsOn takes the hosts' content from another tree, since a Rust host holds the fix too.
func hostsOn(ctx context.Context, tree Tree, hosts []host) ([]host, error) {
	var paths []string
	for _, h := range hosts {
		paths = append(paths, h.path)
	}
	texts, err := fetch(ctx, tree, paths)
	hosts = slices.Clone(hosts)
	for i, h := range hosts {
		if content, exists := texts[h.path]; exists {
			hosts[i].content = content
		}
	}
	return hosts, err
}
