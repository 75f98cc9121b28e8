package sarif

import (
	"cmp"
	"slices"
	"strings"
)

const (
	anyComponent = -1
	// An ID such as a/b/c also names the rules a/b and a, up to this many of them.
	maxIDParts = 16
)

// rulebook finds a run's rules without searching, since there may be as many as results.
type rulebook struct {
	// components are the driver, then the extensions.
	components []component
	// first has where in all an ID first comes.
	first map[ruleKey]int
	all   []rule
	// overrides are levels, by rule ID.
	overrides map[string]string
}

type ruleKey struct {
	component int
	id        string
}

func (r run) rulebook() rulebook {
	b := rulebook{components: append([]component{r.Tool.Driver}, r.Tool.Extensions...), first: map[ruleKey]int{}, overrides: map[string]string{}}
	for i, component := range b.components {
		for _, known := range component.Rules {
			for _, key := range []ruleKey{{i, known.ID}, {anyComponent, known.ID}} {
				if _, taken := b.first[key]; !taken {
					b.first[key] = len(b.all)
				}
			}
			b.all = append(b.all, known)
		}
	}
	for _, invocation := range r.Invocations {
		for _, override := range invocation.RuleConfigurationOverrides {
			if id := b.ruleOf(result{Rule: override.Descriptor}).ID; id != "" {
				b.overrides[id] = cmp.Or(b.overrides[id], override.Configuration.Level)
			}
		}
	}
	return b
}

func (b rulebook) ruleOf(found result) rule {
	scope, home := anyComponent, b.components[0]
	if extension, ok := at(b.components[1:], found.Rule.ToolComponent.Index); ok {
		scope, home = 1+*found.Rule.ToolComponent.Index, extension
	}
	id := cmp.Or(found.RuleID, found.Rule.ID)
	if rule, ok := at(home.Rules, cmp.Or(found.RuleIndex, found.Rule.Index)); ok && strings.HasPrefix(id, rule.ID) || ok && id == "" {
		return rule
	}
	earliest, end := len(b.all), -1
	for _, part := range strings.SplitN(id, "/", maxIDParts) {
		end += 1 + len(part)
		if i, known := b.first[ruleKey{scope, id[:end]}]; known {
			earliest = min(earliest, i)
		}
	}
	rule, _ := at(b.all, &earliest)
	return rule
}

// levelOf follows the standard's defaults. A level that it does not know is an error.
func (b rulebook) levelOf(found result, of rule) string {
	if found.Level == "" && found.Kind != "" && found.Kind != "fail" {
		return "none"
	}
	if level := strings.ToLower(cmp.Or(found.Level, b.overrides[of.ID], of.DefaultConfiguration.Level, "warning")); slices.Contains(Levels, level) {
		return level
	}
	return "error"
}
