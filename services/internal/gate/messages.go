package gate

import (
	"context"
	"maps"
	"slices"

	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/outreach"
)

// eachMessage has check find the faults of every message in the files that a glob matches.
func (j *judgement) eachMessage(ctx context.Context, tree Tree, glob string, check func(email.Message) []outreach.Problem) (count int, err error) {
	outcome, err := reportSource{command: Command{Collect: []string{glob}}, glob: glob}.obtain(ctx, tree)
	if err != nil {
		return 0, err
	}
	if len(outcome.Files) == 0 {
		j.failAt(unquoteGlob(glob), 0, "%s does not exist; write it, and list it under the stage's outputs", unquoteGlob(glob))
	}
	for _, name := range slices.Sorted(maps.Keys(outcome.Files)) {
		if outcome.Files[name].Size() > maxDocument {
			j.failAt(name, 0, "%s is over the %d MiB that this gate reads; split it", name, maxDocument>>20)
			continue
		}
		content, err := readBytes(ctx, outcome.Files[name])
		if err != nil {
			return 0, err
		}
		messages, unreadable := email.Read(name, content)
		if unreadable != nil {
			j.failAt(name, 0, "%s cannot be read: %v", name, unreadable)
			continue
		}
		for _, message := range messages {
			if count++; message.Body == "" {
				j.failAt(name, message.Line, "the message has no text; write its body")
				continue
			}
			for _, problem := range check(message) {
				j.failAt(name, problem.Line, "%s", problem.Message)
			}
		}
	}
	j.count("messages", count)
	return count, nil
}
