package agentkind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/wellformed"
	"github.com/agentloop-dev/agentloop/services/internal/yamlfile"
)

// outbox packs a sequence that was handed on. Headers and footers come from the
// user's inputs, so that no model can get them wrong.
var outbox = kind{
	keys: []string{"outbox"},
	read: func(from source) *eventsv1.Agent {
		return &eventsv1.Agent{Kind: &eventsv1.Agent_Outbox{Outbox: readOutbox(from.Get("outbox"))}}
	},
	check: checkOutbox, needs: needsNothing, run: runOutbox, try: tryOutbox,
	templates: func(agent *eventsv1.Agent) map[string]string { return agent.GetOutbox().GetEnvelope() },
}

var envelopeKeys = []string{"from", "to", "postal_address", "opt_out", "contact", "consent", "lead", "rules"}

func readOutbox(mapping yamlfile.Value) *eventsv1.OutboxAgent {
	fields := mapping.Fields(append([]string{"sequence", "folder"}, envelopeKeys...))
	if !fields.Get("sequence").Given() || !fields.Get("folder").Given() {
		mapping.Problem("an outbox needs the sequence to read and the folder to write, like {sequence: sequence.md, folder: outbox}")
		return nil
	}
	agent := &eventsv1.OutboxAgent{Sequence: wellformed.ReadPath(fields.Get("sequence")), Folder: wellformed.ReadPath(fields.Get("folder")), Envelope: map[string]string{}}
	for _, key := range envelopeKeys {
		agent.Envelope[key] = wellformed.ReadTemplate(fields.Get(key))
	}
	return agent
}

func checkOutbox(agent *eventsv1.Agent) error {
	given := agent.GetOutbox()
	return cmp.Or(wellformed.CheckPaths("outbox.sequence", given.GetSequence()), wellformed.CheckPaths("outbox.folder", given.GetFolder()),
		wellformed.CheckTemplates("outbox.envelope", given.GetEnvelope()))
}

func envelopeOf(agent *eventsv1.OutboxAgent, values render.Values) (envelope outreach.Envelope, err error) {
	text := func(key string) string {
		filled, failed := values.Text(agent.GetEnvelope()[key])
		err = cmp.Or(err, failed)
		return filled
	}
	envelope = outreach.Envelope{
		From: text("from"), To: text("to"), PostalAddress: text("postal_address"), OptOut: text("opt_out"),
		Contact: text("contact"), Consent: text("consent"), Lead: text("lead"), Rules: text("rules"),
	}
	return envelope, err
}

var namedInput = regexp.MustCompile(`\.inputs\.(\w+)`)

// tryOutbox finds a bad address, and names the input that gave it.
func tryOutbox(agent *eventsv1.Agent, values render.Values, language string) []Mistake {
	envelope, err := envelopeOf(agent.GetOutbox(), values)
	if err == nil {
		err = envelope.Check(language)
	}
	if wrong, ok := errors.AsType[*outreach.FieldError](err); ok {
		err = fmt.Errorf("in the outbox, %w", err)
		if input := namedInput.FindStringSubmatch(agent.GetOutbox().GetEnvelope()[wrong.Field]); input != nil {
			err = fmt.Errorf("--input %s: %s", input[1], wrong.Problem)
		}
	}
	if err != nil {
		return []Mistake{{Err: err}}
	}
	return nil
}

func runOutbox(ctx context.Context, task Task, agent *eventsv1.Agent, work *eventsv1.Work) error {
	name := agent.GetOutbox().GetSequence()
	content, err := task.Read(ctx, name)
	if err != nil {
		return err
	}
	envelope, err := envelopeOf(agent.GetOutbox(), task.Values())
	if err != nil {
		return err
	}
	var packed map[string][]byte
	sequence, unusable := email.Read(name, content)
	if unusable == nil {
		packed, unusable = envelope.Pack(sequence)
	}
	if errors.Is(unusable, outreach.ErrNoConsent) {
		work.Blocked = unusable.Error()
		return nil
	} else if unusable != nil {
		work.Failure = fmt.Sprintf("in %s, %v", name, unusable)
		return nil
	}
	files := map[string][]byte{}
	for file, content := range packed {
		files[path.Join(agent.GetOutbox().GetFolder(), file)] = content
	}
	work.Summary = fmt.Sprintf("Packed %d messages. Nothing was sent.", len(sequence))
	return task.HandOn(ctx, files)
}
