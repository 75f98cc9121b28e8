package sandbox_test

import (
	"slices"
	"testing"

	"github.com/agentloop-dev/agentloop/services/internal/sandbox"
)

func TestEnvironmentIsAnAllowList(t *testing.T) {
	for _, c := range []struct {
		name, value      string
		unnamed, ifNamed bool
	}{
		{"PATH", "/opt/node@22/bin", true, true},
		{"LC_ALL", "ja_JP.UTF-8", true, true},
		{"GOPROXY", "https://proxy.example/@v,direct", true, true},
		{"PIP_INDEX_URL", "https://me:password@index.example/simple", false, true},
		{"https_proxy", "me:password@proxy.example:3128", false, true},
		{"CARGO_REGISTRY_TOKEN", "secret", false, true},
		{"AGENTLOOP_TOKEN", "secret", false, false},
	} {
		t.Setenv(c.name, c.value)
		unnamed := slices.Contains(sandbox.Environment(nil), c.name+"="+c.value)
		ifNamed := slices.Contains(sandbox.Environment([]string{c.name}), c.name+"="+c.value)
		if unnamed != c.unnamed || ifNamed != c.ifNamed {
			t.Errorf("%+v: got %v and %v", c, unnamed, ifNamed)
		}
	}
}
