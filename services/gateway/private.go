package gateway

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// withoutPrivate returns events with no private input in them. What agents and
// gates made of one is their work, and stays. The log's own events are not changed.
func withoutPrivate(events []*eventsv1.Event) []*eventsv1.Event {
	shown := slices.Clone(events)
	for i, event := range events {
		switch {
		case event.GetSubmitted() != nil:
			shown[i] = proto.CloneOf(event)
			mask(shown[i].GetSubmitted().GetInputs(), shown[i].GetSubmitted().GetPipeline())
			// It would let a short value be guessed.
			shown[i].GetSubmitted().Fingerprint = ""
		case event.GetFannedOut() != nil:
			// Only the loop knows whether its list is private. ListItems shows one that is not.
			shown[i] = proto.CloneOf(event)
			for n := range event.GetFannedOut().GetItems() {
				shown[i].GetFannedOut().Items[n] = "null"
			}
		case event.GetPlanned().GetDraft() != nil:
			shown[i] = proto.CloneOf(event)
			mask(shown[i].GetPlanned().GetDraft().GetInputs(), shown[i].GetPlanned().GetDraft().GetPipeline())
		}
	}
	return shown
}

func mask(inputs map[string]*eventsv1.Input, pipeline *eventsv1.Pipeline) {
	for _, stage := range pipeline.GetStages() {
		stage.PassCriteria = maskedIn(stage.GetPassCriteria(), inputs)
	}
	for _, spec := range pipeline.GetInputs() {
		if spec.GetPrivate() && spec.GetDefault() != "" {
			spec.Default = new(situation.PrivateMark)
		}
	}
	for name, input := range inputs {
		if input.GetPrivate() {
			inputs[name] = &eventsv1.Input{Text: situation.PrivateMark, Private: true}
		}
	}
}

// maskedIn returns criteria, which are filled in from inputs, without the private ones.
func maskedIn(criteria []string, inputs map[string]*eventsv1.Input) []string {
	criteria = slices.Clone(criteria)
	for i := range criteria {
		criteria[i] = situation.WithoutPrivateValues(criteria[i], inputs)
	}
	return criteria
}
