package agentkind

import (
	"testing"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
)

func TestEveryKindInTheProtocolHasAWholeRow(t *testing.T) {
	fields := (*eventsv1.Agent)(nil).ProtoReflect().Descriptor().Oneofs().ByName("kind").Fields()
	if fields.Len() != len(kinds) {
		t.Errorf("Agent.kind has %d fields, and the table %d rows", fields.Len(), len(kinds))
	}
	for i := range fields.Len() {
		agent := &eventsv1.Agent{}
		agent.ProtoReflect().Mutable(fields.Get(i))
		if k := kindOf(agent); k.read == nil || k.check == nil || k.needs == nil || k.run == nil {
			t.Errorf("%s needs a row with read, check, needs and run", fields.Get(i).Name())
		}
	}
}

func TestAnAgentOfNoKindIsNeitherValidNorAdmissible(t *testing.T) {
	for _, agent := range []*eventsv1.Agent{nil, {Env: []string{"KEY"}}} {
		if _, known := Needs(agent); known || Check(agent) == nil {
			t.Errorf("%v passes", agent)
		}
	}
}
