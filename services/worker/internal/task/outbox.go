package task

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/email"
	"github.com/agentloop-dev/agentloop/services/internal/pipeline"
	"github.com/agentloop-dev/agentloop/services/internal/workspace"
)

const maxSequenceBytes = 1 << 20

// outboxAgent packs a sequence that was handed on. Headers and footers come from
// the user's inputs, so that no model can get them wrong.
func (r *run) outboxAgent(ctx context.Context, agent *eventsv1.OutboxAgent, tree []*eventsv1.FileChange, work *eventsv1.Work) error {
	name := agent.GetSequence()
	i := slices.IndexFunc(tree, func(file *eventsv1.FileChange) bool { return file.GetPath() == name && file.GetAfter() != nil })
	if i < 0 || tree[i].GetAfter().GetBlob().GetSize() > maxSequenceBytes {
		return &workspace.Refusal{Path: name, Cause: "was not handed on, or is over 1 MiB", Remedy: "have an earlier stage write it"}
	}
	content, err := r.Blobs.Bytes(ctx, tree[i].GetAfter().GetBlob())
	if err != nil {
		return err
	}
	envelope, err := pipeline.Envelope(agent, r.values())
	if err != nil {
		return err
	}
	var packed map[string][]byte
	sequence, unusable := email.Read(name, content)
	if unusable == nil {
		packed, unusable = envelope.Pack(sequence)
	}
	if unusable != nil {
		work.Failure = fmt.Sprintf("in %s, %v", name, unusable)
		return nil
	}
	files := map[string][]byte{}
	for file, content := range packed {
		files[path.Join(agent.GetFolder(), file)] = content
	}
	work.Summary = fmt.Sprintf("Packed %d messages. Nothing was sent.", len(sequence))
	return r.handOn(ctx, files, tree, work)
}
