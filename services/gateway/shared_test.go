package gateway

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/admission"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
)

var sharesAModel = `pipelines: {p@1: {text: "{agents: {default: ` + ownServer + `}}, ` + plainStage + `}"}}, `

func (n *tenant) submitShared(id, project string) error {
	request := &servicev1.SubmitRequest{Id: id, Pipeline: "p@1", Goal: "goal", Prices: n.project(project).Prices}
	return callAs(n, "submitter", servicev1.GatewayService_Submit_FullMethodName, n.Submit, request)
}

func TestARequestCannotPriceASharedPipelinesModelUnderACap(t *testing.T) {
	const capped, free = "limits: {monthly_cost_usd: 5}", "prices: {openai/m: {input: 0, output: 0}}"
	n := newTenant(t)
	n.want(n.declare(sharesAModel+capped).submitShared("unpriced", free), codes.InvalidArgument, "prices.openai/m")
	n.want(n.declare(sharesAModel+capped+", prices: {openai/m: {input: 3, output: 15}}").submitShared("priced", free), codes.OK)
	if price := n.state("priced").Pipeline().GetAgents()["default"].GetPrice(); price.GetOutput() != 15 {
		t.Errorf("it runs at %v", price)
	}
}

func TestARestoredLoopIsSharedOnlyWithThePipelinesOwnDistiller(t *testing.T) {
	n := newTenant(t).declare(sharesAModel)
	n.want(n.submitShared("one", ""), codes.OK)
	namespace, submitted := n.Tenants.Namespace(tenancy.Default), proto.CloneOf(n.state("one").Request)
	if submitted.GetDistiller() == nil || !admission.IsShared(namespace, submitted) {
		t.Fatalf("it is not taken for the operator's: %v", submitted)
	}
	submitted.Distiller = n.project("agents: {own: {command: ./mine.sh, env: [KEY]}}").Agents["own"]
	if admission.IsShared(namespace, submitted) {
		t.Error("another distiller is taken for the operator's")
	}
}

func TestOneTeamsSilentRepositoryHoldsUpNoOther(t *testing.T) {
	n, asked, done := newTenant(t), make(chan struct{}, fetchedAtOnce), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent/info/refs" {
			asked <- struct{}{}
			<-done
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	fetch := func(namespace, name string) error {
		return n.fetch(ctx, namespace, nil, &eventsv1.Submitted{Repository: &eventsv1.Repository{Url: fmt.Sprint(server.URL, "/", name)}})
	}
	var stuck sync.WaitGroup
	defer stuck.Wait()
	defer close(done)
	for range fetchedAtOnce {
		stuck.Go(func() { _ = fetch("a", "silent") })
		select {
		case <-asked:
		case <-ctx.Done():
			t.Fatal("git did not ask")
		}
	}
	n.want(fetch("b", "absent"), codes.FailedPrecondition, "not found")
}
