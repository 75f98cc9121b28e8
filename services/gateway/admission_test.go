package gateway

import (
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
)

const (
	operatorsAgent = "agents: {default: {cli: claude, env: [OPERATORS]}}, "
	commandsOnly   = "allow: {commands: true}"
	urlsOnly       = "allow: {model_urls: true}"
	everything     = "allow: {commands: true, model_urls: true, variables: true}"
	ownServer      = "{model: openai/m, base_url: 'http://models.example'"
)

var noFiles = &eventsv1.Snapshot{Tree: strings.Repeat("0", 40)}

func TestAnAgentIsHeldToTheAllowanceWhereverItComesFrom(t *testing.T) {
	n := newTenant(t)
	for _, c := range []struct{ agent, tooLittle, named, enough string }{
		{"{command: ./agent.sh}", urlsOnly, "allow.commands", commandsOnly},
		{"{command: ./agent.sh, env: [OPENAI_API_KEY]}", "allow: {commands: true, variables: [OTHER]}", "allow.variables: [OPENAI_API_KEY]", everything},
		{"{cli: claude}", "allow: {commands: true, model_urls: true, variables: [OTHER]}", "allow.variables: true", everything},
		{"{cli: codex}", "allow: {variables: true}", "allow.commands", everything},
		{ownServer + "}", commandsOnly, "allow.model_urls", urlsOnly},
		{ownServer + ", api_key_env: OPENAI_API_KEY}", urlsOnly, "api_key_env", "allow: {model_urls: true, variables: [OPENAI_API_KEY]}"},
		{"{model: openai/m, api_key_env: ANTHROPIC_API_KEY}", "", "allow.variables", everything},
		{"{model: openai/m, env: [KEY]}", commandsOnly, "allow.variables", "allow: {variables: KEY}"},
		{"{model: openai/m, mcp: {s: {command: serve}}}", urlsOnly, `MCP server "s"`, commandsOnly},
		{"{model: openai/m, mcp: {s: {command: serve, env: [KEY]}}}", commandsOnly, "allow.variables", everything},
		{"{model: openai/m, mcp: {s: {url: 'http://tools.example'}}}", commandsOnly, "allow.model_urls", urlsOnly},
		{"{model: openai/m, mcp: {s: {url: 'http://tools.example', token_env: KEY}}}", urlsOnly, "allow.variables", everything},
		{"{model: openai/m, network: true}", everything + ", environment: {network: false}", "environment.network", ""},
		{ownServer + ", api_key_env: AGENTLOOP_TOKEN}", everything, "no task is given", "never"},
	} {
		own := "agents: {own: " + c.agent + "}"
		staffed := "stages: [{id: a, role: Writer, agent: own, gates: [file: {path: out.md}]}]"
		// An agent of the operator's may need the network.
		operators := "agents: {default: {model: openai/m, env: [OPERATORS]}}, "
		for _, use := range []struct {
			source, project string
			extra           *servicev1.SubmitRequest
			named           string
		}{
			{own + ", " + staffed, "", nil, `stage "a": agent "own"`},
			{"agents: {default: " + c.agent + "}, " + plainStage, "", nil, `stage "a": agent "default"`},
			{staffed, own, nil, `stage "a": agent "own"`},
			{stageWith("file: {path: out.md}, judge: {path: out.md, rubric: good, agent: own}"), own, nil, `stage "a": agent "own"`},
			{plainStage, own, &servicev1.SubmitRequest{Distiller: "own"}, "the distiller"},
			{"", own, &servicev1.SubmitRequest{Planner: "own", Snapshot: noFiles}, "the planner"},
		} {
			_, err := n.declare(operators+c.tooLittle).submit(use.source, use.project, use.extra)
			n.want(err, codes.InvalidArgument, c.named, use.named)
			if c.enough != "never" {
				n.declare(operators+c.enough).accepted(use.source, use.project, use.extra)
			}
		}

		n.declare(operators+c.tooLittle).accepted(plainStage, own, nil)
		if _, auto := n.accepted("", own, &servicev1.SubmitRequest{Planner: "default", Snapshot: noFiles}); auto.GetPipeline().GetAgents()["own"] != nil {
			t.Errorf("a draft could use %s", c.agent)
		}
		id, _ := n.accepted(staffed, "agents: {own: {template: {out.md: text}}}", nil)
		n.block(id)
		resume := &servicev1.ResumeRequest{Id: id, Agents: n.project(own).Agents}
		n.want(callAs(n, "submitter", servicev1.GatewayService_Resume_FullMethodName, n.Resume, resume), codes.InvalidArgument, c.named)
	}
}

