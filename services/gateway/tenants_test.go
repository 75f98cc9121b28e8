package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/access"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/eventlog"
	"github.com/agentloop-dev/agentloop/services/internal/limits"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
	"github.com/agentloop-dev/agentloop/services/internal/natstest"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/settings"
	"github.com/agentloop-dev/agentloop/services/internal/tenancy"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// tenant is a gateway with one declared namespace. No other service runs.
type tenant struct {
	*testing.T
	*gateway
	loops int
}

func newTenant(t *testing.T) *tenant {
	t.Helper()
	return tenantOn(t, natstest.JetStream(t), 1)
}

func tenantOn(t *testing.T, js jetstream.JetStream, replicas int) *tenant {
	t.Helper()
	blobs := blob.NewBuckets(js, replicas)
	log, err := eventlog.Open(t.Context(), js, blobs, replicas)
	if err != nil {
		t.Fatal(err)
	}
	return &tenant{T: t, gateway: newGateway(Config{
		Log: log, Blobs: blobs, Limits: settings.Limits{Goal: 1 << 20}, Limiter: limits.New(nil), PoolAlive: func(eventlog.Pool) bool { return true },
	}).gateway}
}

// declare gives the default namespace these settings, and a token named after each role.
func (n *tenant) declare(keys string) *tenant {
	n.Helper()
	tokens := []string{"{name: lawyer, role: approver, groups: [legal, 7], sha256: " + tenancy.Hash("lawyer") + "}"}
	for _, role := range tenancy.Roles() {
		tokens = append(tokens, fmt.Sprintf("{name: %s, role: %[1]s, sha256: %s}", role, tenancy.Hash(role)))
	}
	path := filepath.Join(n.TempDir(), "config.yaml")
	err := os.WriteFile(path, fmt.Appendf(nil, "namespaces: {default: {tokens: [%s], %s}}", strings.Join(tokens, ", "), keys), 0o600)
	if err == nil {
		n.Tenants, err = tenancy.Load(path)
	}
	if err != nil {
		n.Fatal(err)
	}
	return n
}

// callAs passes a request through the real interceptor.
func callAs[Q, R any](n *tenant, token, method string, handle func(context.Context, Q) (R, error), request Q) error {
	intercept, _ := access.Interceptors(n.Tenants)
	ctx := metadata.NewIncomingContext(n.Context(), metadata.Pairs("authorization", "Bearer "+token))
	_, err := intercept(ctx, request, &grpc.UnaryServerInfo{FullMethod: method}, func(ctx context.Context, _ any) (any, error) { return handle(ctx, request) })
	return err
}

func (n *tenant) project(source string) pipeline.Request {
	n.Helper()
	var problems yamlfile.Problems
	root, _ := yamlfile.Parse("agentloop.yaml", []byte("{"+source+"}"), &problems)
	fields := root.Fields([]string{"agents", "environment", "prices", "budget"})
	project := pipeline.Request{
		Agents: pipeline.ReadAgents(fields.Get("agents")), Environment: pipeline.ReadEnvironment(fields.Get("environment")),
		Prices: pipeline.ReadPrices(fields.Get("prices")), Budget: pipeline.ReadBudget(fields.Get("budget")),
	}
	if err := problems.Err(); err != nil {
		n.Fatal(err)
	}
	return project
}

// submit sends a pipeline and a project's settings, both without their outer braces.
func (n *tenant) submit(source, project string, extra *servicev1.SubmitRequest) (string, error) {
	n.Helper()
	n.loops++
	own := n.project(project)
	request := &servicev1.SubmitRequest{
		Id: fmt.Sprint("loop-", n.loops), PipelineSource: []byte("{" + source + "}"), Goal: "goal",
		Agents: own.Agents, Environment: own.Environment, Prices: own.Prices, Budget: own.Budget,
	}
	proto.Merge(request, extra)
	return request.GetId(), callAs(n, "submitter", servicev1.GatewayService_Submit_FullMethodName, n.Submit, request)
}

func (n *tenant) state(id string) *loop.State {
	n.Helper()
	state, err := n.Config.Log.Load(n.Context(), eventlog.Ref{Namespace: tenancy.Default, ID: id})
	if err != nil {
		n.Fatal(err)
	}
	return state
}

func (n *tenant) accepted(source, project string, extra *servicev1.SubmitRequest) (string, *eventsv1.Submitted) {
	n.Helper()
	id, err := n.submit(source, project, extra)
	n.want(err, codes.OK)
	return id, n.state(id).Request
}

// block does what the other services would, until stage a has called for a person.
func (n *tenant) block(id string) {
	n.Helper()
	for _, next := range []func(loop.Step) loop.Input{
		func(s loop.Step) loop.Input { return loop.Learnt{Step: s.ID, Learned: &eventsv1.Learned{}} },
		func(s loop.Step) loop.Input {
			return loop.Planned{Step: s.ID, Plan: &eventsv1.Planned{Stages: []*eventsv1.StagePlan{{Id: "a"}}}}
		},
		func(s loop.Step) loop.Input { return loop.Start{Step: s.ID, Woken: s.Woken, Worker: "w"} },
		func(s loop.Step) loop.Input {
			return loop.Deliver{Step: s.ID, Attempt: s.Attempt, Work: &eventsv1.Work{Blocked: "stuck"}}
		},
	} {
		if _, err := n.Config.Log.Update(n.Context(), eventlog.Ref{Namespace: tenancy.Default, ID: id}, next(n.state(id).Steps[0])); err != nil {
			n.Fatal(err)
		}
	}
}

func (n *tenant) want(err error, code codes.Code, words ...string) {
	n.Helper()
	if status.Code(err) != code {
		n.Fatalf("got %v, want %s %q", err, code, words)
	}
	for _, word := range words {
		if !strings.Contains(status.Convert(err).Message(), word) {
			n.Fatalf("%q is missing from: %v", word, err)
		}
	}
}

// stageWith returns a pipeline of one stage with these gates.
func stageWith(gates string) string {
	return "stages: [{id: a, role: Writer, gates: [" + gates + "]}]"
}

var plainStage = stageWith("file: {path: out.md}")
