package pipeline_test

import (
	"regexp"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/builtin"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
)

// A pipeline is refused at a place, or else has a role and a gate in every stage, and can be stored.
func FuzzParse(f *testing.F) {
	for _, name := range builtin.Names() {
		source, _ := builtin.Source(name)
		f.Add(source)
	}
	f.Add([]byte("stages:\n- &a {id: a, role: R, gates: [file: {path: '{{.goal}}'}]}\n- {<<: *a, id: b, needs: [a], for_each: inputs.x}"))
	f.Add([]byte("a: &a [*a]\n\tb: \""))
	placed := regexp.MustCompile(`^p\.yaml:\d+:\d+: \S`)
	f.Fuzz(func(t *testing.T, source []byte) {
		parsed, err := pipeline.Parse("p.yaml", source, pipeline.Limits{FileBytes: 1 << 30})
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("the error names no place: %v", err)
			}
			return
		}
		for _, stage := range parsed.Spec().GetStages() {
			if stage.GetRole() == "" || len(stage.GetGates()) == 0 {
				t.Fatalf("accepted %v", stage)
			}
		}
		bound, _, _ := parsed.Bind(pipeline.Request{Goal: "goal", Agents: map[string]*eventsv1.Agent{pipeline.DefaultAgent: {}}})
		for _, spec := range []*eventsv1.Pipeline{parsed.Spec(), bound} {
			if _, err := proto.Marshal(spec); err != nil {
				t.Fatalf("it cannot be stored: %v", err)
			}
		}
	})
}
