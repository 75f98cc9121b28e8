// Package situation puts a loop into words: what it is about, and what went
// wrong. Memory searches by these words, and agents and cases are told them.
package situation

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/loop"
)

const (
	maxInputBytes  = 4 << 10
	maxOutputBytes = 4 << 10
)

// Topic returns what to search memory for: the goal, and the start of each input.
func Topic(ctx context.Context, blobs *blob.Store, state *loop.State) ([]string, error) {
	return describe(ctx, blobs, state, maps.Clone(state.Request.GetInputs()))
}

// Trigger returns what a case may say the loop was about. Other loops read
// cases, so inputs stand in only for a missing goal, and only those that the
// pipeline declares: its author has chosen not to make them private.
func Trigger(ctx context.Context, blobs *blob.Store, state *loop.State) ([]string, error) {
	inputs := map[string]*eventsv1.Input{}
	if strings.TrimSpace(state.Request.GetGoal()) == "" {
		for _, spec := range state.Pipeline().GetInputs() {
			inputs[spec.GetName()] = state.Request.GetInputs()[spec.GetName()]
		}
	}
	return describe(ctx, blobs, state, inputs)
}

// describe leaves out private inputs, folders, defaults and the engine's own inputs.
func describe(ctx context.Context, blobs *blob.Store, state *loop.State, inputs map[string]*eventsv1.Input) ([]string, error) {
	delete(inputs, gate.TestCommandInput)
	delete(inputs, "language")
	for _, spec := range state.Pipeline().GetInputs() {
		if inputs[spec.GetName()].GetText() == spec.GetDefault() {
			delete(inputs, spec.GetName())
		}
	}
	topic := []string{state.Request.GetGoal()}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		switch input := inputs[name]; {
		case input.GetPrivate():
		case len(input.GetFiles()) == 0:
			topic = append(topic, input.GetText())
		case input.GetFiles()[0].GetPath() == input.GetText():
			text, err := Head(ctx, blobs, input.GetFiles()[0].GetAfter().GetBlob(), maxInputBytes)
			if err != nil {
				return nil, err
			}
			topic = append(topic, text)
		}
	}
	return slices.DeleteFunc(topic, func(text string) bool { return strings.TrimSpace(text) == "" }), nil
}

// Refusals returns a failure's failing verdicts.
func Refusals(failure *loop.Failure) []*eventsv1.Verdict {
	return slices.DeleteFunc(slices.Clone(failure.Verdicts), (*eventsv1.Verdict).GetPassed)
}

// Findings returns one line for each reason why an attempt was refused.
func Findings(failure *loop.Failure) []string {
	var lines []string
	// Two gates that read the same footnotes find the same faults in them.
	foundBy := map[string]string{}
	for _, verdict := range Refusals(failure) {
		for _, finding := range verdict.GetFindings() {
			text := Finding(finding)
			if first, said := foundBy[text]; !said || first == verdict.GetGate() {
				foundBy[text], lines = verdict.GetGate(), append(lines, verdict.GetGate()+": "+text)
			}
		}
	}
	return lines
}

// Finding returns a finding's message, with its place unless the message has it.
func Finding(finding *eventsv1.Finding) string {
	switch path, message := finding.GetPath(), finding.GetMessage(); {
	case finding.GetLine() > 0:
		return fmt.Sprintf("%s (%s:%d)", message, path, finding.GetLine())
	case !strings.Contains(message, path):
		return fmt.Sprintf("%s (%s)", message, path)
	default:
		return message
	}
}

// Output returns the telling part of what the failed command or agent printed.
func Output(ctx context.Context, blobs *blob.Store, failure *loop.Failure) (string, error) {
	for _, verdict := range Refusals(failure) {
		if output := verdict.GetDetails().GetFields()["output"].GetStringValue(); output != "" {
			return strings.TrimSpace(output), nil
		}
	}
	if failure.Work.GetFailure() == "" {
		return "", nil
	}
	log := failure.Work.GetLog()
	return excerpt(ctx, blobs, log, max(0, log.GetSize()-maxOutputBytes), maxOutputBytes)
}

// Head returns the start of a blob, or "" if it is not text.
func Head(ctx context.Context, blobs *blob.Store, content *eventsv1.Blob, limit int64) (string, error) {
	return excerpt(ctx, blobs, content, 0, limit)
}

func excerpt(ctx context.Context, blobs *blob.Store, content *eventsv1.Blob, skip, limit int64) (string, error) {
	reader, err := blobs.Open(ctx, content)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	_, skipErr := io.CopyN(io.Discard, reader, skip)
	text, err := io.ReadAll(io.LimitReader(reader, limit))
	if err = errors.Join(skipErr, err); err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", err
	}
	// Whole lines only, where there are any: half a secret cannot be recognised and masked.
	if _, rest, found := bytes.Cut(text, []byte("\n")); found && skip > 0 {
		text = rest
	}
	if end := bytes.LastIndexByte(text, '\n'); end > 0 && skip+limit < content.GetSize() {
		text = text[:end]
	}
	return strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(string(text), ""), "\uFEFF")), nil
}
