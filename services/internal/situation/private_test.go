package situation

import (
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestPrivateValuesGoWholeHoweverTheyOverlapOrEnd(t *testing.T) {
	inputs := map[string]*eventsv1.Input{
		"company": {Text: "Acme", Private: true},
		"contact": {Text: "buyer@Acme.example\n", Private: true},
		"short":   {Text: "to", Private: true},
		"product": {Text: "rope"},
	}
	got := WithoutPrivateValues("Sell rope to buyer@Acme.example, of Acme", inputs)
	if want := "Sell rope to [private], of [private]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
