package gate

import (
	"fmt"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/brand"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
	"github.com/agentloop-dev/agentloop/services/internal/render"
)

// Given is a file that a gate reads as the user submitted it, so that no agent can mend it.
type Given struct {
	// Option names it in the gate, and Path in the workspace.
	Option, Path string
	// Check says why its text is of no use.
	Check func(text string) error
}

// GivenTo returns the file that a gate needs from the user, if any.
func GivenTo(spec *eventsv1.Gate, values render.Values) (Given, bool) {
	built, _ := New(spec, values) // Bind has refused a broken gate
	if g, ok := built.(specificityGate); ok {
		return Given{"lead", g.leadPath, func(text string) error {
			if _, err := outreach.ReadLead(g.leadPath, text, g.offer); err != nil {
				return fmt.Errorf("the lead in %s is of no use: %w", g.leadPath, err)
			}
			return nil
		}}, g.leadPath != "" && g.MinFacts > 0
	}
	path := (&options{given: spec.GetOptions().GetFields(), values: &values}).path("guide")
	return Given{"guide", path, func(text string) error {
		_, err := brand.Parse(path, text)
		return err
	}}, path != "" && path != builtinGuide
}
