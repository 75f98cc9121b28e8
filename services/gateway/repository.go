package gateway

import (
	"context"
	"errors"
	"net/url"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/broker"
	"github.com/agentloop-dev/agentloop/services/internal/checkout"
	"github.com/agentloop-dev/agentloop/services/internal/rpc"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

// fetchedAtOnce bounds a namespace's checkouts on the gateway's disk. A bound that all shared would let one team's silent server stop the others.
const fetchedAtOnce = 4

// ruleFor returns what allows a request's repository, if it names one.
func ruleFor(namespace *tenancy.Namespace, from *eventsv1.Repository) (*checkout.Rule, error) {
	if from == nil {
		return nil, nil
	}
	if from.GetUrl() == "" || len(from.GetUrl()) > maxNameBytes || from.GetCommit() != "" {
		return nil, rpc.BadField("repository", "give its url, and any commit as its ref")
	}
	// ssh://git@HOST names no secret.
	if parsed, err := url.Parse(from.GetUrl()); err == nil && parsed.User != nil && parsed.Scheme != "ssh" {
		return nil, rpc.BadField("repository.url", "it holds a login, which the log would keep; leave that to git's credential helper, or on a server to `repositories`")
	}
	if err := checkout.CheckRef(from.GetRef()); err != nil {
		return nil, rpc.BadField("repository.ref", "%v", err)
	}
	rule, err := namespace.Repository(from.GetUrl())
	if err != nil {
		return nil, rpc.BadField("repository.url", "%v", err)
	}
	return rule, nil
}

// fetch gives a loop the snapshot of its repository, if it has one.
func (g *gateway) fetch(ctx context.Context, namespace string, rule *checkout.Rule, submitted *eventsv1.Submitted) (err error) {
	if submitted.GetRepository() == nil {
		return nil
	}
	stored, _ := g.fetching.LoadOrStore(namespace, make(chan struct{}, fetchedAtOnce))
	slots := stored.(chan struct{})
	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	submitted.Snapshot, submitted.Repository.Commit, err = checkout.Snapshot(ctx, g.Blobs.Store(namespace), submitted.GetRepository(), rule, g.Limits.Artifact)
	if _, unfetched := errors.AsType[checkout.Error](err); unfetched || err != nil && ctx.Err() == nil && !broker.Passing(err) {
		return status.Error(codes.FailedPrecondition, rpc.Text(err.Error()))
	}
	return err
}
