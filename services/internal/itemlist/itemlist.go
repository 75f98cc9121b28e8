// Package itemlist reads the list that a fan-out runs over.
package itemlist

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/services/internal/blob"
	"github.com/agentloop-dev/agentloop/services/internal/gate"
	"github.com/agentloop-dev/agentloop/services/internal/render"
	"github.com/agentloop-dev/agentloop/services/internal/textfile"
)

// MaxBytes bounds a list, which the log holds whole.
const MaxBytes = 64 << 20

// UnfitError says why a list is of no use. Any other error is the infrastructure's.
type UnfitError struct{ Why string }

func (e *UnfitError) Error() string { return e.Why }

// Unfit returns an *UnfitError.
func Unfit(format string, args ...any) error {
	return &UnfitError{fmt.Sprintf(format, args...)}
}

// OfInput returns the items of an input: a JSON array as text or as a file, or a folder's files.
func OfInput(ctx context.Context, blobs *blob.Store, stage *eventsv1.Stage, name string, input *eventsv1.Input) ([]string, error) {
	files := input.GetFiles()
	switch name = "the input " + name; {
	case len(files) == 0 && strings.HasPrefix(input.GetText(), ".agentloop/inputs/"):
		return nil, nil // an empty folder
	case len(files) == 0:
		return Parse(stage, name, []byte(input.GetText()))
	case files[0].GetPath() != input.GetText():
		var items []string
		for _, file := range files {
			path, _ := json.Marshal(file.GetPath())
			items = append(items, string(path))
		}
		return items, nil
	case files[0].GetAfter().GetBlob().GetSize() > MaxBytes:
		return nil, TooLarge(name)
	}
	content, err := blobs.Bytes(ctx, files[0].GetAfter().GetBlob())
	if err != nil {
		return nil, err
	}
	return Parse(stage, name, content)
}

// TooLarge refuses a list that is over MaxBytes.
func TooLarge(name string) error {
	return Unfit("%s is over %d MiB; list short items, such as the names of files", name, MaxBytes>>20)
}

// Parse returns each item of a JSON array, as JSON.
func Parse(stage *eventsv1.Stage, name string, content []byte) ([]string, error) {
	const remedy = `write one JSON array, like ["a", "b"]`
	text, err := textfile.Decode(content)
	if err != nil {
		return nil, Unfit("%s cannot be read: %v; %s", name, err, remedy)
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "[") {
		return nil, Unfit("%s is no JSON array, since it does not start with [; %s", name, remedy)
	}
	// Items of no size count a list that is far too long without holding it.
	var counted []skipped
	if err := json.Unmarshal([]byte(text), &counted); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += strings.Count(text[:max(0, syntax.Offset-1)], "\n")
		}
		return nil, Unfit("%s is not valid JSON at line %d: %v; %s", name, line, err, remedy)
	}
	if err := checkCount(len(counted), stage); err != nil {
		return nil, err
	}
	var raw []json.RawMessage
	_ = json.Unmarshal([]byte(text), &raw) // it has just been parsed
	items := make([]string, len(raw))
	for i, item := range raw {
		var compact bytes.Buffer
		_ = json.Compact(&compact, item) // it has just been parsed
		items[i] = compact.String()
	}
	return items, nil
}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func checkCount(items int, stage *eventsv1.Stage) error {
	if most := int(stage.GetForEach().GetMaxItems()); items > most {
		return Unfit("stage %s has %d items, over the limit of %d; shorten the list, or raise limits.items in agentloop.yaml", stage.GetId(), items, most)
	}
	return nil
}

// Check refuses a list that is too long, or in which an item does not fit the stage's templates.
func Check(items []string, stage *eventsv1.Stage, agent *eventsv1.Agent, values render.Values) error {
	if err := checkCount(len(items), stage); err != nil {
		return err
	}
	templates := slices.Concat([]string{stage.GetPrompt()}, stage.GetOnly(), slices.Sorted(maps.Values(agent.GetTemplate().GetFiles())))
	for _, spec := range stage.GetGates() {
		templates = append(templates, gate.Templates(spec)...)
	}
	templates = slices.DeleteFunc(templates, func(text string) bool { return !render.IsTemplate(text) || !strings.Contains(text, "item") })
	for index, item := range items {
		values := values.ForItem(index, item)
		for _, template := range templates {
			if _, err := values.Text(template); err != nil {
				return Unfit("item %d does not fit stage %s: %v", index, stage.GetId(), err)
			}
		}
	}
	return nil
}