func TestGatesEnvironmentsAndPoolsAreHeldToTheAllowance(t *testing.T) {
	n := newTenant(t)
	tests := &servicev1.SubmitRequest{Snapshot: noFiles, Inputs: map[string]*eventsv1.Input{"test_command": {Text: "make test"}}}
	for _, c := range []struct {
		source, project string
		extra           *servicev1.SubmitRequest
		named, enough   string
	}{
		{stageWith("command: {run: make}"), "", nil, `stage "a": the command gate`, commandsOnly},
		{stageWith("test_report: {run: [make], path: r.xml}"), "", nil, "allow.commands", commandsOnly},
		{stageWith("lint_report: {run: make}"), "", nil, "allow.commands", commandsOnly},
		{"workspace: project, " + stageWith("red_green: {}"), "", tests, "the red_green gate", commandsOnly},
		{"environment: {setup: make}, " + plainStage, "", nil, "setup", commandsOnly},
		{plainStage, "environment: {setup: make}", nil, "allow.commands", "environment: {setup: make}"},
		{plainStage, "environment: {cache: [.cache]}", nil, "allow.commands", commandsOnly},
		{plainStage, "environment: {share: [.env]}", nil, "environment.share", "environment: {share: [.env]}"},
		{"environment: {env: [OPERATORS]}, " + plainStage, "", nil, "allow.variables: [OPERATORS]", "environment: {env: [OPERATORS]}"},
		{stageWith("file: {path: out.md, pool: gpu}"), "", nil, `no pool "gpu"`, "pools: {gpu: {}}"},
		{plainStage, "", &servicev1.SubmitRequest{Pool: "gpu"}, `no pool "gpu"`, "pools: {gpu: {}}"},
		{"stages: [{id: a, role: Writer, pool: gpu, gates: [file: {path: out.md}]}]", "", nil, `stage "a": the namespace "default" has no pool`, "pools: {gpu: {}}"},
	} {
		_, err := n.declare(operatorsAgent).submit(c.source, c.project, c.extra)
		n.want(err, codes.InvalidArgument, c.named)
		n.declare(operatorsAgent+c.enough).accepted(c.source, c.project, c.extra)
	}

	id, _ := n.declare(operatorsAgent).accepted(stageWith("test_report: {path: r.xml}"), "", nil)
	n.block(id)
	for named, resume := range map[string]*servicev1.ResumeRequest{
		"allow.commands":  {Id: id, Environment: &eventsv1.Environment{Setup: "make"}},
		"allow.variables": {Id: id, Environment: &eventsv1.Environment{Env: []string{"KEY"}}},
		`no pool "gpu"`:   {Id: id, Pool: "gpu"},
	} {
		n.want(callAs(n, "submitter", servicev1.GatewayService_Resume_FullMethodName, n.Resume, resume), codes.InvalidArgument, named)
	}
}

func TestTheOperatorsAgentWinsAndCannotBeClaimed(t *testing.T) {
	n := newTenant(t).declare(operatorsAgent)
	id, submitted := n.accepted(plainStage, "agents: {default: {command: ./mine.sh}}", nil)
	if agent := submitted.GetPipeline().GetAgents()["default"]; agent.GetCli() == nil || submitted.GetBy() != "submitter" {
		t.Errorf("%s submitted %v", submitted.GetBy(), agent)
	}
	n.block(id)
	n.declare("agents: {default: {cli: codex}}")
	resume := &servicev1.ResumeRequest{Id: id, Agents: n.project("agents: {default: {command: ./mine.sh}}").Agents}
	n.want(callAs(n, "submitter", servicev1.GatewayService_Resume_FullMethodName, n.Resume, resume), codes.OK)
	if agent := n.state(id).Pipeline().GetAgents()["default"]; agent.GetCli().GetPreset() != "codex" {
		t.Errorf("the resumed loop has %v", agent)
	}

	claimed := n.project("agents: {own: {command: ./mine.sh}}").Agents
	claimed["own"].ProjectName = "default"
	_, err := n.submit(plainStage, "", &servicev1.SubmitRequest{Agents: claimed, Distiller: "own"})
	n.want(err, codes.InvalidArgument, "allow.commands")
}

