package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

var envelopeKeys = []string{"from", "to", "postal_address", "opt_out", "contact", "consent", "rules"}

func readOutbox(mapping yamlfile.Value) *eventsv1.OutboxAgent {
	fields := mapping.Fields(append([]string{"sequence", "folder"}, envelopeKeys...))
	if !fields.Get("sequence").Given() || !fields.Get("folder").Given() {
		mapping.Problem("an outbox needs the sequence to read and the folder to write, like {sequence: sequence.md, folder: outbox}")
		return nil
	}
	agent := &eventsv1.OutboxAgent{Sequence: readPath(fields.Get("sequence")), Folder: readPath(fields.Get("folder")), Envelope: map[string]string{}}
	for _, key := range envelopeKeys {
		agent.Envelope[key] = readTemplate(fields.Get(key))
	}
	return agent
}

// Envelope fills in an outbox agent's templates.
func Envelope(agent *eventsv1.OutboxAgent, values render.Values) (envelope outreach.Envelope, err error) {
	text := func(key string) string {
		filled, failed := values.Text(agent.GetEnvelope()[key])
		err = cmp.Or(err, failed)
		return filled
	}
	envelope = outreach.Envelope{
		From: text("from"), To: text("to"), PostalAddress: text("postal_address"), OptOut: text("opt_out"),
		Contact: text("contact"), Consent: text("consent"), Rules: text("rules"),
	}
	return envelope, err
}

var namedInput = regexp.MustCompile(`\.inputs\.(\w+)`)

// checkOutbox finds a bad address before any stage is paid for, and names the input that gave it.
func checkOutbox(agent *eventsv1.OutboxAgent, values render.Values, language string) error {
	envelope, err := Envelope(agent, values)
	if err == nil {
		err = envelope.Check(language)
	}
	if wrong, ok := errors.AsType[*outreach.FieldError](err); ok {
		if input := namedInput.FindStringSubmatch(agent.GetEnvelope()[wrong.Field]); input != nil {
			return fmt.Errorf("--input %s: %s", input[1], wrong.Problem)
		}
		return fmt.Errorf("in the outbox, %w", err)
	}
	return err
}
