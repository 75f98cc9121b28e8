package tenancy

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/checkout"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
)

const (
	// Default names the namespace and the pool of a request that names none.
	Default = "default"
	// DefaultConcurrency is how many of a pool's tasks may be out at once.
	DefaultConcurrency = 1000
)

// Namespace is one team's share of a cluster. It is shared: do not change it.
type Namespace struct {
	Name string
	// Open says that no operator declared it.
	Open  bool
	Allow Allow
	// Agents, Environment and Prices are the operator's, and win over a request's.
	Agents      map[string]*eventsv1.Agent
	Environment *eventsv1.Environment
	Prices      map[string]*eventsv1.Price
	// Budget is the most that one loop may spend.
	Budget *eventsv1.Budget
	// Pools are the declared ones, among them Default. An open namespace declares none.
	Pools  map[string]Pool
	Limits Limits
	// Pipelines are by NAME@VERSION.
	Pipelines    map[string]*Shared
	Repositories []checkout.Rule
	Triggers     map[string]*Trigger
	Endpoints    map[string]*Endpoint
	Deadlines    []Deadline
	Outages      Outages
}

// Allow is what a namespace's pipelines may bring.
type Allow struct {
	Commands, ModelURLs bool
	// AllVariables allows any name, and Variables only those.
	AllVariables bool
	Variables    []string
}

// Variable reports whether a pipeline may ask for a variable of the worker's.
func (a Allow) Variable(name string) bool {
	return a.AllVariables || slices.Contains(a.Variables, name)
}

// Pool is a queue of tasks, with workers of its own.
type Pool struct {
	// Concurrency is the most tasks that may be out at once.
	Concurrency int
}

// Limits are rates and caps. Zero means no limit.
type Limits struct {
	SubmissionsPerMinute int64
	// TokensPerMinute is by provider.
	TokensPerMinute map[string]int64
	MonthlyCostUSD  float64
	MonthlyTokens   int64
}

// Pool reports false if the namespace has no such pool.
func (n *Namespace) Pool(name string) (Pool, bool) {
	if n.Open {
		return Pool{Concurrency: DefaultConcurrency}, wellformed.CheckPool(name) == nil
	}
	pool, declared := n.Pools[name]
	return pool, declared
}

var namespaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)

// CheckNamespace refuses a name that no namespace can have.
func CheckNamespace(name string) error {
	if !namespaceName.MatchString(name) {
		return fmt.Errorf("the namespace %.70q is not usable; use up to 63 lower-case letters, digits and hyphens", name)
	}
	return nil
}
