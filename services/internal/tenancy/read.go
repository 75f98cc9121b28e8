package tenancy

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/issuer"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// reading is one pass over a file and its token files.
type reading struct {
	path   string
	grants map[string]Grants
	files  files
	// pipelinesForAll are those at the top of the file.
	pipelinesForAll map[string]*Shared
	issuers         map[string]*issuer.Issuer
	members         []member
	// A reload takes over the keys that have been fetched.
	keys, earlierKeys map[issuer.Source]*issuer.Keys
	// elsewhere is for an editor: the file may be unfinished, and only the server may have its tokens and secrets.
	elsewhere bool
}

func newReading(path string) *reading {
	return &reading{path: path, grants: map[string]Grants{}, files: files{}, issuers: map[string]*issuer.Issuer{}, keys: map[issuer.Source]*issuer.Keys{}}
}

func (r *reading) file(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	r.files[path] = stateOf(content, err)
	return content, err
}

func (r *reading) edition() (*edition, error) {
	content, err := r.file(r.path)
	if err != nil {
		return nil, fmt.Errorf("reading the namespaces: %w; `agentloop token NAME --role admin --config FILE` starts such a file", err)
	}
	return r.parse(content)
}

func (r *reading) parse(content []byte) (*edition, error) {
	var problems yamlfile.Problems
	root, err := yamlfile.Parse(r.path, content, &problems)
	if err != nil {
		return nil, err
	}
	read := &edition{namespaces: map[string]*Namespace{}, grants: r.grants, files: r.files, replaced: make(chan struct{})}
	top := root.Fields([]string{"namespaces", "issuers", "pipelines"})
	r.readIssuers(top.Get("issuers"))
	r.pipelinesForAll = r.pipelines(top.Get("pipelines"), nil)
	namespaces := top.Get("namespaces")
	for _, pair := range namespaces.Pairs() {
		if err := CheckNamespace(pair.Key); err != nil {
			problems.Add(pair.KeyAt, "%v", err)
		}
		read.namespaces[pair.Key] = r.namespace(pair)
	}
	if len(read.namespaces) == 0 && problems.Count() == 0 && !r.elsewhere {
		namespaces.Problem("there is no namespace, so nobody could call; add one with `agentloop token NAME --role admin --config FILE`")
	}
	read.issuers, read.members, read.keys = r.issuers, r.members, r.keys
	return read, problems.Err()
}

func (r *reading) namespace(pair yamlfile.Pair) *Namespace {
	fields := pair.Value.Fields([]string{
		"tokens", "members", "allow", "agents", "environment", "prices", "budget", "pools", "limits",
		"secrets", "pipelines", "repositories", "triggers", "notifications", "escalations", "outages",
	})
	for _, item := range fields.Get("tokens").Items() {
		r.token(pair.Key, item)
	}
	for _, item := range fields.Get("members").Items() {
		r.member(pair.Key, item)
	}
	known := r.secrets(fields.Get("secrets"))
	namespace := &Namespace{
		Name:        pair.Key,
		Allow:       readAllow(fields.Get("allow")),
		Agents:      pipeline.ReadAgents(fields.Get("agents")),
		Environment: pipeline.ReadEnvironment(fields.Get("environment")),
		Prices:      pipeline.ReadPrices(fields.Get("prices")),
		Budget:      pipeline.ReadBudget(fields.Get("budget")),
		Pools:       readPools(fields.Get("pools")),
		Limits:      readLimits(fields.Get("limits")),

		Pipelines:    r.pipelines(fields.Get("pipelines"), r.pipelinesForAll),
		Repositories: readRepositories(fields.Get("repositories"), known),
		Endpoints:    readEndpoints(fields.Get("notifications"), known),
		Deadlines:    readDeadlines(fields.Get("escalations")),
		Outages:      readOutages(fields.Get("outages")),
	}
	namespace.Triggers = readTriggers(fields.Get("triggers"), namespace, known)
	return namespace
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func readAllow(mapping yamlfile.Value) Allow {
	fields := mapping.Fields([]string{"commands", "model_urls", "variables"})
	allow := Allow{Commands: fields.Get("commands").Bool(false), ModelURLs: fields.Get("model_urls").Bool(false)}
	variables := fields.Get("variables")
	if variables.IsScalar() && slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(variables.Word(""))) {
		allow.AllVariables = variables.Bool(false)
		return allow
	}
	for _, item := range variables.Items() {
		name := item.Word("")
		if !variableName.MatchString(name) {
			item.Problem("this is no variable's name; write true, false, or whole names like [DATABASE_URL]")
		}
		allow.Variables = append(allow.Variables, name)
	}
	return allow
}

func readPools(mapping yamlfile.Value) map[string]Pool {
	pools := map[string]Pool{Default: {Concurrency: DefaultConcurrency}}
	for _, pair := range mapping.Pairs() {
		if err := wellformed.CheckPool(pair.Key); err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		}
		concurrency := pair.Value.Fields([]string{"concurrency"}).Get("concurrency")
		pools[pair.Key] = Pool{Concurrency: int(concurrency.Int(DefaultConcurrency, 1, math.MaxInt32))}
	}
	return pools
}

func readLimits(mapping yamlfile.Value) Limits {
	fields := mapping.Fields([]string{"submissions_per_minute", "tokens_per_minute", "monthly_cost_usd", "monthly_tokens"})
	limits := Limits{SubmissionsPerMinute: fields.Get("submissions_per_minute").Int(0, 1, math.MaxInt32), TokensPerMinute: map[string]int64{}}
	limits.MonthlyTokens, limits.MonthlyCostUSD = fields.Get("monthly_tokens").Int(0, 1, math.MaxInt64), fields.Get("monthly_cost_usd").Number(0)
	if cost := fields.Get("monthly_cost_usd"); cost.Given() && cost.Number(1) == 0 {
		cost.Problem("a cap must be above 0; leave it out for none, or stop all work with `agentloop pause`")
	}
	for _, pair := range fields.Get("tokens_per_minute").Pairs() {
		provider := strings.ToLower(pair.Key)
		if !slices.Contains(providers(), provider) {
			mapping.Problems().Add(pair.KeyAt, "there is no provider %s; %s", yamlfile.Quote(pair.Key), yamlfile.Suggest(provider, providers()))
		}
		limits.TokensPerMinute[provider] = pair.Value.Int(0, 1, math.MaxInt32)
	}
	return limits
}
