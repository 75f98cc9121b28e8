package telemetry

import (
	"testing"

	"go.opentelemetry.io/otel/attribute"
)

func TestAResourceKeepsServicesApartWhateverTheVariablesSay(t *testing.T) {
	for _, c := range []struct{ name, attributes, service, key, want string }{
		{"", "", "planner", "service.name", "agentloop-planner"},
		{"", "", "", "service.name", "agentloop"},
		{"", "", "planner", "service.namespace", "agentloop"},
		{"loops", "", "planner", "service.name", "loops-planner"},
		{"", "service.name=loops", "worker", "service.name", "loops-worker"},
		{"loops", "service.name=other", "", "service.name", "loops"},
		{"", "service.namespace=shop", "planner", "service.namespace", "shop"},
		{"", "service.instance.id=pod-1", "planner", "service.instance.id", "pod-1"},
		{"", "broken,team=%E5%96%B6%E6%A5%AD", "planner", "team", "営業"},
	} {
		t.Setenv("OTEL_SERVICE_NAME", c.name)
		t.Setenv("OTEL_RESOURCE_ATTRIBUTES", c.attributes)
		if got, _ := Resource(c.service).Set().Value(attribute.Key(c.key)); got.AsString() != c.want {
			t.Errorf("%+v: got %q", c, got.AsString())
		}
	}
}
