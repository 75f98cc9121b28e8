package metrics

import (
	"slices"
	"strings"
	"sync"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

// Kubernetes gives every scraped series a namespace and a service of its own, hence the prefix.
const (
	namespaceKey = attribute.Key("agentloop.namespace")
	serviceKey   = attribute.Key("agentloop.service")
	pipelineKey  = attribute.Key("pipeline")
	poolKey      = attribute.Key("pool")
	modelKey     = attribute.Key("model")
	gateKey      = attribute.Key("gate")
	phaseKey     = attribute.Key("phase")
	outcomeKey   = attribute.Key("outcome")
	resultKey    = attribute.Key("result")
	reasonKey    = attribute.Key("reason")
	typeKey      = attribute.Key("type")
)

const (
	// maxNames is for each label in each namespace, so that no team crowds out another.
	maxNames     = 50
	maxNameBytes = 100
	otherName    = "(other)"
)

// names bounds the labels whose values users choose.
type names struct {
	mu   sync.Mutex
	seen map[[2]string]map[string]bool
	// sets are as few as the series, and making one costs more than the count that it labels.
	sets map[string]metric.MeasurementOption
}

func (n *names) set(namespace string, labels []attribute.KeyValue) metric.MeasurementOption {
	key := append(make([]byte, 0, 128), namespace...)
	for _, label := range labels {
		key = append(append(append(append(key, 0xff), label.Key...), '='), label.Value.AsString()...)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	set := n.sets[string(key)]
	if set == nil {
		if n.sets == nil {
			n.sets = map[string]metric.MeasurementOption{}
		}
		set = with(slices.Concat(labels, []attribute.KeyValue{namespaceKey.String(namespace)})...)
		n.sets[string(key)] = set
	}
	return set
}

// label returns the name if it is among the first of its kind, and otherwise otherName.
func (n *names) label(namespace string, key attribute.Key, name string) attribute.KeyValue {
	n.mu.Lock()
	defer n.mu.Unlock()
	kind := [2]string{namespace, string(key)}
	switch {
	case n.seen[kind][name]:
		return key.String(name)
	case len(n.seen[kind]) >= maxNames || len(name) > maxNameBytes:
		return key.String(otherName)
	case n.seen == nil:
		n.seen = map[[2]string]map[string]bool{}
	}
	if n.seen[kind] == nil {
		n.seen[kind] = map[string]bool{}
	}
	n.seen[kind][name] = true
	return key.String(name)
}

// Word makes "retries_exhausted" of REASON_RETRIES_EXHAUSTED.
func Word(value interface{ String() string }) string {
	_, name, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(name)
}
