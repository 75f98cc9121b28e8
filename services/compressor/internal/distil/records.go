package distil

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/agentloop-dev/agentloop/pkg/api/eventsv1"
	"github.com/agentloop-dev/agentloop/pkg/api/servicev1"
	"github.com/agentloop-dev/agentloop/services/internal/outcomekey"
	"github.com/agentloop-dev/agentloop/services/internal/situation"
)

// mostKeys and mostTexts keep a record within one message.
const mostKeys, mostTexts, mostLabelBytes = 100, 50, 200

// records returns what a completed loop harvested, for outcomes that come
// later: one record for its plain stages, and one for each item of a fan-out.
func (d distiller) records(ctx context.Context, id string) ([]*servicev1.Harvest, error) {
	if d.state.Ending != eventsv1.Status_STATUS_COMPLETED {
		return nil, nil
	}
	var records []*servicev1.Harvest
	// An item is known by its JSON, since two fan-outs may or may not share their list.
	byItem := map[string]*servicev1.Harvest{}
	keep := func(item string, texts, names map[string]string) {
		if len(texts) > 0 && byItem[item] == nil {
			byItem[item] = &servicev1.Harvest{
				LoopId: id, Time: timestamppb.New(d.state.Created), Number: int32(len(records)), Domain: d.state.Pipeline().GetDomain(),
				Trigger: withoutAddresses(d.trigger()), Keys: keysOf(names), Texts: map[string]string{},
			}
			records = append(records, byItem[item])
		}
		for _, label := range slices.Sorted(maps.Keys(texts)) {
			if len(byItem[item].GetTexts()) < mostTexts && len(label) <= mostLabelBytes {
				byItem[item].Texts[label] = withoutAddresses(texts[label])
			}
		}
	}
	for i := range d.state.Stages {
		stage := &d.state.Stages[i]
		if len(stage.Spec.GetHarvest()) == 0 || !passed(stage) {
			continue
		}
		tree := d.state.Tree(stage.Spec.GetId())
		for _, item := range stage.Fan.All() {
			texts, err := d.harvestOf(ctx, tree, item)
			if err != nil {
				return nil, err
			}
			keep(item.Value, texts, itemNames(item.Value))
		}
		if stage.FansOut() {
			continue
		}
		texts, err := d.harvestOf(ctx, tree, stage)
		if err != nil {
			return nil, err
		}
		names, err := d.loopNames(ctx, id)
		if err != nil {
			return nil, err
		}
		keep("", texts, names)
	}
	return records, nil
}

// withoutAddresses is for those that were not declared private: this record is kept for ever.
func withoutAddresses(text string) string {
	return outcomekey.Address().ReplaceAllLiteralString(text, situation.PrivateMark)
}

// loopNames returns all that an outcome might know the loop by.
func (d distiller) loopNames(ctx context.Context, id string) (_ map[string]string, err error) {
	names := map[string]string{"loop_id": id}
	for name, value := range d.state.Request.GetLabels() {
		names["label."+name] = value
	}
	for name, input := range d.state.Request.GetInputs() {
		if names[name] = input.GetText(); len(input.GetFiles()) == 1 {
			if names[name], err = situation.Head(ctx, d.blobs, input.GetFiles()[0].GetAfter().GetBlob(), readBytes); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

func itemNames(item string) map[string]string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(item))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // an item is JSON
	names := map[string]string{"item": fmt.Sprint(value)}
	if fields, ok := value.(map[string]any); ok {
		clear(names)
		for name, field := range fields {
			names["item."+name] = fmt.Sprint(field)
		}
	}
	return names
}

func keysOf(names map[string]string) map[string]uint64 {
	keys := map[string]uint64{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if key, ok := outcomekey.Of(names[name]); ok && len(keys) < mostKeys && len(name) <= mostLabelBytes {
			keys[name] = key
		}
	}
	return keys
}
