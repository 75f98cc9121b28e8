package tenancy

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/poolname"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// reading is one pass over a file and its token files.
type reading struct {
	path   string
	grants map[string]Grants
	files  files
	// elsewhere is for an editor: the file may be unfinished, and only the server may have its token files.
	elsewhere bool
}

func newReading(path string) *reading {
	return &reading{path: path, grants: map[string]Grants{}, files: files{}}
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
	namespaces := root.Fields([]string{"namespaces"}).Get("namespaces")
	for _, pair := range namespaces.Pairs() {
		if err := CheckNamespace(pair.Key); err != nil {
			problems.Add(pair.KeyAt, "%v", err)
		}
		read.namespaces[pair.Key] = r.namespace(pair)
	}
	if len(read.namespaces) == 0 && problems.Count() == 0 && !r.elsewhere {
		namespaces.Problem("there is no namespace, so nobody could call; add one with `agentloop token NAME --role admin --config FILE`")
	}
	return read, problems.Err()
}

func (r *reading) namespace(pair yamlfile.Pair) *Namespace {
	fields := pair.Value.Fields([]string{"tokens", "allow", "agents", "environment", "prices", "budget", "pools", "limits"})
	for _, item := range fields.Get("tokens").Items() {
		r.token(pair.Key, item)
	}
	return &Namespace{
		Name:        pair.Key,
		Allow:       readAllow(fields.Get("allow")),
		Agents:      pipeline.ReadAgents(fields.Get("agents")),
		Environment: pipeline.ReadEnvironment(fields.Get("environment")),
		Prices:      pipeline.ReadPrices(fields.Get("prices")),
		Budget:      pipeline.ReadBudget(fields.Get("budget")),
		Pools:       readPools(fields.Get("pools")),
		Limits:      readLimits(fields.Get("limits")),
	}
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
		if err := poolname.Check(pair.Key); err != nil {
			mapping.Problems().Add(pair.KeyAt, "%v", err)
		}
		concurrency := pair.Value.Fields([]string{"concurrency"}).Get("concurrency")
		pools[pair.Key] = Pool{Concurrency: int(concurrency.Int(DefaultConcurrency, 1, math.MaxInt32))}
	}
	return pools
}

func readLimits(mapping yamlfile.Value) Limits {
	fields := mapping.Fields([]string{"submissions_per_minute", "tokens_per_minute"})
	limits := Limits{SubmissionsPerMinute: fields.Get("submissions_per_minute").Int(0, 1, math.MaxInt32), TokensPerMinute: map[string]int64{}}
	for _, pair := range fields.Get("tokens_per_minute").Pairs() {
		provider := strings.ToLower(pair.Key)
		if !slices.Contains(providers, provider) {
			mapping.Problems().Add(pair.KeyAt, "there is no provider %s; %s", yamlfile.Quote(pair.Key), yamlfile.Suggest(provider, providers))
		}
		limits.TokensPerMinute[provider] = pair.Value.Int(0, 1, math.MaxInt32)
	}
	return limits
}