func TestNoPriceOrBudgetOfARequestsLiftsTheOperators(t *testing.T) {
	n := newTenant(t).declare(urlsOnly + ", budget: {cost_usd: 5, duration: 1h}, prices: {dear: {input: 3, output: 15}}, agents: {ours: {model: openai/unpriced}}")
	const free = "{input: 0, output: 0}"
	id, submitted := n.accepted("budget: {tokens: 9, cost_usd: 500, duration: 1m}, agents: {default: {model: openai/dear, price: "+free+"}}, "+plainStage,
		"prices: {openai/dear: "+free+"}", nil)
	spec := submitted.GetPipeline()
	if budget := spec.GetBudget(); budget.GetCostUsd() != 5 || budget.GetTokens() != 9 || budget.GetDuration().AsDuration() != time.Minute ||
		spec.GetAgents()["default"].GetPrice().GetOutput() != 15 || submitted.GetDistiller().GetPrice().GetOutput() != 15 {
		t.Errorf("it runs as %v", spec)
	}
	_, err := n.submit("stages: [{id: a, role: Writer, agent: ours, gates: [file: {path: out.md}]}]", "prices: {unpriced: "+free+"}, budget: {tokens: 9000000000}", nil)
	n.want(err, codes.InvalidArgument, "prices.openai/unpriced")
	n.accepted("agents: {default: "+ownServer+"}}, "+plainStage, "", nil)
	for _, extra := range []*servicev1.SubmitRequest{
		{Budget: &eventsv1.Budget{CostUsd: math.NaN()}}, {Budget: &eventsv1.Budget{Tokens: -1}}, {Prices: map[string]*eventsv1.Price{"m": {Input: -1}}},
	} {
		_, err := n.submit("agents: {default: "+ownServer+"}}, "+plainStage, "", extra)
		n.want(err, codes.InvalidArgument, "no amount")
	}

	n.block(id)
	resume := func(token string, dollars float64) error {
		return callAs(n, token, servicev1.GatewayService_Resume_FullMethodName, n.Resume, &servicev1.ResumeRequest{Id: id, Budget: &eventsv1.Budget{CostUsd: dollars}})
	}
	n.want(resume("submitter", 6), codes.InvalidArgument, "budget.cost_usd: 5")
	n.want(resume("submitter", -1), codes.InvalidArgument)
	n.want(resume("admin", 6), codes.OK)
}

func TestARequestHasOnlyTheBytesThatItHolds(t *testing.T) {
	n := newTenant(t).declare(operatorsAgent)
	theirs, err := n.Blobs.Store("other").PutBytes(t.Context(), make([]byte, blob.InlineLimit+1))
	n.want(err, codes.OK)
	for named, pack := range map[string]*eventsv1.Blob{
		"does not match its hash": {Sha256: theirs.GetSha256(), Size: 1, Inline: []byte("x")},
		"packs[0]":                {Sha256: theirs.GetSha256()},
	} {
		_, err := n.submit("workspace: project, "+plainStage, "", &servicev1.SubmitRequest{Snapshot: &eventsv1.Snapshot{Tree: noFiles.GetTree(), Packs: []*eventsv1.Blob{pack}}})
		n.want(err, codes.InvalidArgument, named)
	}
}

func TestOnlyANewLoopCountsAgainstTheSubmissionsPerMinute(t *testing.T) {
	n := newTenant(t).declare(operatorsAgent + "limits: {submissions_per_minute: 2}")
	first := &servicev1.SubmitRequest{Id: "first"}
	for range 3 {
		n.accepted(plainStage, "", first)
		_, err := n.submit(stageWith("command: {run: make}"), "", nil)
		n.want(err, codes.InvalidArgument)
		_, err = n.submit(stageWith("file: {path: other.md}"), "", first)
		n.want(err, codes.AlreadyExists)
	}
	n.accepted(plainStage, "", nil)
	_, err := n.submit(plainStage, "", nil)
	n.want(err, codes.ResourceExhausted, "limits.submissions_per_minute")
	if wait := status.Convert(err).Details()[0].(*errdetails.RetryInfo).GetRetryDelay().AsDuration(); wait <= 0 || wait > 31*time.Second {
		t.Errorf("it is told to wait %s", wait)
	}
	n.accepted(plainStage, "", first)
}
