package chart

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheMemoryServiceKnowsTheEmbeddings(t *testing.T) {
	all := render(t, "embeddings: {model: small, baseURL: 'http://llm.models:8080/v1', keySecret: llm}")
	for name, pod := range all.pods() {
		var got, want []string
		for _, variable := range pod.at("spec.containers.0.env").items() {
			if strings.HasPrefix(variable.text("name"), "AGENTLOOP_EMBEDDINGS_") {
				got = append(got, variable.text("value"))
			}
		}
		if slices.Contains(secretsOf(pod), "llm/api-key") {
			got = append(got, "key")
		}
		if name == "memory" {
			want = []string{"small", "http://llm.models:8080/v1", "key"}
		}
		equal(t, name, got, want...)
	}
	// No rule on egress keeps it from the endpoint.
	all["NetworkPolicy/memory"].is(t, "spec.policyTypes", "[Ingress]")
}
