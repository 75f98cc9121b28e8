package tenancy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// Shared is a pipeline of the operator's.
type Shared struct {
	// Parsed is nil only in a file with a mistake.
	Parsed *pipeline.Pipeline
	Source []byte
	// Inputs are set by the operator, and no request may give them.
	Inputs map[string]string
}

var sharedName = regexp.MustCompile(`^[\pL\pN][\pL\pN_.-]{0,99}@[A-Za-z0-9][A-Za-z0-9_.+-]{0,49}$`)

// IsSharedName reports whether text has the form NAME@VERSION.
func IsSharedName(text string) bool { return sharedName.MatchString(text) }

// Shared returns a pipeline by its NAME@VERSION.
func (n *Namespace) Shared(name string) (*Shared, error) {
	if shared := n.Pipelines[name]; shared != nil {
		return shared, nil
	}
	if len(n.Pipelines) == 0 {
		return nil, fmt.Errorf("the namespace %q has no shared pipeline; its operator declares %.160s under `pipelines`", n.Name, name)
	}
	return nil, fmt.Errorf("the namespace %q has no shared pipeline %.160s; it has %s", n.Name, name, yamlfile.List(slices.Sorted(maps.Keys(n.Pipelines))))
}

// pipelines adds to those that every namespace has.
func (r *reading) pipelines(mapping yamlfile.Value, common map[string]*Shared) map[string]*Shared {
	all := map[string]*Shared{}
	maps.Copy(all, common)
	for _, pair := range mapping.Pairs() {
		if !IsSharedName(pair.Key) {
			mapping.Problems().Add(pair.KeyAt, "%s is no NAME@VERSION; write it like bugfix@1", yamlfile.Quote(pair.Key))
		} else if common[pair.Key] != nil {
			mapping.Problems().Add(pair.KeyAt, "every namespace has a %s already; give this one another name or version", pair.Key)
		}
		all[pair.Key] = r.shared(pair)
	}
	return all
}

func (r *reading) shared(pair yamlfile.Pair) *Shared {
	fields := pair.Value.Fields([]string{"builtin", "file", "text", "inputs"})
	shared := &Shared{Inputs: texts(fields.Get("inputs"))}
	ways := slices.DeleteFunc([]string{"builtin", "file", "text"}, func(key string) bool { return !fields.Get(key).Given() })
	if len(ways) != 1 {
		pair.Value.Problem("a shared pipeline needs one of builtin, file and text; write it like {file: pipelines/bugfix.yaml}")
		return shared
	}
	var err error
	given, origin := fields.Get(ways[0]), pair.Key
	switch ways[0] {
	case "builtin":
		var known bool
		if shared.Source, known = builtin.Source(given.Word("")); !known {
			err = fmt.Errorf("there is no built-in pipeline %s; %s", yamlfile.Quote(given.Word("")), yamlfile.Suggest(given.Word(""), builtin.Names()))
		}
	case "file":
		origin = r.pathOf(given)
		shared.Source, err = r.file(origin)
	default:
		shared.Source = []byte(given.Text(""))
	}
	if err == nil {
		shared.Parsed, err = pipeline.Parse(origin, shared.Source, pipeline.Limits{})
	}
	if err != nil {
		given.Problem("%s", strings.ReplaceAll(err.Error(), "\n", "\n  "))
	}
	return shared
}

func texts(mapping yamlfile.Value) map[string]string {
	all := map[string]string{}
	for _, pair := range mapping.Pairs() {
		all[pair.Key] = pair.Value.Text("")
	}
	return all
}
